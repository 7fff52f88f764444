import pytest

from rowlift_core.errors import RowliftError
from rowlift_core.practice.server import Fault, FaultKind
from rowlift_core.services.batches import Next
from rowlift_core.services.marketing_cloud import bodies
from rowlift_core.services.marketing_cloud.destination import DataExtensionDestination
from rowlift_core.services.patience import Unrecorded
from tests.support.marketing_cloud import (
    SERVICE,
    calls,
    guests,
    held,
    make_guests,
    on_nth,
    recipe,
    upload_with_bad_rows,
    without,
)

ROWS = guests(60)
OLD = guests(5, "Cork", start=58)
OVERWRITE = recipe("overwrite")


@pytest.fixture(autouse=True)
def _small_uploads_go_in_bulk(monkeypatch):
    monkeypatch.setattr(DataExtensionDestination, "most_async_rows", 20)
    monkeypatch.setattr(bodies, "MOST_ROWS", 25)


def jobs(cloud):
    return [(job.mode, job.rows) for job in cloud.bulk_jobs.values() if job.status == "Complete"]


@pytest.mark.parametrize("wrapper", [None, "items", "data"])
@pytest.mark.parametrize("silent", [False, True])
def test_one_row_proves_the_shape_and_the_rest_go_in_one_job(lab, wrapper, silent):
    cloud = make_guests(lab)
    cloud.staging_wrapper, cloud.wrong_shape_reads_as_no_rows, cloud.needs_sequence_header = wrapper, silent, True
    cloud.bulk_jobs_at_once = 1
    ended = lab.upload(ROWS, recipe())
    assert (ended.totals, held(cloud)) == ({"uploaded": 60}, ROWS)
    assert [job for job in jobs(cloud) if job[1]] == [("AddAndUpdate", 1), ("AddAndUpdate", 59)]
    assert {job.expiry_hours for job in cloud.bulk_jobs.values()} == {8}
    assert not calls(lab, "PUT", "/rows")


@pytest.mark.parametrize(
    "switches",
    [
        {"has_bulk_ingest": False},
        {"staging_wrapper": "other"},
        {"staging_wrapper": "other", "wrong_shape_reads_as_no_rows": True},
    ],
    ids=str,
)
def test_without_bulk_the_async_api_takes_over_but_an_overwrite_does_not_start(lab, switches):
    cloud = make_guests(lab, OLD)
    vars(cloud).update(switches)
    printed = lab.cli("upload", lab.file(ROWS), "--replace-rows", 5, recipe=OVERWRITE)
    assert "nothing has been replaced" in printed.err
    assert (printed.status, held(cloud)) == (2, OLD)
    ended = lab.upload(ROWS, recipe())
    assert (ended.totals, held(cloud)) == ({"uploaded": 60}, ROWS + OLD[2:])
    assert "async API" in ended.record.remarks[0]
    assert not cloud.unfinished


def test_a_wrong_shape_may_be_met_with_a_server_fault(lab):
    cloud = make_guests(lab, OLD)
    cloud.staging_wrapper, lab.server.keep_bodies = "data", True
    fault = Fault(FaultKind.SERVER_ERROR)
    lab.server.interfere = lambda call: fault if call.method == "PUT" and not call.body.startswith(b'{"data"') else None
    assert (lab.upload(ROWS, OVERWRITE, rows_replaced=5).totals, held(cloud)) == ({"uploaded": 60}, ROWS)


@pytest.mark.parametrize("failing", ["/ingest", "/batches"])
def test_the_async_api_takes_over_when_bulk_keeps_failing(lab, failing):
    cloud = make_guests(lab)
    lab.server.interfere = lambda call: Fault(FaultKind.BAD_GATEWAY) if call.path.endswith(failing) else None
    assert (lab.upload(ROWS, recipe()).totals, held(cloud)) == ({"uploaded": 60}, ROWS)


def test_progress_rises_through_staging_and_importing(lab, monkeypatch):
    make_guests(lab)
    steps, step = [], DataExtensionDestination.step
    monkeypatch.setattr(DataExtensionDestination, "step", lambda *given: steps.append(step(*given)) or steps[-1])
    lab.upload(ROWS, recipe())
    shown = [one for one in steps if isinstance(one, Next) and one.state["route"] == "ingest"]
    assert [one.progress for one in shown] == sorted(one.progress for one in shown)
    assert 0.8 < shown[-1].progress < 1
    assert "Handing the rows to Marketing Cloud: 25 of 59" in [one.doing for one in shown]


def test_a_key_too_long_for_bulk_uses_the_async_api(lab):
    cloud = make_guests(lab, key="k" * 37)
    assert lab.upload(ROWS, recipe(extension="Guest list")).totals == {"uploaded": 60}
    assert held(cloud, "Guest list") == ROWS


@pytest.mark.parametrize("mode", ["add-and-update", "add-only", "overwrite"])
@pytest.mark.parametrize(
    "switches",
    [
        {},
        {"row_ids": "from 0", "validation_path": "result", "rowset_page_cap": 5},
        {"row_ids": "within batch", "rowset_page_cap": 5},
        {"validation_results_cap": 1},
    ],
    ids=str,
)
def test_every_dropped_row_is_reported_under_its_own_number(lab, mode, switches):
    cloud, bad = make_guests(lab), {0, 30, 57}
    vars(cloud).update(switches)
    ended = upload_with_bad_rows(lab, ROWS, bad, recipe(mode), rows_replaced=0)
    assert (ended.rows("rejected"), ended.totals["uploaded"]) == ([2, 32, 59], 57)
    assert "length" in ended.reasons[32].lower()
    assert held(cloud) == without(ROWS, bad)


def test_in_a_large_data_extension_only_the_named_rows_are_read_back(lab):
    make_guests(lab, guests(30_000, start=100))
    assert upload_with_bad_rows(lab, ROWS, {30}).rows("rejected") == [32]
    assert len([call for call in calls(lab, "GET", "/rowset") if "page=2" in call.query]) == 1  # the comparison's


def test_a_job_that_bad_rows_sink_is_finished_by_the_async_api(lab):
    cloud = make_guests(lab)
    cloud.bad_rows_fail_job = True
    assert upload_with_bad_rows(lab, ROWS, {30}).totals == {"uploaded": 59, "rejected": 1}
    assert held(cloud) == without(ROWS, {30})


@pytest.mark.parametrize("has_bulk", [True, False])
def test_update_only_does_not_bring_back_a_row_deleted_after_the_comparison(lab, has_bulk):
    cloud = make_guests(lab, guests(4, "Cork"))
    cloud.has_bulk_ingest = has_bulk
    run = lab.start(guests(5), recipe("update-only"))
    cloud.delete_row("guests", "G-00002")
    assert lab.finish(run).rows("rejected") == [4, 6]
    assert held(cloud) == without(guests(4), {2})


def test_add_only_in_bulk_leaves_alone_a_row_that_appears_after_the_comparison(lab):
    cloud = make_guests(lab)
    run = lab.start(ROWS, recipe("add-only"))
    cloud.put_rows("guests", guests(1, "Cork", start=30))
    assert lab.finish(run).rows("rejected") == [32]
    assert cloud.row("guests", "G-00030")["Town"] == "Cork"


@pytest.mark.parametrize("before", [OLD, guests(70)], ids=["different", "the same and more"])
def test_an_overwrite_sends_every_row_in_one_job_and_undo_loads_the_copy(lab, before):
    cloud = make_guests(lab, before)
    assert lab.upload(ROWS, OVERWRITE, rows_replaced=len(before)).totals == {"uploaded": 60}
    assert (held(cloud), jobs(cloud)) == (ROWS, [("AddAndUpdate", 1), ("Overwrite", 60)])
    lab.undo()
    assert held(cloud) == before


def test_an_overwrite_of_one_row_still_replaces_the_rest(lab):
    cloud = make_guests(lab, OLD)
    assert lab.upload(guests(1), OVERWRITE, rows_replaced=5).totals == {"uploaded": 1}
    assert held(cloud) == guests(1)


@pytest.mark.parametrize("needs_key", [False, True])
def test_without_a_key_an_overwrite_goes_ahead_only_if_the_shape_can_be_proved(lab, needs_key):
    cloud = make_guests(lab, OLD, keyed=False)
    cloud.bulk_needs_key = needs_key
    ended = lab.upload(ROWS, OVERWRITE, rows_replaced=5)
    assert (ended.totals, held(cloud)) == (({"not_sent": 60}, OLD) if needs_key else ({"uploaded": 60}, ROWS))


def test_an_overwrite_that_fails_half_way_is_done_again(lab):
    cloud = make_guests(lab, OLD)
    cloud.failed_job_writes_rows = True
    lab.server.interfere = on_nth("POST", "/complete", 2, lambda: setattr(cloud, "jobs_to_fail", 1))
    assert lab.upload(ROWS, OVERWRITE, rows_replaced=5).totals == {"uploaded": 60}
    assert held(cloud) == ROWS


def test_an_overwrite_that_a_bad_row_sinks_leaves_the_earlier_rows_and_says_so(lab):
    cloud = make_guests(lab, OLD)
    cloud.bad_rows_fail_job = True
    ended = upload_with_bad_rows(lab, ROWS, {30}, OVERWRITE, rows_replaced=5)
    assert (ended.totals, held(cloud)) == ({"uploaded": 1, "not_sent": 59}, ROWS[:1] + OLD)
    assert "points to this row" in ended.reasons[32]


def test_stop_deletes_the_job_and_continuing_stages_it_again(lab):
    cloud = make_guests(lab, OLD)
    run = lab.start(ROWS, OVERWRITE, rows_replaced=5)
    lab.server.after = on_nth("PUT", "/batches", 3, run.engine.stop)
    assert lab.finish(run).totals == {"uploaded": 1, "not_sent": 59}
    assert (len(cloud.bulk_jobs), held(cloud)) == (1, ROWS[:1] + OLD)
    assert (lab.resume().totals, held(cloud)) == ({"uploaded": 60}, ROWS)


@pytest.mark.parametrize("nth_part", [1, 3])
def test_a_continued_overwrite_spares_rows_that_were_added_since_it_was_confirmed(lab, nth_part):
    cloud, late = make_guests(lab, OLD), guests(1, "Late", start=90)
    run = lab.start(ROWS, OVERWRITE, rows_replaced=5)
    lab.server.after = on_nth("PUT", "/batches", nth_part, run.engine.stop)
    lab.finish(run)
    cloud.put_rows("guests", late)

    ended = lab.resume()
    assert (ended.totals, held(cloud)) == ({"uploaded": 1, "not_sent": 59}, ROWS[:1] + OLD + late)
    assert "confirm the new number" in ended.record.remarks[0]
    assert len(cloud.bulk_jobs) == 1


@pytest.mark.parametrize("vanishes", [False, True])
@pytest.mark.parametrize("at", [("PUT", "/batches", 1), ("PUT", "/batches", 3), ("POST", "/complete", 2)])
def test_an_expired_job_is_staged_again(lab, at, vanishes):
    cloud = make_guests(lab, OLD)
    cloud.expired_job_vanishes = vanishes
    lab.server.interfere = on_nth(*at, cloud.expire_jobs)
    assert lab.upload(ROWS, OVERWRITE, rows_replaced=5).totals == {"uploaded": 60}
    assert held(cloud) == ROWS


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize("nth", range(8))
def test_any_one_write_of_an_overwrite_may_be_lost(lab, nth, after):
    cloud = make_guests(lab, OLD)
    fault = Fault(FaultKind.HTML_PAGE if nth % 2 else FaultKind.RESET, after)
    lab.server.interfere = lambda call: fault if call.write and len(lab.server.calls.writes()) == nth + 1 else None
    assert lab.upload(ROWS, OVERWRITE, rows_replaced=5).totals == {"uploaded": 60}
    assert (held(cloud), jobs(cloud)) == (ROWS, [("AddAndUpdate", 1), ("Overwrite", 60)])


def test_history_shows_a_job_and_deletes_only_one_that_has_not_started(lab):
    cloud = make_guests(lab)
    lab.server.interfere = on_nth("PUT", "/batches", 3, lambda: cloud.revoke() and None)
    proof, unfinished = lab.upload(ROWS, recipe()).record.jobs
    connector = lab.context.connect(lab.account(SERVICE))
    assert (connector.job(proof).details["Rows saved"], connector.job(proof).can_delete) == ("1", False)
    assert connector.job(unfinished).can_delete
    with connector.api.using(Unrecorded(lab.clock)):
        connector.delete_job(unfinished)
        with pytest.raises(RowliftError, match="already started"):
            connector.delete_job(proof)
    assert list(cloud.bulk_jobs) == [proof]
    assert "no longer has" in connector.job(unfinished).details["Status"]
    assert (lab.resume().totals, held(cloud)) == ({"uploaded": 60}, ROWS)

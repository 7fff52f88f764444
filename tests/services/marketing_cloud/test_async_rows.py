import pytest

from rowlift_core.practice.server import Fault, FaultKind
from tests.support.marketing_cloud import (
    calls,
    guests,
    held,
    make_guests,
    on_nth,
    recipe,
    start_with_bad_rows,
    upload_with_bad_rows,
    without,
)

KEYED_OR_NOT = pytest.mark.parametrize("keyed", [True, False], ids=["keyed", "keyless"])


def first_write(fault):
    faults = iter([fault])
    return lambda call: next(faults, None) if call.write else None


def test_a_clean_upload_is_one_request_and_one_look_at_its_results(lab):
    cloud = make_guests(lab)
    assert lab.upload(guests(100), recipe()).totals == {"uploaded": 100}
    assert held(cloud) == guests(100)
    assert len(lab.server.calls.writes()) == len(calls(lab, "GET", "/results")) == 1


@KEYED_OR_NOT
@pytest.mark.parametrize(
    "switches",
    [
        {},
        {"results_page_cap": 50},
        {"results_ignore_paging": True},
        {"results_errors_first": True},
        {"rows_to_deadlock": 5},
        {"complete_spelling": "Completed", "pickup_seconds": 450},
        {"jobs_to_fail": 2, "results_errors_first": True},
        {"jobs_to_fail": 1, "failed_job_writes_rows": True},
        {"max_body_bytes": 2000},
    ],
    ids=str,
)
def test_bad_rows_fail_alone_whatever_the_service_does(lab, keyed, switches):
    cloud, bad = make_guests(lab, keyed=keyed), {7, 60, 110}
    vars(cloud).update(switches)
    ended = upload_with_bad_rows(lab, guests(120), bad)
    assert held(cloud) == without(guests(120), bad)
    assert ended.totals["uploaded"] == 117
    assert ended.rows("rejected") == [9, 62, 112]
    assert "maximum length" in ended.reasons[62]


@KEYED_OR_NOT
def test_rows_are_accounted_for_when_the_service_forgets_every_request(lab, keyed):
    cloud = make_guests(lab, keyed=keyed)
    cloud.results_seconds = 0
    lab.clock.on_sleep = lambda seconds: lab.clock.advance(100)
    assert upload_with_bad_rows(lab, guests(6), {2}).totals == {"uploaded": 5, "not_sent": 1}
    assert held(cloud) == without(guests(6), {2})


def test_a_row_that_vanishes_behind_a_clean_status_is_sent_again(lab):
    cloud = make_guests(lab)
    lab.server.interfere = on_nth("GET", "/results", 1, lambda: cloud.delete_row("guests", "G-00001"))
    assert lab.upload(guests(3), recipe()).totals == {"uploaded": 3}
    assert held(cloud) == guests(3)


def test_capped_results_are_read_only_where_a_row_is_missing(lab):
    make_guests(lab).results_page_cap = 50
    assert upload_with_bad_rows(lab, guests(2000), {1234}).rows("rejected") == [1236]
    assert len(calls(lab, "GET", "/results")) == 2


@KEYED_OR_NOT
def test_rows_that_no_job_will_save_are_not_sent(lab, keyed):
    cloud = make_guests(lab, keyed=keyed)
    cloud.jobs_to_fail = 99
    assert lab.upload(guests(4), recipe()).totals == {"not_sent": 4}
    assert held(cloud) == []


def test_add_only_leaves_alone_a_row_that_appears_after_the_comparison(lab):
    cloud = make_guests(lab, guests(1, "Cork"))
    run = lab.start(guests(3), recipe("add-only"))
    cloud.put_rows("guests", guests(1, "Delft", start=1))
    ended = lab.finish(run)
    assert list(ended.results.values()) == ["rejected", "rejected", "uploaded"]
    assert "already has a row" in ended.reasons[3]
    assert [row["Town"] for row in held(cloud)] == ["Cork", "Delft", "Ames"]


@pytest.mark.parametrize("null_clears", [True, False])
def test_a_blank_keeps_the_value_and_clearing_is_read_back(lab, null_clears):
    cloud = make_guests(lab, guests(1))
    cloud.null_clears = null_clears
    lab.upload("Id,Town,Seats\nG-00000,,5\n", recipe())
    assert held(cloud) == [{"Id": "G-00000", "Town": "Ames", "Seats": "5"}]
    ended = lab.upload("Id,Town,Seats\nG-00000,,6\n", recipe(town=', write = "clear"'))
    assert held(cloud) == [{"Id": "G-00000", "Town": None if null_clears else "Ames", "Seats": "6"}]
    assert ended.totals == {"uploaded": 1}
    assert ("did not clear Town" in (ended.reasons[2] or "")) is not null_clears


@pytest.mark.parametrize("kind", [FaultKind.THROTTLE, FaultKind.BLOCKED, FaultKind.EXPIRED_TOKEN])
def test_throttles_and_expired_tokens_are_waited_out(lab, kind):
    cloud = make_guests(lab, keyed=False)
    lab.server.interfere = first_write(Fault(kind))
    assert lab.upload(guests(3), recipe()).totals == {"uploaded": 3}
    assert held(cloud) == guests(3)
    refused, repeated, *_ = lab.server.calls.writes()
    assert kind is FaultKind.EXPIRED_TOKEN or repeated.time - refused.time >= 5


@pytest.mark.parametrize(("keyed", "mode"), [(True, "add-and-update"), (True, "add-only"), (False, "add-and-update")])
@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize("pickup", [1, 420])
def test_a_lost_reply_is_settled_without_a_duplicate(lab, keyed, mode, after, pickup):
    cloud = make_guests(lab, keyed=keyed)
    cloud.pickup_seconds = pickup
    run = start_with_bad_rows(lab, guests(6), {2}, recipe(mode))
    lab.server.interfere = first_write(Fault(FaultKind.CUT_OFF, after))
    ended = lab.finish(run)
    lab.clock.advance(3600)
    assert held(cloud) == without(guests(6), {2})
    assert (ended.totals, ended.rows("rejected")) == ({"uploaded": 5, "rejected": 1}, [4])


@pytest.mark.parametrize("after", [False, True])
def test_without_a_key_rows_that_were_there_already_do_not_pass_for_the_lost_ones(lab, after):
    cloud = make_guests(lab, guests(4), keyed=False)
    lab.server.interfere = first_write(Fault(FaultKind.RESET, after))
    assert lab.upload(guests(4), recipe()).totals == {"uploaded": 4}
    assert held(cloud) == sorted(guests(4) * 2, key=str)


def test_without_a_key_someone_elses_rows_do_not_pass_for_the_lost_ones(lab):
    cloud = make_guests(lab, keyed=False)

    def lose_ours_and_add_others():
        cloud.put_rows("guests", guests(3, "Cork", start=50))
        return Fault(FaultKind.RESET)

    lab.server.interfere = on_nth("POST", "/rows", 1, lose_ours_and_add_others)
    ended = lab.upload(guests(4), recipe())
    assert len([row for row in held(cloud) if row["Town"] == "Ames"]) == ended.totals["uploaded"]
    assert ended.totals.keys() <= {"uploaded", "unknown"}


def test_without_a_key_a_lone_row_that_may_still_be_queued_is_unknown(lab):
    cloud = make_guests(lab, keyed=False)
    cloud.pickup_seconds = 420
    lab.server.interfere = first_write(Fault(FaultKind.RESET, after=True))
    assert lab.upload(guests(1), recipe()).totals == {"unknown": 1}
    lab.clock.advance(3600)
    assert held(cloud) == guests(1)


@KEYED_OR_NOT
def test_an_upload_continued_after_its_request_is_forgotten_sends_nothing_twice(lab, keyed):
    cloud = make_guests(lab, keyed=keyed)
    run = lab.start(guests(5), recipe())
    lab.server.after = lambda call: run.engine.stop() if call.write else None
    assert lab.finish(run).totals == {"unknown": 5}
    lab.server.after = None
    lab.clock.advance(7 * 86_400)
    assert lab.resume().totals == {"uploaded": 5}
    assert held(cloud) == guests(5)
    assert len(lab.server.calls.writes()) == (1 if keyed else 2)

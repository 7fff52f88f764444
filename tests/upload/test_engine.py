import sqlite3
import threading
from datetime import timedelta

import pytest

from rowlift_core.errors import RowliftError
from rowlift_core.practice.server import Fault, FaultKind
from rowlift_core.upload.history import KEEP_ROWS
from rowlift_core.upload.progress import Ending
from rowlift_core.upload.summary import Standing
from rowlift_core.wizard import launching
from rowlift_core.wizard.outlook import outlook
from tests.support.sites import ActionBuilder, Marketo


@pytest.fixture
def roster(lab):
    site = ActionBuilder(lab.server)
    return site, site.file(*map(site.row, range(12)))


def stop_after(lab, run, writes):
    lab.server.after = lambda call: len(lab.server.calls.writes()) == writes and run.engine.stop()


def test_stop_lets_the_call_in_flight_finish_and_resume_needs_no_file(lab, roster):
    site, rows = roster
    run = lab.start(rows, site.recipe())
    stop_after(lab, run, 3)
    ended = lab.finish(run)
    assert (ended.halt.ending, ended.totals) == (Ending.STOPPED, {"uploaded": 3, "not_sent": 9})

    ended.upload.summary.file_path.unlink()
    lab.server.after = None
    assert lab.resume().totals == {"uploaded": 12}
    assert len(lab.server.calls.writes()) == 12


@pytest.mark.parametrize(("pickup_seconds", "result"), [(0, "uploaded"), (60, "unknown")])
def test_stop_takes_under_a_second_to_ask_about_rows_that_have_gone(lab, pickup_seconds, result):
    site = Marketo(lab.server)
    site.account.pickup_seconds = pickup_seconds
    run = lab.start(site.file(site.row(1), site.row(2)), site.recipe())
    stop_after(lab, run, 1)
    assert lab.finish(run).totals == {result: 2}
    (write,) = lab.server.calls.writes()
    assert lab.clock.monotonic() - write.time < 1

    lab.server.after = None
    assert lab.resume().totals == {"uploaded": 2}


def test_a_run_of_refusals_leaves_no_refused_row_unknown(lab, roster):
    site, rows = roster
    run = lab.start(rows, site.recipe() + "\n[advanced]\npause_after_refusals = 2")
    site.account.prefixes, site.account.bad_identifier_refused = frozenset(), True
    ended, refused = lab.finish(run), len(lab.server.calls.writes())
    assert (ended.halt.ending, ended.totals) == (Ending.REFUSALS, {"rejected": refused, "not_sent": 12 - refused})


def test_pause_holds_every_call_until_it_is_lifted(lab, roster):
    site, rows = roster
    run = lab.start(rows, site.recipe())
    run.engine.pause()
    worker = threading.Thread(target=run.go)
    worker.start()
    worker.join(0.2)
    assert run.engine.progress().paused
    assert lab.server.calls.writes() == []
    run.engine.carry_on()
    worker.join()
    assert run.engine.progress().done == 12


def test_stop_ends_a_long_wait_that_says_why(lab, roster):
    site, rows = roster
    run, began, said = lab.start(rows, site.recipe()), lab.clock.monotonic(), []
    lab.server.interfere = lambda call: Fault(FaultKind.THROTTLE)

    def stop_in_the_wait(seconds):
        if seconds > 30:
            said.append(run.engine.progress().doing)
            run.engine.stop()

    lab.clock.on_sleep = stop_in_the_wait
    assert lab.finish(run).totals == {"not_sent": 12}
    assert "Action Builder" in said[0]
    assert lab.clock.monotonic() - began < 30


def test_a_full_disk_stops_the_upload_before_an_unrecorded_write(lab, roster):
    site, rows = roster
    run = lab.start(rows, site.recipe())

    def fill_the_disk(call):
        if len(lab.server.calls.writes()) == 2:
            with run.journal._transaction() as db:
                db.execute("PRAGMA query_only = ON")

    lab.server.after = fill_the_disk
    halt = run.go()
    assert "free some space" in halt.message
    assert len(lab.server.calls.writes()) == 2
    lab.server.after = None
    assert lab.resume().totals == {"uploaded": 12}
    assert all(len(site.records(number)) == 1 for number in range(12))


def test_two_copies_cannot_run_one_upload(lab, roster):
    site, rows = roster
    run = lab.start(rows, site.recipe())
    with pytest.raises(RowliftError, match="already running"):
        lab.resume()
    with pytest.raises(RowliftError, match="already running"):
        lab.start(rows, site.recipe())
    run.engine.stop()
    run.go()


def test_sending_the_file_again_replaces_its_unfinished_upload(lab, roster):
    site, rows = roster
    first = lab.upload(rows, site.recipe(), first=2).upload
    wizard = lab.wizard(rows, site.recipe())
    assert "unfinished" in outlook(wizard, wizard.compare()).cautions[0]
    assert lab.finish(launching.start(wizard)).totals == {"uploaded": 10, "unchanged": 2}
    with pytest.raises(RowliftError, match="already ended"):
        launching.resume(lab.context, first, lab.account(site.service))


def test_resuming_does_not_duplicate_what_a_later_upload_created(lab, roster):
    site, rows = roster
    for row in rows[1:]:
        row[0] = ""
    run = lab.start(rows, site.recipe())
    stop_after(lab, run, 2)
    run.go()
    lab.server.after = None
    lab.upload(site.file(*rows[-3:]), site.recipe())

    ended = lab.finish(launching.resume(lab.context, run.upload, lab.account(site.service)))

    assert ended.totals == {"uploaded": 9, "not_sent": 3}
    assert all(len(site.records(number)) == 1 for number in range(12))


def test_the_time_limit_leaves_the_upload_resumable(lab):
    site = Marketo(lab.server)
    site.account.pickup_seconds = 300
    ended = lab.upload(site.file(site.row(1)), site.recipe("[advanced]\ntime_limit_minutes = 3"))
    assert (ended.halt.ending, ended.totals) == (Ending.TROUBLE, {"unknown": 1})
    assert "time limit" in ended.halt.message
    assert lab.resume().totals == {"uploaded": 1}
    assert len(lab.server.calls.writes()) == 1


def test_a_merged_row_shares_the_fate_of_its_lead(lab):
    site = Marketo(lab.server)
    ended = lab.upload(site.file(site.row(1), site.row(2), site.row(2)), site.recipe(), first=1)
    assert ended.results == {2: "uploaded", 3: "not_sent", 4: "not_sent"}
    assert lab.resume().results == {2: "uploaded", 3: "uploaded", 4: "merged"}


def test_the_log_shows_each_rows_write_without_the_key(lab, roster):
    site, rows = roster
    (entry,) = lab.upload(rows, site.recipe()).upload.log(position=4)
    assert "Ana4" in entry.exchange.sent
    assert entry.exchange.status == 200
    assert site.account.api_key not in repr(entry)


def test_rows_expire_only_once_an_upload_has_ended(lab, roster):
    site, rows = roster
    finished = lab.upload(rows[:3], site.recipe()).upload
    unfinished = lab.upload(rows, site.recipe(), first=1).upload
    lab.clock.advance((KEEP_ROWS + timedelta(days=1)).total_seconds())
    lab.context.history.expire()

    assert (finished.has_rows, unfinished.has_rows) == (False, True)
    assert b"person1@" not in b"".join(path.read_bytes() for path in finished.folder.iterdir())
    assert [one.summary.standing for one in lab.context.history.all()] == [Standing.UNFINISHED, Standing.FINISHED]


def test_an_upload_from_a_newer_version_is_refused_and_left_alone(lab, roster):
    site, rows = roster
    folder = lab.upload(rows, site.recipe(), first=1).upload.folder
    db = sqlite3.connect(folder / "journal.sqlite")
    db.execute("PRAGMA user_version = 99")
    db.close()
    journal = (folder / "journal.sqlite").read_bytes()
    with pytest.raises(RowliftError, match="newer version"):
        lab.resume()
    assert (folder / "journal.sqlite").read_bytes() == journal

    summary = folder / "summary.json"
    summary.write_text(summary.read_text().replace('"version": 1', '"version": 2', 1))
    lab.clock.advance(KEEP_ROWS.total_seconds() * 2)
    lab.context.history.expire()
    assert lab.context.history.all() == []
    assert "newer version" in lab.context.history.unreadable()[0]
    assert (folder / "rows.arrow").exists()


def test_uploading_again_waits_for_the_import_that_is_still_running(lab):
    site = Marketo(lab.server)
    site.account.pickup_seconds = 120
    rows = lab.file(site.file(site.row(1), site.row(2)))
    assert lab.cli("upload", rows, recipe=site.recipe("[advanced]\ntime_limit_minutes = 0.5")).status == 3
    again = lab.cli("upload", rows, "--json", recipe=site.recipe())
    assert (again.status, again.objects[-1]["unchanged"]) == (0, 2)
    assert len(lab.server.calls.writes()) == 1


def test_uploading_again_after_a_crash_creates_nobody_twice(lab, site):
    rows = lab.file(site.file(site.row(1), site.row(2)))
    run = lab.start(rows, site.recipe())
    lab.server.after = lambda call: call.write and (run.engine.stop(), run.journal.close())
    run.go()
    lab.server.after = None
    again = lab.cli("upload", rows, recipe=site.recipe())
    assert again.status == 0, again.err
    assert [len(site.records(number)) for number in (1, 2)] == [1, 1]

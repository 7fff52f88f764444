"""Errors inside HTTP 200, lost answers, and rows that Marketo chokes on."""

import re
from dataclasses import replace

import pytest

from rowlift_core.errors import RowliftError
from rowlift_core.practice.marketo import switches
from rowlift_core.practice.marketo.envelope import envelope, failure
from rowlift_core.practice.server import Fault, FaultKind
from rowlift_core.services.connector import NEW_RECORD
from rowlift_core.services.failures import KeyRefused
from rowlift_core.upload.progress import Ending
from tests.support.marketo import (
    IMPORT,
    MARISOL,
    SYNC,
    held_once,
    intercept,
    members,
    people,
    recipe,
    rewrite,
    start_deciding,
    strike,
    writes,
)

PLAIN = recipe("email", "lastName")
LISTED = recipe("email", "lastName", target='list = "Newsletter"')
LOSSES = [Fault(FaultKind.RESET), Fault(FaultKind.MARKETO_611)]
LOSSES += [Fault(kind, after=True) for kind in (FaultKind.CUT_OFF, FaultKind.HTML_PAGE, FaultKind.MARKETO_604)]


@pytest.fixture
def marketo(lab):
    return lab.server.marketo


def is_sync(request):
    return request.path == SYNC and request.mimetype == "application/json"


def test_the_secret_goes_in_the_body_and_a_wrong_one_is_explained(lab):
    account = lab.account("marketo")
    assert "uploader@example.org" in lab.context.connect(account).test()
    with pytest.raises(KeyRefused, match="LaunchPoint"):
        lab.context.connect(replace(account, secret="wrong")).test()
    assert not any(call.query for call in lab.server.calls if "identity" in call.path)


def test_tokens_that_run_out_in_mid_upload_are_renewed(lab, marketo):
    marketo.token_seconds, marketo.pickup_seconds = 3, 20
    assert lab.upload(people(3), PLAIN).totals == {"uploaded": 3}
    assert len(marketo.tokens) > 2


@pytest.mark.parametrize(
    ("code", "least_wait"), [(601, 0), (602, 0), (606, 20), (608, 1), (615, 1), (1016, 1), (1019, 1)]
)
def test_a_call_that_was_not_carried_out_is_repeated_after_a_wait(lab, monkeypatch, code, least_wait):
    refusals = [failure(code, "Not now")]
    intercept(monkeypatch, lambda request: request.path == IMPORT and refusals and refusals.pop())
    assert lab.upload(people(3), LISTED).totals == {"uploaded": 3}

    refused, taken = lab.server.calls.writes()
    assert taken.time - refused.time >= least_wait
    assert held_once(lab, people(3))


def test_retries_and_their_least_wait_are_the_users_to_set(lab, monkeypatch):
    intercept(monkeypatch, lambda request: request.path == IMPORT and failure(608, "API Temporarily Unavailable"))
    ended = lab.upload(people(1), recipe("email", advanced="retries = 2\nretry_wait_seconds = 7"))

    first, second, _ = lab.server.calls.writes()
    assert second.time - first.time >= 7
    assert (ended.halt.ending, ended.totals) == (Ending.TROUBLE, {"not_sent": 1})


@pytest.mark.parametrize(
    ("denied", "kept", "target"),
    [
        (switches.WRITE_LEAD, switches.READ_LEAD, ""),
        (switches.WRITE_ASSETS, switches.READ_ASSETS, 'list = "New"\ncreate_list = true'),
    ],
)
def test_a_missing_permission_to_write_is_named(lab, marketo, denied, kept, target):
    marketo.permissions = marketo.permissions - {denied} | {kept}
    ended = lab.upload(people(1), recipe("email", target=target))

    assert denied in ended.halt.message
    assert ended.totals == {"not_sent": 1}


def test_a_missing_permission_to_read_is_named(lab, marketo):
    marketo.deny(switches.CUSTOM_OBJECTS)
    with pytest.raises(RowliftError, match=switches.CUSTOM_OBJECTS):
        lab.wizard(people(1), recipe("email", target='custom_object = "ticket_c"'))


def test_a_spent_quota_pauses_until_it_resets(lab, marketo):
    run = lab.start(people(3), PLAIN)
    marketo.spend_quota(leaving=1)
    halt = lab.finish(run).halt
    assert halt.ending is Ending.QUOTA
    assert "06:00 UTC" in halt.message

    lab.clock.advance((halt.resets - lab.clock.now()).total_seconds())
    assert lab.resume().totals == {"uploaded": 3}
    assert writes(lab) == [IMPORT]


@pytest.mark.parametrize("fault", LOSSES, ids=str)
@pytest.mark.parametrize("path", [IMPORT, SYNC, "/leads.json+list"])
def test_a_lost_write_of_each_kind_is_settled(lab, marketo, fault, path):
    rows = [*people(3), {"email": "null@example.com", "lastName": "Null"}]
    newsletter = next(one.id for one in marketo.lists.values() if one.name == "Newsletter")
    strike(lab, fault, f"{newsletter}/leads.json" if "+" in path else path)

    assert lab.upload(rows, LISTED).totals == {"uploaded": 4}
    assert held_once(lab, rows)
    assert members(lab, "Newsletter") >= {row["email"] for row in rows}
    assert sum(job.total for job in marketo.imports.values() if "email" in job.header) == 3


@pytest.mark.parametrize("slowness", [{"pickup_seconds": 300}, {"rows_per_second": 2}])
def test_nothing_is_sent_again_while_a_lost_import_may_still_run(lab, marketo, slowness):
    vars(marketo).update(slowness)
    strike(lab, Fault(FaultKind.RESET, after=True), IMPORT)
    assert lab.upload(people(400), PLAIN).totals == {"uploaded": 400}

    assert [job.header for job in marketo.imports.values()] == [["email", "lastName"], ["id"]]
    assert SYNC not in writes(lab)
    assert held_once(lab, people(400))


@pytest.mark.parametrize("code", [603, 611, 1002])
def test_any_answer_about_a_batch_that_never_existed_is_survived(lab, marketo, monkeypatch, code):
    def about_no_batch(request):
        asked = re.search(r"/batch/(\d+)", request.path)
        return asked and asked[1] not in map(str, marketo.imports) and failure(code, "No")

    intercept(monkeypatch, about_no_batch)
    strike(lab, Fault(FaultKind.RESET), IMPORT)
    began = lab.clock.monotonic()
    assert lab.upload(people(3), PLAIN).totals == {"uploaded": 3}
    assert held_once(lab, people(3))
    assert lab.clock.monotonic() - began < 60


def test_a_file_that_never_gets_through_goes_by_sync(lab):
    lab.server.interfere = lambda call: Fault(FaultKind.RESET) if call.path == IMPORT and call.size > 1000 else None
    assert lab.upload(people(100), PLAIN).totals == {"uploaded": 100}
    assert held_once(lab, people(100))


@pytest.mark.parametrize("after", [False, True])
def test_a_deliberate_duplicate_is_made_only_once(lab, marketo, after):
    marketo.add_lead(email=MARISOL, lastName="Twin")
    strike(lab, Fault(FaultKind.RESET, after=after), SYNC)
    run = start_deciding(lab, lab.wizard([{"email": MARISOL, "lastName": "Twin"}], PLAIN), {0: NEW_RECORD})

    assert lab.finish(run).totals == {"uploaded": 1}
    assert len(marketo.find_leads(MARISOL)) == 3


@pytest.mark.parametrize("code", [611, 1003])
def test_a_row_that_fails_whole_calls_fails_alone(lab, monkeypatch, code):
    rows = people(300, title="null")
    chokes = b'"person0@', b'"person123@'
    intercept(
        monkeypatch,
        lambda request: is_sync(request) and any(one in request.get_data() for one in chokes) and failure(code, "No"),
    )
    ended = lab.upload(rows, recipe(*rows[0]))

    assert ended.totals == {"uploaded": 298, "rejected": 2}
    assert held_once(lab, rows[1:123] + rows[124:])


@pytest.mark.parametrize("nonsense", [{"success": True, "result": []}, {"success": True, "result": [7]}, {"errors": 1}])
@pytest.mark.parametrize("surname", ["Plain", "Null"], ids=["import", "sync"])
def test_an_answer_of_an_impossible_shape_counts_as_lost(lab, monkeypatch, nonsense, surname):
    rows, spoilt = people(2, lastName=surname), [envelope(**nonsense)]
    rewrite(monkeypatch, lambda request, _: (is_sync(request) or request.path == IMPORT) and spoilt and spoilt.pop())

    assert lab.upload(rows, PLAIN).totals == {"uploaded": 2}
    assert held_once(lab, rows)


def test_a_passing_fault_is_not_blamed_on_a_row(lab):
    strike(lab, Fault(FaultKind.MARKETO_611), SYNC, times=5)
    assert lab.upload(people(2, lastName="Null"), PLAIN).totals == {"uploaded": 2}
    assert held_once(lab, people(2))

"""What every connector must do, checked against what its practice service then holds."""

from dataclasses import replace

import pytest

from rowlift_core.errors import RowliftError
from rowlift_core.practice.server import Fault, FaultKind
from rowlift_core.services.failures import KeyRefused
from rowlift_core.upload.progress import Ending
from rowlift_core.wizard import launching
from tests.support.sites import SPARE


def test_every_row_gets_exactly_one_result(lab, site):
    site.seed(1)
    site.seed(2)
    bad = site.row(5)
    bad[1] = "not an address"
    rows = site.file(site.row(1), site.row(2, 1), site.row(3), site.row(3, spare=SPARE), bad, site.row(6))

    ended = lab.upload(rows, site.recipe())

    assert ended.results == {2: "unchanged", 3: "uploaded", 4: "uploaded", 5: "merged", 6: "rejected", 7: "uploaded"}
    assert "row 4" in ended.reasons[5]
    assert "not an address" in ended.reasons[6]
    assert (site.trait(2), site.spare(3), site.records(5)) == (site.traits[1], SPARE, [])
    site.assert_within_limits()


def test_reviewing_writes_nothing(lab, site):
    site.seed(1)
    counts = lab.wizard(site.file(site.row(1, 1), site.row(2)), site.recipe()).compare().counts
    assert (counts.new, counts.changed, counts.unchanged) == (1, 1, 0)
    assert lab.server.calls.writes() == []


def test_the_same_file_again_writes_nothing(lab, site):
    rows = site.file(*(site.row(number, number % 3) for number in range(6)))
    lab.upload(rows, site.recipe())
    lab.server.calls.clear()
    assert lab.upload(rows, site.recipe()).totals == {"unchanged": 6}
    assert lab.server.calls.writes() == []


def test_a_blank_cell_keeps_the_stored_value(lab, site):
    site.seed(1, trait=2)
    row = site.row(1, spare=SPARE)
    row[3] = ""
    lab.upload(site.file(row), site.recipe())
    assert (site.trait(1), site.spare(1)) == (site.traits[2], SPARE)


def test_clearing_is_done_when_chosen(lab, site):
    site.seed(1)
    row = site.row(1)
    row[3] = ""
    assert lab.upload(site.file(row), site.recipe(trait='write = "clear"')).totals == {"uploaded": 1}
    assert site.trait(1) is None


def test_filling_only_blanks(lab, site):
    site.seed(1)
    lab.upload(site.file(site.row(1, 1, SPARE), site.row(2, 1)), site.recipe(trait='write = "fill-blanks"'))
    assert (site.trait(1), site.spare(1), site.trait(2)) == (site.traits[0], SPARE, site.traits[1])


@pytest.mark.parametrize(
    ("only", "results"), [("create", ["rejected", "uploaded"]), ("update", ["uploaded", "rejected"])]
)
def test_creating_only_or_updating_only(lab, site, only, results):
    site.seed(1)
    ended = lab.upload(site.file(site.row(1, 1), site.row(2, 1)), site.recipe(f'only = "{only}"'))
    assert list(ended.results.values()) == results
    assert site.trait(1) == site.traits[only == "update"]
    assert len(site.records(2)) == (only == "create")


def test_the_first_few_rows_then_the_rest(lab, site):
    rows = site.file(*map(site.row, range(7)))
    ended = lab.upload(rows, site.recipe(), first=2)
    assert (ended.halt.ending, ended.totals) == (Ending.TRIAL, {"uploaded": 2, "not_sent": 5})
    assert [len(site.records(number)) for number in range(7)] == [1, 1, 0, 0, 0, 0, 0]
    assert lab.resume().totals == {"uploaded": 7}
    assert [len(site.records(number)) for number in range(7)] == [1] * 7


@pytest.mark.parametrize("after", [False, True])
def test_a_lost_write_makes_no_duplicate(lab, site, after):
    faults = [Fault(FaultKind.RESET, after=after)]
    lab.server.interfere = lambda call: faults.pop() if call.write and faults else None
    assert lab.upload(site.file(site.row(1), site.row(2)), site.recipe()).totals == {"uploaded": 2}
    assert (site.trait(1), site.trait(2)) == (site.traits[0], site.traits[0])


def test_a_wrong_secret_is_named_and_never_shown(lab, site):
    account = replace(lab.account(site.service), secret="wrong-secret-123")
    with pytest.raises(KeyRefused) as refusal:
        lab.context.connect(account).test()
    assert "wrong-secret-123" not in str(refusal.value)


def test_a_revoked_key_pauses_until_a_new_one_is_given(lab, site):
    run = lab.start(site.file(site.row(1), site.row(2)), site.recipe())
    site.account.revoke()
    ended = lab.finish(run)
    assert (ended.halt.ending, ended.totals) == (Ending.NEEDS_KEY, {"not_sent": 2})
    assert lab.resume().totals == {"uploaded": 2}


def test_an_unreachable_address_is_named(lab, site):
    connector = lab.context.connect(lab.account(site.service))
    lab.server.stop()
    with pytest.raises(RowliftError, match=r"could not reach 127\.0\.0\.1"):
        connector.test()


def test_an_upload_waits_for_the_network_and_says_so(lab, site):
    run = lab.start(site.file(site.row(1), site.row(2)), site.recipe("[advanced]\nretries = 1"))
    run.destination.api.close()
    lab.server.stop()
    said = []

    def come_back_in_the_end(_seconds):
        said.append(run.engine.progress().doing)
        if sum("Waiting for the network" in doing for doing in said) > 20:
            with lab.clock.world:
                lab.server.start()

    lab.clock.on_sleep = come_back_in_the_end
    assert lab.finish(run).totals == {"uploaded": 2}


def test_undo_restores_what_was_replaced_and_keeps_a_later_edit(lab, site):
    for number in range(6):
        site.seed(number)
    wizard = lab.wizard(site.file(*(site.row(number, 1, SPARE) for number in range(7))), site.recipe())
    comparison = wizard.compare()
    shown = comparison.cells(with_new=False).to_pylist()
    before = [site.records(number)[0] for number in range(6)]

    lab.finish(launching.start(wizard))

    after = [site.records(number)[0] for number in range(6)]
    made = [(at, old[key], new[key]) for at, (old, new) in enumerate(zip(before, after, strict=True)) for key in old]
    assert [(cell["position"], cell["old"], cell["new"]) for cell in shown] == made
    assert [changes.looks_wrong for changes in comparison.by_field] == [True, False]

    site.edit(2, trait=2)
    lab.server.calls.clear()
    preview = lab.preview_undo()
    assert lab.server.calls.writes() == []
    assert preview.kept["Row"].to_pylist() == ["4", "8"]
    undone = lab.undo()

    assert undone.halt.ending is Ending.FINISHED
    before[2]["trait"] = site.traits[2]
    assert [site.records(number)[0] for number in range(6)] == before
    assert site.traits[2] in undone.reasons[4]
    assert "deletes no record" in undone.reasons[8]
    assert len(site.records(6)) == 1


def test_fix_and_retry_takes_only_the_failed_rows(lab, site):
    bad = site.row(2)
    bad[1] = "person2 at example.org"
    ended = lab.upload(site.file(site.row(1), bad, site.row(3)), site.recipe())

    wizard = launching.retry(lab.context, ended.upload, lab.account(site.service))
    assert wizard.sheet.row_numbers.tolist() == [3]
    wizard.change(wizard.answers.with_edits(wizard.answers.edits.replacing(" at ", "@")))

    assert lab.finish(launching.start(wizard)).results == {3: "uploaded"}
    assert site.trait(2) == site.traits[0]


def test_no_secret_reaches_the_disk_or_an_address(lab, site):
    lab.upload(site.file(site.row(1)), site.recipe()).record.save_report(lab.folder / "report.csv")
    secrets = [lab.account(site.service).secret, *getattr(site.account, "tokens", ())]
    stored = b"".join(path.read_bytes() for path in lab.folder.rglob("*") if path.is_file())
    addresses = " ".join(call.path + call.query for call in lab.server.calls)
    assert [secret for secret in secrets if secret.encode() in stored or secret in addresses] == []

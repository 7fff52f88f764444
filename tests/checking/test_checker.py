from random import Random

import numpy as np
import pytest

from rowlift_core.checking.checker import Checker
from rowlift_core.watch import Watch
from rowlift_core.wizard.fixes import rivals

LEADS = """
version = 1
service = "marketo"
{top}
[fields]
email = {{ column = "Email" }}
firstName = {{ column = "First" }}
city = {{ column = "City"{city} }}
"""
ROSTER = """
version = 1
service = "action-builder"
[target]
campaign = "Northside hospitals"
[fields]
home_email = { column = "Email" }
given_name = { column = "First" }
custom_id_1 = { column = "Id" }
mobile_phone = { column = "Phone" }
birthdate = { column = "Born", day_first = true }
"""


def leads(top="", city=""):
    return LEADS.format(top=top, city=city)


def at(*positions):
    return np.array(positions, np.int64)


def edit(wizard, change):
    wizard.change(wizard.answers.with_edits(change(wizard.answers.edits)))
    return wizard.check()


def standing(checked):
    flags = (checked.ready, checked.merged, checked.rejected, checked.left_out)
    assert (sum(flag.astype(int) for flag in flags) == 1).all()
    return [["ready", "merged", "rejected", "left"][kind] for kind in np.argmax(flags, axis=0)]


def test_rows_that_agree_or_fill_blanks_merge(lab):
    rows = "Email,First,City\nana@example.org,Ana,\nbo@example.org,Bo,\nANA@example.org,ANA,Graz\n"
    checked = lab.wizard(rows, leads()).check()
    assert standing(checked) == ["ready", "ready", "merged"]
    assert checked.values.to_pylist()[0] == {"email": "ana@example.org", "firstName": "Ana", "city": "Graz"}


DISAGREEING = "Email,First,City\nbo@example.org,Bo,Linz\nbo@example.org,,Wels\nbo@example.org,,Steyr\n"


def test_rows_that_disagree_are_all_held_and_name_each_other(lab):
    checked = lab.wizard(DISAGREEING, leads()).check()
    assert standing(checked) == ["rejected"] * 3
    assert checked.reasons()[1].as_py().startswith("This row and row 2, among others, are the same record")
    assert "disagree about City." in checked.reasons()[1].as_py()


@pytest.mark.parametrize(("policy", "lead", "city"), [("first", 0, "Linz"), ("last", 2, "Steyr")])
def test_a_policy_picks_the_winner_and_keeps_the_blanks_filled(lab, policy, lead, city):
    checked = lab.wizard(DISAGREEING, leads(f'duplicates = "{policy}"')).check()
    assert np.flatnonzero(checked.ready).tolist() == [lead]
    assert checked.values.to_pylist()[lead] == {"email": "bo@example.org", "firstName": "Bo", "city": city}


def test_the_user_can_pick_the_winner(lab):
    wizard = lab.wizard(DISAGREEING, leads())
    others = rivals(wizard.check(), 1)
    checked = edit(wizard, lambda edits: edits.preferring(1, others))
    assert standing(checked) == ["merged", "ready", "merged"]
    assert checked.values["city"][1].as_py() == "Wels"


def test_a_rejected_row_lends_nothing_to_its_twin(lab):
    checked = lab.wizard("Email,First,City\nbo@example.org,Bo 🌳,Linz\nbo@example.org,Bo,\n", leads()).check()
    assert standing(checked) == ["rejected", "ready"]
    assert checked.values["city"][1].as_py() is None


def test_a_skipped_value_is_not_mistaken_for_a_blank_to_clear(lab):
    rows = "Email,First,City\nana@example.org,Ana,🌳\nbo@example.org,Bo,\n"
    checked = lab.wizard(rows, leads(city=', write = "clear", skip_invalid = true')).check()
    assert standing(checked) == ["ready", "ready"]
    assert checked.values["city"].to_pylist() == [None, ""]
    assert "left out, as you chose" in checked.reasons()[0].as_py()


def test_rows_linked_through_different_keys_are_one_record(lab):
    rows = [
        ["Id", "Email", "First", "Phone", "Born"],
        ["", "", "Ana", "312-555-0101", ""],
        ["", "ana@example.org", "Ana", "312-555-0101", ""],
        ["", "ana@example.org", "Ana", "312-555-0102", "25/03/1990"],
        ["", "", "Bo", "312-555-0101", ""],
    ]
    checked = lab.wizard(rows, ROSTER).check()
    assert standing(checked) == ["ready", "merged", "merged", "ready"]
    assert checked.values["mobile_phone"][0].as_py().split("\x1f") == ["13125550101", "13125550102"]


def test_a_damaged_row_waits_until_the_user_vouches_for_it(lab):
    wizard = lab.wizard("Email,First,City\nana@example.org,Ana, Jr,Graz\nbo@example.org,Bo,Linz\n", leads())
    for column, text in {"Email": "ana@example.org", "First": "Ana", "City": "Graz"}.items():
        checked = edit(wizard, lambda edits, column=column, text=text: edits.with_cells(column, at(0), text))
    assert standing(checked) == ["rejected", "ready"]
    assert standing(edit(wizard, lambda edits: edits.vouching_for(at(0)))) == ["ready", "ready"]


def test_find_and_replace_takes_text_literally(lab):
    wizard = lab.wizard("Email,First,City\nana@example.org,A.a (x),St. Paul\nbo@example.org,Ana,Sty Paul\n", leads())
    edits = wizard.answers.edits
    assert edits.find("a.a (").tolist() == [0]
    assert edits.replacing("st.", r"\1 $&", ["City"]).cells["City"].to_pylist() == [r"\1 $& Paul", "Sty Paul"]
    assert wizard.sheet.cells["City"][0].as_py() == "St. Paul"


@pytest.mark.parametrize("recipe", [leads(), leads('duplicates = "last"'), ROSTER], ids=["asks", "last", "roster"])
def test_rechecking_an_edit_equals_checking_from_scratch(lab, recipe):
    random = Random(len(recipe))
    choices = {
        "Email": [*(f"p{n}@example.org" for n in range(8)), "P1@example.org", "", "bad"],
        "First": ["Ana", "Bo", "", "Cy 🌳"],
        "City": ["Linz", "Wels", "", ""],
        "Id": ["A1", "A2", "A3", "", "", "", "no good"],
        "Phone": ["312-555-0101", "312-555-0102", "", "12"],
        "Born": ["25/03/1990", "01/02/1991", "", "", "never"],
    }
    rows = [{column: random.choice(texts) for column, texts in choices.items()} for _ in range(25)]
    wizard = lab.wizard(rows, recipe)
    count = len(wizard.check())
    for _ in range(60):
        row, column = random.randrange(count), random.choice(list(choices))
        edits = wizard.answers.edits
        moves = [
            *[edits.with_cells(column, at(row), random.choice(choices[column]))] * 4,
            edits.leaving_out(at(row)),
            edits.putting_back(edits.left_out[:2]),
            edits.preferring(row, rivals(wizard.check(), row)),
        ]
        if random.random() < 0.2:
            wizard.undo()
        else:
            wizard.change(wizard.answers.with_edits(random.choice(moves)))
        quick = wizard.check()
        full = Checker(wizard.sheet, wizard.destination).check(
            quick.bindings, wizard.answers.edits, wizard.recipe, Watch()
        )
        assert standing(quick) == standing(full)
        assert quick.values.filter(quick.ready).to_pylist() == full.values.filter(full.ready).to_pylist()
        assert quick.leads.tolist() == full.leads.tolist()
        for position in range(count):
            assert sorted(text for _, text in quick.problems_at(position)) == sorted(
                text for _, text in full.problems_at(position)
            )

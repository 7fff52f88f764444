from rowlift_core.mapping.suggesting.layout import LayoutChange, compare_layouts


def test_order_does_not_matter():
    assert compare_layouts(["Email", "City"], ["City", "Email"]) == LayoutChange((), (), {}, 1.0)


def test_new_gone_and_renamed_columns_are_told_apart():
    change = compare_layouts(
        ["Email", "Cell", "first_name", "Shirt size", "Renewal date"],
        ["Email", "First Name", "Mobile phone", "Diet", "Date of renewal"],
    )
    assert change.renamed == {"first_name": "First Name", "Cell": "Mobile phone", "Renewal date": "Date of renewal"}
    assert (change.new, change.gone) == (("Diet",), ("Shirt size",))
    assert 0.6 < change.likeness < 0.8


def test_a_near_miss_is_no_rename():
    before = ["Email", "Home phone", "Name", "Opt in", "Address 1", "Amount $"]
    now = ["Email opt out", "Work phone", "Manager name", "Opt out", "Address 2", "Amount %"]
    assert compare_layouts(before, now) == LayoutChange(tuple(now), tuple(before), {}, 0.0)


def test_a_rename_with_two_readings_is_not_guessed():
    assert compare_layouts(["Cell"], ["Mobile", "Celular"]).renamed == {}


def test_an_id_may_be_called_a_number():
    assert compare_layouts(["Badge ID", "Order #"], ["Badge No.", "Order"]).renamed.items() >= {
        ("Badge ID", "Badge No.")
    }
    assert compare_layouts(["Company ID"], ["Company"]).renamed == {}


def test_no_columns():
    assert compare_layouts([], []).likeness == 0

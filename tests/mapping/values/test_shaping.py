import random

import nameparser
import pyarrow as pa
import pytest

from rowlift_core.errors import RowliftError
from rowlift_core.mapping.fields import ITEM_SEPARATOR
from rowlift_core.mapping.rules import Rule
from rowlift_core.mapping.values.shaping import shape


def shaped(texts, **rule):
    column = shape(pa.table({"A": pa.array(texts, pa.string())}), Rule(column="A", **rule))
    return [text.replace(ITEM_SEPARATOR, "|") for text in column.to_pylist()]


def test_sources():
    cells = pa.table({"A": ["a", "", "a", ""], "B": ["", "b", "b", ""], "C": ["c", "", "c", ""]})
    assert shape(cells, Rule(column="A")).equals(cells["A"])
    assert shape(cells, Rule(columns=("A", "B", "C"), join=", ")).to_pylist() == ["a, c", "b", "a, b, c", ""]
    assert shape(cells, Rule(value=" expo ", case="upper")).to_pylist() == ["EXPO"] * 4
    with pytest.raises(RowliftError, match='no column "D"'):
        shape(cells, Rule(column="D"))


def test_splitting():
    texts = ["a, b ,c", "a,,c", " , ", ""]
    assert shaped(texts, split=",") == ["a|b|c", "a|c", "", ""]
    assert shaped(texts, split=",", item=2) == ["b", "", "", ""]
    assert shaped(["a  b", "c"], split=" ", item=2) == ["b", ""]
    assert shaped([""], split=",", case="title") == [""]
    assert shaped([], split=",", part="last", case="title") == []


def test_a_map_forgives_case_and_spacing_and_applies_to_each_item():
    replacements = {"checked in": "Attended", "n/a": "", "": "No Show"}
    assert shaped(["CheckedIn", "N/A", "", "Other"], map=replacements) == ["Attended", "", "No Show", "Other"]
    assert shaped(["x; CHECKED IN; n/a", "n/a", ";"], split=";", map=replacements) == ["x|Attended", "", "No Show"]


@pytest.mark.parametrize(
    "text",
    [
        *("Ronald McDonald", "Sean O'Brien", "Ana van der Berg", "van der Berg", "Van Morrison", "Macy Machado"),
        *("Jean-Luc D’Arcy III", "María de la Cruz", "La Crosse", "St. Mary's 3rd Floor", "VP of Sales", "Élodie Do"),
    ],
)
def test_title_case(text):
    assert shaped([text.upper(), text.lower(), text], case="title") == [text] * 3


def test_title_case_keeps_capitals_that_were_typed_inside_a_word():
    assert shaped(["DeShawn MacLeod", "ana ROY", "aNA"], case="title") == ["DeShawn MacLeod", "Ana Roy", "Ana"]


def test_name_parts():
    names = ["Dr. Ana María de la Cruz Jr.", "Roy, Bo", "Cher", ""]
    assert [shaped(names, part=part) for part in ("prefix", "first", "middle", "last", "suffix")] == [
        ["Dr.", "", "", ""],
        ["Ana", "Bo", "Cher", ""],
        ["María", "", "", ""],
        ["de la Cruz", "Roy", "", ""],
        ["Jr.", "", "", ""],
    ]


def test_name_parts_agree_with_the_library():
    given = ["Ana", "Bo", "Mary-Jane", "Dean", "Van", "Łucja", "Иван", "J.", "Abdul", "Li", "José", "DeShawn", "Md"]
    family = [
        "Roy",
        "O'Brien",
        "King",
        "de la Cruz",
        "McDonald",
        "Ma",
        "Ng",
        "Müller",
        "Петров",
        "Smith-Jones",
        "SMITH",
    ]
    forms = ["{g} {f}", "{f}, {g}", "{g} {m} {f}", "Dr. {g} {f}", "{g} {f} Jr.", "{g} {f}, PhD", "{f}, {g} {m}", "{g}"]
    forms += [
        '{g} "{m}" {f}',
        "{g} ({m}) {f} III",
        "Mr and Mrs {f}",
        "{g}  {f}",
        "{f},{g}",
        "{g} & {m} {f}",
        "山田 太郎",
    ]
    chance = random.Random(9)
    names = [
        chance.choice([str, str, str.upper, str.lower])(
            chance.choice(forms).format(g=chance.choice(given), m=chance.choice(given), f=chance.choice(family))
        )
        for _ in range(1200)
    ]
    parsed = [nameparser.parse(name) for name in names]
    for part, role in {"first": "given", "middle": "middle", "last": "family", "suffix": "suffix"}.items():
        found = zip(names, shaped(names, part=part), parsed, strict=True)
        assert [(name, text) for name, text, whole in found if text != getattr(whole, role)] == []

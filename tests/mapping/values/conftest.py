from dataclasses import dataclass

import pytest

from rowlift_core.columns import text_column
from rowlift_core.mapping.fields import Field
from rowlift_core.mapping.rules import Rule
from rowlift_core.mapping.values.convert import convert
from rowlift_core.mapping.values.outcome import Converted, Hints


@dataclass
class Result:
    converted: Converted
    cells: list  # each row's value, the cause of its fault, or None


@pytest.fixture
def converting():
    """Converts some texts. Keywords go to whichever of the rule, the hints and the field has them."""

    def run(kind, texts, **options):
        rule = {key: options.pop(key) for key in Rule.model_fields if key in options}
        hints = {key: options.pop(key) for key in ("phone_country", "countries", "numeric") if key in options}
        if "countries" in hints:
            hints["countries"] = text_column(hints["countries"])
        field = Field(**{"name": "field", "label": "Field", "kind": kind, **options})
        converted = convert(text_column(texts), field, Rule(column="Column", **rule), Hints(**hints))
        converted.values.validate(full=True)
        cells = converted.values.to_pylist()
        for fault in converted.faults:
            for row in fault.rows:
                assert cells[row] is None, "a faulty row has no value, and only one fault"
                cells[row] = fault.cause
        return Result(converted, cells)

    return run

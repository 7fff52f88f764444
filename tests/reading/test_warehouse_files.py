import datetime as dt
import gzip
import io
import json
import uuid
from decimal import Decimal

import pyarrow as pa
import pytest
from pyarrow import parquet

from tests.support.sheets import damage, rows


def test_json_lines(read):
    lines = [
        '{"id": 123456789012345678901234567890, "home": {"city": " Graz "}, "tags": ["a", 2], "ok": true}',
        "",
        '{"id": 1.5E3, "home": null, "jobs": [{"pay": 1.10}], "name": "Ren\\u00e9e"}',
        '{"id": 3, "name": "cut off',
        '{"name": "\\ud83c"}',
    ]
    sheet = read(gzip.compress("\n".join(lines).encode()), "export-000")
    assert sheet.cells.to_pydict() == {
        "id": ["123456789012345678901234567890", "1500", lines[3], ""],
        "home.city": ["Graz", "", "", ""],
        "tags": ["a; 2", "", "", ""],
        "ok": ["true", "", "", ""],
        "jobs": ["", '[{"pay": 1.10}]', "", ""],
        "name": ["", "Renée", "", "\ufffd"],
    }
    assert damage(sheet) == {"Not a JSON record": [4], ("Unreadable characters", "name"): [5]}
    assert sheet.numeric_columns == {"id"}


@pytest.mark.parametrize("as_list", [False, True])
def test_a_key_that_first_appears_late(read, as_list):
    records = [{"email": f"p{n}@example.org"} for n in range(12_000)] + [{"city": "Graz"}]
    sheet = read(json.dumps(records, indent=1) if as_list else "\r\n".join(map(json.dumps, records)))
    assert sheet.cells.to_pylist() == [{"email": "", "city": ""} | record for record in records]
    assert sheet.row_numbers[-1] == 12_001


@pytest.mark.parametrize(
    ("value", "kind", "text"),
    [
        (" 007 ", pa.large_string(), "007"),
        ("a", pa.dictionary(pa.int8(), pa.string()), "a"),
        (2**64 - 1, pa.uint64(), "18446744073709551615"),
        (0.1, pa.float32(), "0.1"),
        (447700900123.0, pa.float64(), "447700900123"),
        (float("nan"), pa.float64(), ""),
        (Decimal("12.50"), pa.decimal128(9, 2), "12.50"),
        (Decimal(0), pa.decimal128(38, 9), "0"),
        (Decimal(100), pa.decimal256(76, 38), "100"),
        (True, pa.bool_(), "true"),
        (dt.date(1990, 3, 4), pa.date32(), "1990-03-04"),
        (dt.time(9, 30), pa.time64("us"), "09:30:00"),
        (dt.datetime(2026, 3, 4, 9, 30), pa.timestamp("ns"), "2026-03-04T09:30:00"),
        (dt.datetime(2026, 3, 4, 1, tzinfo=dt.UTC), pa.timestamp("us", "UTC"), "2026-03-04T01:00:00+00:00"),
        (dt.datetime(2026, 3, 4, 1, tzinfo=dt.UTC), pa.timestamp("ms", "America/Chicago"), "2026-03-03T19:00:00-06:00"),
        (dt.timedelta(hours=30), pa.duration("s"), "30:00:00"),
        ("é".encode(), pa.binary(), "é"),
        (b"\xff\x00", pa.binary(), "ff00"),
        (uuid.UUID(int=1).bytes, pa.uuid(), "00000000-0000-0000-0000-000000000001"),
        ([1, 2], pa.list_(pa.int32()), "1; 2"),
        ([{"a": 1}], pa.list_(pa.struct({"a": pa.int8()})), '[{"a": 1}]'),
        ([("a", "b")], pa.map_(pa.string(), pa.string()), '{"a": "b"}'),
        ({"city": "Graz"}, pa.struct({"city": pa.string()}), "Graz"),
        (None, pa.null(), ""),
    ],
    ids=str,
)
def test_parquet_types(read, value, kind, text):
    parquet.write_table(pa.table({"id": [1, 2], "value": pa.array([value, None], kind)}), out := io.BytesIO())
    assert rows(read(out.getvalue())) == [["1", text], ["2", ""]]

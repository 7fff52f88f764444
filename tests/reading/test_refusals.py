import gzip
import io
import random
import zipfile
from pathlib import Path

import pyarrow as pa
import pytest
from pyarrow import parquet

from rowlift_core.errors import RowliftError
from rowlift_core.reading import limits
from rowlift_core.reading.reader import read_file

WORKBOOKS = Path(__file__).with_name("workbooks")
TEXT = b"Email,Note\n" + 'ana@example.org,"Renée, ""27"" x\ny"\n'.encode() * 20


def zipped(parts):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return out.getvalue()


def parts_of(name):
    with zipfile.ZipFile(WORKBOOKS / name) as archive:
        return {each: archive.read(each) for each in archive.namelist()}


def as_parquet(columns):
    parquet.write_table(pa.table(columns), out := io.BytesIO())
    return out.getvalue()


REFUSED = {
    "nothing": (b"", "is empty"),
    "blank rows": (b"\xef\xbb\xbf,,\r\n \r\n", "is empty"),
    "header only": (b"Email,Name\n", "header but no rows"),
    "title and header": (b"Members\n\nEmail,Name\n", "header but no rows"),
    "quote in header": (b'Email,"Name\nana@example.org,Ana\n', "quotation mark"),
    "pdf": (b"%PDF-1.7\n", "PDF"),
    "picture": (b"\x89PNG\r\n\x1a\n", "not a spreadsheet"),
    "noise": (random.Random(1).randbytes(5000), "not a spreadsheet"),
    "zeros": (bytes(5000), "not a spreadsheet"),
    "cut workbook": ((WORKBOOKS / "shown.xlsx").read_bytes()[:3000], "damaged"),
    "cut gzip": (gzip.compress(TEXT)[:-9], "damaged"),
    "cut list": (b'[{"a": 1}, {"a"', "damaged"),
    "two files": (zipped({"a.csv": TEXT, "b.csv": TEXT}), "Unzip"),
    "ods password": (zipped(parts_of("shown.ods") | {"META-INF/manifest.xml": "<encryption-data/>"}), "password"),
    "sign-in page": (b"<!DOCTYPE html><html><body>Sign in</body></html>", "no table"),
    "wide": (b",".join(b"c%d" % n for n in range(1001)) + b"\n1\n", "1,000 columns"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_each_refusal_names_its_cause(read, case):
    content, words = REFUSED[case]
    with pytest.raises(RowliftError, match=words):
        read(content)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"encoding": "klingon"}, "does not know"),
        ({"encoding": "zip"}, "does not know"),
        ({"header_row": 90}, "Row 90"),
        ({"separator": '"'}, "cannot be the separator"),
    ],
)
def test_choices_that_cannot_be_followed(read, options, words):
    with pytest.raises(RowliftError, match=words):
        read(TEXT, **options)


def test_paths_that_cannot_be_read(tmp_path, read, monkeypatch):
    with pytest.raises(RowliftError, match="cannot find"):
        read_file(tmp_path / "gone.csv")
    with pytest.raises(RowliftError, match="is a folder"):
        read_file(tmp_path)
    with pytest.raises(RowliftError, match="lock file"):
        read(b"\x03Dee", "~$people.xlsx")

    def locked(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "open", locked)
    with pytest.raises(RowliftError, match="locked by Excel"):
        read_file(WORKBOOKS / "shown.xlsx")


@pytest.mark.parametrize(
    ("limit", "content", "words"),
    [
        ("MAX_ROWS", b"Id\n" + b"7\n" * 20_001, "20,000 rows"),
        ("MAX_ROWS", b"Id\n7" + b"\n" * 50_000, "20,000 rows"),
        ("MAX_ROWS", as_parquet({"id": [7] * 20_001}), "20,000 rows"),
        ("MAX_BYTES", gzip.compress(TEXT * 100), "GB of data"),
        ("MAX_BYTES", zipped(parts_of("shown.xlsx") | {"xl/worksheets/sheet1.xml": " " * 30_000}), "GB of data"),
        ("MAX_BYTES", as_parquet({"note": ["x" * 1000] * 100}), "GB of data"),
        ("MAX_ROW_BYTES", b"Id\n" + b"7" * 300_000, "one row"),
    ],
    ids=range(7),
)
def test_limits(read, monkeypatch, limit, content, words):
    monkeypatch.setattr(limits, limit, 20_000)
    with pytest.raises(RowliftError, match=words):
        read(content)


def test_a_file_at_the_limits_is_read(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 2)
    sheet = read(",".join(f"c{n}" for n in range(1000)) + "\n1\n2\n")
    assert sheet.cells.shape == (2, 1000)


def test_a_row_repeated_past_the_limit(read):
    parts = parts_of("shown.ods")
    parts["content.xml"] = parts["content.xml"].replace(
        b"<table:table-row ", b'<table:table-row table:number-rows-repeated="99999999" ', 1
    )
    with pytest.raises(RowliftError, match="10,000,000 rows"):
        read(zipped(parts))


def spoiled(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 2, 8])):
        at = rng.randrange(len(data) + 1)
        size = rng.choice([1, 1, 1, 4, 40])
        data[at : at + size] = rng.choice([rng.randbytes(size), b"", bytes(rng.choices(b'"<>,\n9-/', k=size))])
    return bytes(data)


ROUNDS = 40
SAMPLES = {
    "csv": TEXT,
    "utf-16": TEXT.decode().encode("utf-16"),
    "gzip": gzip.compress(TEXT, mtime=0),
    "json": b'{"a": {"b": [1, 2.5e3]}, "c": "x"}\n' * 9,
    "html": b"<html><table>" + b"<tr><td colspan=2>a<td rowspan=2>&amp;</tr>" * 9 + b"</table>",
    "parquet": as_parquet({"a": [1.5, 2], "b": ["x", None], "c": [[1], []]}),
    "xls": (WORKBOOKS / "shown.xls").read_bytes(),
    "zip": (WORKBOOKS / "shown.xlsx").read_bytes(),
    "xlsx": parts_of("shown.xlsx"),
    "ods": parts_of("shown.ods"),
}


@pytest.mark.parametrize("kind", SAMPLES)
def test_damaged_bytes_give_a_table_or_a_message(read, kind):
    rng = random.Random(kind)
    sample = SAMPLES[kind]
    for _ in range(ROUNDS):
        if isinstance(sample, dict):
            part = rng.choice(
                [name for name in sample if "sheet3" in name or "xl/s" in name or "content." in name or "book" in name]
            )
            content = zipped(sample | {part: spoiled(sample[part], rng)})
        else:
            content = spoiled(sample, rng)
        try:
            sheet = read(content)
        except RowliftError:
            continue
        sheet.cells.validate(full=True)
        assert len(sheet) == sheet.cells.num_rows > 0
        assert (sheet.row_numbers[1:] > sheet.row_numbers[:-1]).all()

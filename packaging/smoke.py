"""Uses an installed Rowlift as its user would, with no Python on the path.

Run it with a Python that has pyarrow, which writes one of the files to read.
"""

import argparse
import gzip
import json
import os
import struct
import subprocess
import tempfile
import time
from pathlib import Path
from zipfile import ZipFile

import pyarrow as pa
from pyarrow import parquet

ROOT = Path(__file__).resolve().parent.parent
SAMPLES = ROOT / "resources" / "rowlift_resources" / "samples"
WORKBOOKS = ROOT / "tests" / "reading" / "workbooks"
ROW = {"Email": "ana@example.org", "Note": "Renée commence à Besançon après l'été"}
PASSED_ON = (
    *("DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "QT_QPA_PLATFORM", "LANG"),
    *("HOME", "USERPROFILE", "LOCALAPPDATA", "SYSTEMROOT", "TMP", "TEMP"),
)

# Each value needs data that a library keeps beside its code: names, places, languages, phone plans or time zones.
PERSON = "Badge,Name,Country,State,Cell,Language,Email,Seen\n" + (
    "Z9,Dr. Ana van der Berg,Kanada,Ontario,416 555 0101,Español,ana@münchen.example.org,2026-07-01 09:30\n"
)
LOOKED_UP = (
    (
        """service = "action-builder"
        target = { campaign = "Northside hospitals", entity_type = "Person" }
        [fields]
        given_name = { column = "Name", part = "first" }
        family_name = { column = "Name", part = "last" }
        country = { column = "Country" }
        region = { column = "State" }
        mobile_phone = { column = "Cell" }
        language = { column = "Language" }
        home_email = { column = "Email" }""",
        {
            "family_name": "van der Berg",
            "country": "CA",
            "region": "ON",
            "mobile_phone": "14165550101",
            "language": "es",
        },
    ),
    (
        """service = "marketo"
        [fields]
        email = { value = "ana@example.org" }
        lastVisitAt = { column = "Seen", time_zone = "Europe/Berlin" }""",
        {"lastVisitAt": "2026-07-01T09:30:00+02:00"},
    ),
)


class Installed:
    def __init__(self, programs: Path, scratch: Path) -> None:
        self.programs, self.scratch = programs, scratch

    def run(self, program: str, *arguments: str | Path, status: int = 0, **variables: str) -> str:
        home = tempfile.mkdtemp(dir=self.scratch)
        environment = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
        environment |= {"PATH": home, "ROWLIFT_HOME": home, **variables}
        command = [self.programs / program, *arguments]
        ended = subprocess.run(command, env=environment, cwd=home, capture_output=True, encoding="utf-8", timeout=300)
        expect(ended.returncode == status, f"{command} ended with {ended.returncode}:\n{ended.stderr}")
        expect("Traceback" not in ended.stderr, ended.stderr)
        return ended.stdout

    def objects(self, *arguments: str | Path, status: int = 0) -> list[dict[str, object]]:
        return [json.loads(line) for line in self.run("rowlift-cli", *arguments, status=status).splitlines()]


def expect(holds: object, otherwise: object) -> None:
    if not holds:
        raise SystemExit(f"Smoke test failed: {otherwise}")


def check_upload(rowlift: Installed) -> dict[str, object]:
    report, workbook = rowlift.scratch / "report.xlsx", SAMPLES / "concert-signups.xlsx"
    options = ("--recipe", SAMPLES / "marketing-cloud.toml", "--practice", "--json", "--report", report)
    totals = rowlift.objects("upload", workbook, *options, status=1)[-1]  # the sample has mistakes on purpose
    expect(totals["uploaded"] and not totals["not_sent"] and not totals["unknown"], totals)
    expect(len(rowlift.objects("read", report)) == totals["rejected"], "the error report lacks rejected rows")
    rowlift.run("rowlift-cli", "demo")
    print(f"rowlift-cli uploaded {workbook.name}, then to all three services: {totals}")
    return totals


def check_formats(rowlift: Installed) -> None:
    written = write_formats(Path(tempfile.mkdtemp(dir=rowlift.scratch)))
    for path in written:
        expect((rows := rowlift.objects("read", path)) == [ROW], f"{path.name} read as {rows}")
    workbooks = [WORKBOOKS / f"shown.{ending}" for ending in ("xlsx", "xls", "ods")]
    for path in workbooks:
        expect((rows := rowlift.objects("read", path))[0]["Zip"] == "02134", f"{path.name} read as {rows}")
    print("Read", ", ".join(path.name for path in (*written, *workbooks)))


def check_library_data(rowlift: Installed) -> None:
    person, recipe = rowlift.scratch / "person.csv", rowlift.scratch / "person.toml"
    person.write_text(PERSON, encoding="utf-8")
    for text, expected in LOOKED_UP:
        recipe.write_text(f"version = 1\n{text}", encoding="utf-8")
        rows = rowlift.objects("preview", person, "--recipe", recipe, "--practice")
        expect(rows and rows[0].items() >= expected.items(), f"expected {expected}, found {rows}")
    print("Converted a name, country, state, phone, language and time zone")


def check_window(rowlift: Installed, totals: dict[str, object], keychain: bool) -> None:
    report, started = rowlift.scratch / "window.json", time.time()
    rowlift.run("rowlift", ROWLIFT_SELF_TEST=str(report))
    facts = json.loads(report.read_text(encoding="utf-8"))
    expect(not facts["errors"], "\n".join([*facts["errors"], *facts["on_screen"]]))
    expect(facts["totals"].items() <= totals.items() and facts["totals"]["uploaded"], facts["totals"])
    expect(facts["keychain"] or not keychain, "the window could not reach the system keychain")
    print(
        f"The window ({facts['platform']}) painted after {facts['painted'] - started:.2f} s, was ready after "
        f"{facts['loaded'] - started:.2f} s, and uploaded the same rows. Keychain found: {facts['keychain']}"
    )


def write_formats(folder: Path) -> list[Path]:
    lines = (tuple(ROW), tuple(ROW.values()))

    def table(row: str, cell: str) -> str:
        return "".join(row.format("".join(map(cell.format, line))) for line in lines)

    csv, tabbed = ("".join(f"{mark.join(line)}\n" for line in lines) for mark in ",\t")
    sheet = table("<Row>{}</Row>", '<Cell><Data ss:Type="String">{}</Data></Cell>')
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    contents = {
        "utf-8.csv": csv.encode(),
        "windows-1252.csv": csv.encode("cp1252"),
        "utf-16.txt": tabbed.encode("utf-16"),
        "rows.csv.gz": gzip.compress(csv.encode()),
        "rows.jsonl": json.dumps(ROW).encode(),
        "rows.html": f"<table>{table('<tr>{}</tr>', '<td>{}</td>')}</table>".encode(),
        "rows.xml": f'<?xml version="1.0"?><Workbook xmlns="{space}" xmlns:ss="{space}">'
        f'<Worksheet ss:Name="A"><Table>{sheet}</Table></Worksheet></Workbook>'.encode(),
    }
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    with ZipFile(folder / "rows.zip", "w") as archive:
        archive.writestr("rows.csv", csv)
    parquet.write_table(pa.Table.from_pylist([ROW]), folder / "rows.parquet")
    write_xlsb(folder / "rows.xlsb", lines)
    return sorted(folder.iterdir())


def write_xlsb(path: Path, lines: tuple[tuple[str, ...], ...]) -> None:
    """The least that is a binary workbook, since no library writes one. Record numbers are from [MS-XLSB]."""

    def record(number: bytes, body: bytes) -> bytes:
        return number + bytes([len(body)]) + body

    def text(value: str) -> bytes:
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    def link(kind: str, target: str) -> str:
        return (
            '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="a" '
            f'Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}" Target="{target}"/>'
            "</Relationships>"
        )

    sheet = b""
    for row, line in enumerate(lines):
        sheet += record(b"\x00", struct.pack("<I13x", row))
        sheet += b"".join(record(b"\x06", struct.pack("<I4x", at) + text(cell)) for at, cell in enumerate(line))
    with ZipFile(path, "w") as book:
        book.writestr("_rels/.rels", link("officeDocument", "xl/workbook.bin"))
        book.writestr("xl/_rels/workbook.bin.rels", link("worksheet", "sheet.bin"))
        book.writestr("xl/workbook.bin", record(b"\x9c\x01", bytes(8) + text("a") + text("Rows")))
        book.writestr("xl/sheet.bin", sheet + record(b"\x92\x01", b""))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder that holds rowlift and rowlift-cli")
    parser.add_argument("--keychain", action="store_true", help="fail unless the system keychain is found")
    parser.add_argument("--main-job", action="store_true", help="only upload, from the terminal and the window")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        rowlift = Installed(arguments.programs.resolve(), Path(scratch))
        totals = check_upload(rowlift)
        if not arguments.main_job:
            check_formats(rowlift)
            check_library_data(rowlift)
        check_window(rowlift, totals, arguments.keychain)


if __name__ == "__main__":
    main()

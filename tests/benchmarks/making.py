"""Writes one of the benchmarks' input files: `python -m tests.benchmarks.making PATH JSON`."""

import json
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

_BLOCK = 500_000
_SYLLABLES = {
    False: "an bo ce di el fa gu ha io ju ka li mo né or pa ri su ta vi",
    True: "ан бо це ди эл фа 山 田 中 村 李 王 한 김 سل مي",
}


def table(start, rows, columns, bad=0.01, repeats=0.0, foreign=False, notes=0, extra=0, version=0):
    """`bad` and `repeats` are shares of the rows, `notes` is a length, and `extra` adds unmatched columns."""
    random = np.random.default_rng(start)
    who = np.arange(start, start + rows)
    who = np.where(random.random(rows) < repeats, np.maximum(who - 1, 0) // 2 * 2, who) if repeats else who
    syllables = _SYLLABLES[foreign].split()
    words = [(a + b + c).title() for a in syllables for b in syllables for c in syllables]

    def mixed(salt, size):
        return (who * 2654435761 + salt * 40503) // 7 % size

    def text(numbers, width=0):
        return pc.utf8_lpad(pc.cast(pa.array(numbers), pa.string()), width, "0")

    def among(salt, choices):
        return pa.array(choices).take(mixed(salt, len(choices)))

    def join(*parts):
        return pc.binary_join_element_wise(*parts, "")

    born = pc.strftime(pa.array(mixed(9, 20_000) - 6000, pa.int32()).cast(pa.date32()), "%m/%d/%Y")
    made = {
        "Id": join("C", text(who, 8)),
        "Email": join("person.", text(who), among(1, ["@example.org", "@example.com", "@mail.example.net"])),
        "First": among(2, words[:900]),
        "Last": among(3, words),
        "Company": join(
            among(4, words),
            among(5, [" Ltd", ", Inc.", " & Sons", " GmbH"]),
            ' A "long" note,\nwrapped.' * (notes // 24),
        ),
        "Title": among(6 + version, ["Nurse", "Porter ", "Head of sales", "Analyst", ""]),
        "Phone": join("(312) ", text(200 + who // 10_000 % 800), "-", text(who % 10_000, 4)),
        "City": among(7, words[:300]),
        "Zip": text(mixed(8, 99_999), 5),
        "Score": text(mixed(10, 100)),
        "Amount": join(text(mixed(11, 99_999)), ".", text(mixed(12, 100), 2)),
        "Born": born,
        "Opted in": among(13, ["Yes", "No", "yes", "TRUE", "false"]),
    }
    faults = {"Email": "no address", "Score": "many", "Born": "13/45/1990", "Last": "x" * 300}
    spoilt = np.where(random.random(rows) < bad, random.integers(len(faults), size=rows), -1)
    for index, (column, fault) in enumerate(faults.items()):
        made[column] = pc.if_else(pa.array(spoilt == index), fault, made[column])
    return pa.table(
        {name: made[name] for name in columns} | {f"Answer {n}": among(20 + n, words[:50]) for n in range(extra)}
    )


def write(path, rows, **shape):
    blocks = (table(start, min(_BLOCK, rows - start), **shape) for start in range(0, rows, _BLOCK))
    if path.suffix in (".csv", ".gz"):
        with pa.output_stream(path) as stream:
            for index, block in enumerate(blocks):
                stream.write(block.to_pandas().to_csv(index=False, header=not index).encode())
        return
    whole = pa.concat_tables(blocks)
    if path.suffix == ".parquet":
        pa.parquet.write_table(whole, path)
        return
    frame = whole.to_pandas()
    match path.suffix:
        case ".jsonl":
            frame.to_json(path, orient="records", lines=True)
        case ".txt":
            frame.to_csv(path, sep="\t", index=False, encoding="utf-16")
        case ".xls":  # as many systems save it: a web page
            frame.to_html(path, index=False)
        case ".xlsx":
            import pandas as pd

            for name in ("Score", "Amount"):
                frame[name] = pd.to_numeric(frame[name], errors="coerce")
            frame["Born"] = pd.to_datetime(frame["Born"], errors="coerce", format="%m/%d/%Y")
            frame.to_excel(path, index=False, engine="xlsxwriter")


if __name__ == "__main__":
    target = Path(sys.argv[1])
    write(draft := target.with_name(f"draft-{target.name}"), **json.loads(sys.argv[2]))
    draft.replace(target)

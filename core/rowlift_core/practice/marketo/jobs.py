"""An import on its way through one of the two lanes."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from rowlift_core.practice.marketo.fields import EMAIL, TEXT_TYPES, Field, Record, folded
from rowlift_core.practice.marketo.switches import Switches

type Kind = Literal["leads", "members", "objects"]
type Writer = Callable[[Record, str], str | None]
"""Stores one row's values at the given time, or returns the reason why not."""


def read_rows(data: bytes, separator: str) -> Iterator[list[str]]:
    text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", errors="replace", newline="")
    return filter(None, csv.reader(text, delimiter=separator))


@dataclass(slots=True)
class ImportJob:
    id: int
    kind: Kind
    switches: Switches
    separator: str
    header: list[str]
    columns: Sequence[Field | None]
    keys: tuple[str, ...]
    rows: Iterator[list[str]]
    total: int
    write: Writer
    submitted: float
    starts: float
    ends: float
    list_id: int | None = None
    object_name: str | None = None
    failure: str | None = None
    """Why the whole import ends as Failed."""
    status: str = "Queued"
    done: int = 0
    failures: list[list[str]] = field(default_factory=list)
    warnings: list[list[str]] = field(default_factory=list)
    _seen: set[str] = field(default_factory=set)

    def advance(self, now: float, stamp: str) -> None:
        """Import the rows that are due by now."""
        if now < self.starts:
            return
        finished = now >= self.ends
        due = self.total if finished else int(self.total * (now - self.starts) / (self.ends - self.starts))
        for row in islice(self.rows, max(due - self.done, 0)):
            self.done += 1
            if reason := self._import(row, stamp):
                self.failures.append([*row, reason])
        self.status = "Importing"
        if finished:
            self.status = "Failed" if self.failure else "Complete"
            self.rows, self._seen = iter(()), set()

    def _import(self, row: list[str], stamp: str) -> str | None:
        if len(row) != len(self.header):
            return "Invalid number of columns"
        switches = self.switches
        record: Record = {}
        for column, cell in zip(self.columns, row, strict=True):
            if column is None:
                continue
            if not cell:
                if switches.blank_clears:
                    record[column.name] = None
            elif cell in switches.null_spellings:
                record[column.name] = None
            elif column.type in TEXT_TYPES and len(cell) <= (column.length or 255) and cell.isascii():
                record[column.name] = cell
            else:
                try:
                    value = column.read(cell, switches)
                except ValueError:
                    return f"Invalid data type in field {column.label}"
                record[column.name] = None if value == "" else value
        for key in self.keys:
            if record.get(key) is None:
                missing = f"Value for lookup field '{key}' not found"
                return "missing.dedupe.fields" if self.kind == "objects" else missing
        if switches.repeated_key != "last" and self._repeats(record):
            return "Duplicate object found in input" if switches.repeated_key == "fail" else None
        email = record.get("email")
        reason = self.write(record, stamp)
        if not reason and self.kind != "objects" and email and not EMAIL.fullmatch(str(email)):
            self.warnings.append([*row, "Invalid email address"])
        return reason

    def _repeats(self, record: Record) -> bool:
        key = repr([folded(record[name]) for name in self.keys])
        repeated = key in self._seen
        self._seen.add(key)
        return repeated

    @property
    def processed(self) -> int:
        return self.done - len(self.failures)

    @property
    def message(self) -> str:
        if self.status == "Failed":
            return str(self.failure)
        if self.status != "Complete":
            return "Import in progress" if self.status == "Importing" else "Import queued"
        counts = f"{self.processed} records imported ({self.processed} members)"
        warned = f", {len(self.warnings)} warning." if self.warnings else ""
        if self.failures:
            return f"Import completed with errors, {counts}, {len(self.failures)} failed{warned}"
        return f"Import succeeded, {counts}{warned}"

    def report(self, which: str) -> bytes:
        """The file of "failures" or "warnings": the rows as they were sent, then a reason."""
        rows = self.failures if which == "failures" else self.warnings
        places = list(range(len(self.header)))
        if which == "failures":
            places = [place for place in places if not self._goes_missing(place)]
        reordered = self.switches.failures_reordered
        if reordered:
            places.reverse()
        text = io.StringIO()
        writer = csv.writer(
            text,
            delimiter=self.separator,
            quoting=csv.QUOTE_ALL if reordered else csv.QUOTE_MINIMAL,
            lineterminator="\n",
        )
        title = "Import Failure Reason" if which == "failures" else "Import Warning Reason"
        for *cells, reason in [[*self.header, title], *rows]:
            writer.writerow([*(cells[place] if place < len(cells) else "" for place in places), reason])
        return text.getvalue().encode()

    def _goes_missing(self, place: int) -> bool:
        when = self.switches.failures_omit_key
        if when == "never" or self.header[place] not in self.keys:
            return False
        return when == "always" or not any(any(row[:-1][place : place + 1]) for row in self.failures)

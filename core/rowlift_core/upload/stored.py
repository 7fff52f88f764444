"""One upload's folder: its summary, frozen rows and journal."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout
from pydantic import ValidationError

from rowlift_core.columns import NO_POSITIONS
from rowlift_core.errors import RowliftError
from rowlift_core.files import load_document, save_document
from rowlift_core.reading.sheet import Sheet
from rowlift_core.services.batches import JOB, REMARK
from rowlift_core.upload.frozen import is_frozen, load_source, load_verdicts
from rowlift_core.upload.journal import Journal, LogEntry
from rowlift_core.upload.ledger import Ledger, Results, Verdicts
from rowlift_core.upload.report import save_report
from rowlift_core.upload.summary import SUMMARY_VERSION, Standing, Summary
from rowlift_core.watch import Watch

_SUMMARY, _LOCK = "summary.json", "upload.lock"


@dataclass(frozen=True, eq=False)
class Record:
    """All that is known of an upload's rows."""

    sheet: Sheet
    results: Results
    remarks: tuple[str, ...]  # sentences about the upload as a whole
    jobs: tuple[str, ...]  # the IDs of its jobs in the service
    source: Path | None

    def save_report(self, path: Path, watch: Watch | None = None) -> int:
        return save_report(path, self.sheet.cells, self.results, self.source, watch)


class Upload:
    def __init__(self, folder: Path, summary: Summary) -> None:
        self.folder = folder
        self.summary = summary

    @classmethod
    def open(cls, folder: Path) -> Upload | None:
        """None if the folder's upload never began."""
        document = load_document(folder / _SUMMARY, SUMMARY_VERSION)
        try:
            return cls(folder, Summary.model_validate(document)) if document else None
        except ValidationError:
            raise RowliftError(f"Rowlift cannot read the upload in {folder}, and has left it as it is.") from None

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def has_rows(self) -> bool:
        return is_frozen(self.folder)

    def is_running(self) -> bool:
        try:
            with FileLock(self.folder / _LOCK, blocking=False):
                return False
        except Timeout:
            return True

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keep every other copy of Rowlift away, and catch up with what they did before."""
        lock = FileLock(self.folder / _LOCK, timeout=0.3, thread_local=False)
        try:
            lock.acquire()
        except Timeout:
            raise RowliftError(
                f'"{self.summary.name}" is already running in a copy of Rowlift. Let it end, or stop it there.'
            ) from None
        try:
            self.summary = (Upload.open(self.folder) or self).summary
            yield
        finally:
            lock.release()

    def update(self, **changes: object) -> None:
        self.summary = self.summary.model_copy(update=changes)
        save_document(
            self.folder / _SUMMARY, SUMMARY_VERSION, self.summary.model_dump(mode="json", exclude_defaults=True)
        )

    def record(self) -> Record:
        verdicts = load_verdicts(self.folder)
        with closing(Journal(self.folder)) as journal:
            results, notes = results_of(replay(verdicts, journal), journal), journal.notes()
        remarks, jobs = (
            tuple(str(note) for key, note in notes.items() if key.startswith(kind) and note) for kind in (REMARK, JOB)
        )
        return Record(load_source(self.folder, verdicts.numbers), results, remarks, jobs, self.summary.file_path)

    def has_rows_out(self) -> bool:
        with closing(Journal(self.folder)) as journal:
            return any(batch.is_out for batch in journal.open_batches())

    def log(self, position: int | None = None) -> list[LogEntry]:
        """Each write and its answer: all of them, or those that carried one row."""
        with closing(Journal(self.folder)) as journal:
            return [entry for entry in journal.log() if position is None or position in entry.positions]

    def give_up(self, now: datetime, why: str = "") -> None:
        """Never continue this upload. Its rows keep the results that they have."""
        with self.claimed():
            if self.summary.standing is Standing.UNFINISHED:
                totals = self.record().results.totals if self.has_rows else self.summary.totals
                self.update(standing=Standing.GIVEN_UP, ended=now, totals=totals, message=why)

    def delete_rows(self, now: datetime) -> None:
        """Remove every stored value. The line in History stays."""
        self.give_up(now)
        with self.claimed():
            for path in self.folder.iterdir():
                if path.name not in (_SUMMARY, _LOCK):
                    path.unlink()

    def delete(self) -> None:
        with self.claimed():
            (self.folder / _SUMMARY).unlink()
        shutil.rmtree(self.folder, ignore_errors=True)


def replay(verdicts: Verdicts, journal: Journal) -> Ledger:
    ledger = Ledger(verdicts)
    for outcome in journal.outcomes():
        ledger.enter(outcome)
    return ledger


def results_of(ledger: Ledger, journal: Journal) -> Results:
    out = (batch.positions for batch in journal.open_batches() if batch.is_out)
    return ledger.results(np.concatenate([NO_POSITIONS, *out]))

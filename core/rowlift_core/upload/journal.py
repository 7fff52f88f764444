"""The record, in SQLite, of every batch's state and every row's outcome."""

import json
import sqlite3
import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from rowlift_core.columns import Positions
from rowlift_core.errors import RowliftError
from rowlift_core.files import refuse_newer
from rowlift_core.services.batches import Batch, Done, Next, Outcome, Result, State
from rowlift_core.services.patience import Exchange

JOURNAL_VERSION = 1

_SCHEMA = f"""
BEGIN;
CREATE TABLE batches (
    id INTEGER PRIMARY KEY, positions BLOB NOT NULL, state TEXT NOT NULL, is_open INTEGER NOT NULL DEFAULT 1,
    started INTEGER NOT NULL DEFAULT 0, sent INTEGER NOT NULL DEFAULT 0, in_flight_since TEXT
);
CREATE TABLE outcomes (
    id INTEGER PRIMARY KEY, positions BLOB NOT NULL, result TEXT NOT NULL, reason TEXT NOT NULL,
    record_id TEXT, url TEXT
);
CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE log (
    id INTEGER PRIMARY KEY, batch INTEGER NOT NULL, at TEXT NOT NULL,
    request TEXT NOT NULL, sent TEXT NOT NULL, status INTEGER, received TEXT NOT NULL
);
PRAGMA user_version = {JOURNAL_VERSION};
COMMIT;
"""


class JournalError(RowliftError):
    def __init__(self, cause: object) -> None:
        super().__init__(
            f"Rowlift cannot record the upload's progress ({cause}), so it sends nothing more. "
            "If the disk is full, free some space and continue."
        )


@dataclass(frozen=True, eq=False)
class OpenBatch:
    id: int
    positions: Positions
    state: State
    started: bool = False
    sent: bool = False
    in_flight_since: datetime | None = None

    @property
    def is_out(self) -> bool:
        """Its rows may have reached the service."""
        return self.sent or self.in_flight_since is not None


@dataclass(frozen=True, eq=False)
class LogEntry:
    at: datetime
    positions: Positions
    exchange: Exchange


class Journal:
    """Shared by an upload's threads. Each method is one transaction, on disk before it returns."""

    def __init__(self, folder: Path) -> None:
        self._lock = threading.Lock()
        try:
            self._db = sqlite3.connect(folder / "journal.sqlite", check_same_thread=False)
        except sqlite3.Error as error:
            raise JournalError(error) from error
        try:
            with self._transaction() as db:
                (version,) = db.execute("PRAGMA user_version").fetchone()
                refuse_newer("This upload", version, JOURNAL_VERSION)
                db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;")
                if not version:
                    db.executescript(_SCHEMA)
        except RowliftError:
            self.close()
            raise

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def add(self, batches: Sequence[Batch]) -> None:
        rows = [(_packed(batch.positions), json.dumps(batch.state)) for batch in batches]
        with self._transaction() as db:
            db.executemany("INSERT INTO batches (positions, state) VALUES (?, ?)", rows)

    def withdraw(self, batches: Sequence[OpenBatch]) -> None:
        with self._transaction() as db:
            db.executemany("DELETE FROM batches WHERE id = ?", [(batch.id,) for batch in batches])

    def open_batches(self) -> list[OpenBatch]:
        query = "SELECT id, positions, state, started, sent, in_flight_since FROM batches WHERE is_open ORDER BY id"
        return [
            OpenBatch(
                batch, _unpacked(positions), json.loads(state), started, sent, since and datetime.fromisoformat(since)
            )
            for batch, positions, state, started, sent, since in self._read(query)
        ]

    def mark_in_flight(self, batch: int, since: datetime | None) -> None:
        with self._transaction() as db:
            db.execute("UPDATE batches SET in_flight_since = ? WHERE id = ?", (since and since.isoformat(), batch))

    def advance(self, batch: int | None, step: Next | Done) -> None:
        """Record all that a step found, and that its write is no longer in doubt."""
        outcomes = [
            (_packed(outcome.positions), outcome.result, outcome.reason, outcome.record_id, outcome.url)
            for outcome in step.outcomes
        ]
        state, sent = (step.state, step.sent) if isinstance(step, Next) else ({}, False)
        with self._transaction() as db:
            db.execute(
                "UPDATE batches SET state = ?, sent = ?, is_open = ?, started = 1, in_flight_since = NULL WHERE id = ?",
                (json.dumps(state), sent, isinstance(step, Next), batch),
            )
            db.executemany(
                "INSERT INTO outcomes (positions, result, reason, record_id, url) VALUES (?, ?, ?, ?, ?)", outcomes
            )
            db.executemany(
                "INSERT OR REPLACE INTO notes VALUES (?, ?)",
                [(key, json.dumps(note)) for key, note in step.notes.items()],
            )

    def outcomes(self) -> Iterator[Outcome]:
        query = "SELECT positions, result, reason, record_id, url FROM outcomes ORDER BY id"
        for positions, result, *rest in self._read(query):
            yield Outcome(_unpacked(positions), Result(result), *rest)

    def notes(self) -> State:
        return {key: json.loads(note) for key, note in self._read("SELECT key, value FROM notes")}

    def add_to_log(self, batch: int, at: datetime, exchange: Exchange) -> None:
        with self._transaction() as db:
            db.execute(
                "INSERT INTO log (batch, at, request, sent, status, received) VALUES (?, ?, ?, ?, ?, ?)",
                (batch, at.isoformat(), exchange.request, exchange.sent, exchange.status, exchange.received),
            )

    def log(self) -> list[LogEntry]:
        query = """SELECT at, positions, request, log.sent, status, received
                   FROM log JOIN batches ON batches.id = log.batch ORDER BY log.id"""
        return [
            LogEntry(datetime.fromisoformat(at), _unpacked(positions), Exchange(*exchange))
            for at, positions, *exchange in self._read(query)
        ]

    def has_written(self) -> bool:
        """False if nothing can have reached the service."""
        query = "SELECT 1 FROM log UNION ALL SELECT 1 FROM batches WHERE in_flight_since IS NOT NULL OR sent LIMIT 1"
        return bool(self._read(query))

    def _read(self, query: str) -> list[sqlite3.Row]:
        with self._transaction() as db:
            return db.execute(query).fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._db:
                yield self._db
        except sqlite3.Error as error:
            raise JournalError(error) from error


def _packed(positions: Positions) -> bytes:
    return zlib.compress(np.diff(positions, prepend=0).astype("<i4").tobytes(), 1)


def _unpacked(packed: bytes) -> Positions:
    return np.cumsum(np.frombuffer(zlib.decompress(packed), "<i4"), dtype=np.int64)

"""Async and bulk jobs. Their rows reach the data extension together, when the job ends."""

from collections import deque
from dataclasses import dataclass, field
from datetime import datetime

from rowlift_core.practice.marketing_cloud.batches import Batch, Problem
from rowlift_core.practice.marketing_cloud.switches import Switches
from rowlift_core.practice.marketing_cloud.tables import DataExtension, Mode, Write

_NEVER = float("inf")


@dataclass(slots=True, eq=False)
class Job:
    id: str
    table: DataExtension
    mode: Mode
    created: float
    expiry_hours: int | None = None
    """Only a bulk job has one."""
    batches: deque[Batch] = field(default_factory=deque)
    rows: int = 0
    starts: float = _NEVER
    ends: float = _NEVER
    doomed: bool = False
    status: str = "New"
    written: int = 0
    repeats: int = 0
    problems: dict[int, Problem] = field(default_factory=dict)
    """By the row's place in the job, from 0."""
    batch_starts: list[int] = field(default_factory=list)

    @property
    def staging(self) -> bool:
        return self.status in {"New", "Staging"}

    @property
    def finished(self) -> bool:
        return self.status in {"Complete", "Error"}

    @property
    def expired(self) -> bool:
        return self.status == "Error" and self.starts == _NEVER

    def stage(self, batch: Batch) -> None:
        self.batches.append(batch)
        self.batch_starts.append(self.rows)
        self.rows += len(batch.packed)
        self.status = "Staging"

    def expire_if_due(self, now: float) -> None:
        if self.staging and self.expiry_hours and now >= self.created + self.expiry_hours * 3600:
            self.status = "Error"
            self.batches.clear()

    def finish(self, switches: Switches, at: datetime) -> None:
        bulk = self.expiry_hours is not None
        spoilt = bulk and switches.bad_rows_fail_job and any(batch.problems for batch in self.batches)
        writes = not spoilt and (not self.doomed or switches.failed_job_writes_rows)
        write = Write(self.table, self.mode, switches, at) if writes else None
        for first in self.batch_starts:
            # Each batch is let go as it is written, so that a large job is never held twice.
            batch = self.batches.popleft()
            if write:
                write.add(batch, rows=len(batch.packed) // 2 if self.doomed else None)
            self.problems |= {
                first + place: problem
                for place, problem in sorted(batch.problems.items())
                # Bulk ingest passes over a row with no key in silence.
                if not (bulk and problem.type == "MissingKey")
            }
        if write:
            self.written, self.repeats = write.written, write.repeats
        self.status = "Error" if self.doomed or spoilt else "Complete"

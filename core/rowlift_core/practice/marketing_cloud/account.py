"""The practice Marketing Cloud account, with the methods by which tests seed, edit and inspect it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

from rowlift_core.practice.marketing_cloud import sample
from rowlift_core.practice.marketing_cloud.batches import prepare
from rowlift_core.practice.marketing_cloud.columns import Column
from rowlift_core.practice.marketing_cloud.jobs import Job
from rowlift_core.practice.marketing_cloud.switches import Switches
from rowlift_core.practice.marketing_cloud.tables import DataExtension, Folder, Mode, Write
from rowlift_core.practice.service import Account, settled

type Values = dict[str, str | None]


@dataclass(frozen=True, slots=True)
class Grant:
    """What one token may do."""

    unit: int
    scopes: frozenset[str]
    expires: float


@dataclass(frozen=True, slots=True)
class Selection:
    """The rows that a read found, kept under its request token."""

    table: DataExtension
    positions: Sequence[int]
    places: Sequence[int]
    page_size: int
    top: int


class MarketingCloud(Switches, Account):
    main_unit = sample.MAIN_UNIT
    second_unit = sample.SECOND_UNIT

    def seed(self) -> None:
        self.tokens: dict[str, Grant] = {}
        self.folders: dict[int, Folder] = {}
        self.tables: list[DataExtension] = []
        self.async_jobs: dict[str, Job] = {}
        self.bulk_jobs: dict[str, Job] = {}
        self.unfinished: list[Job] = []
        self.selections: dict[str, Selection] = {}
        self.retrievals: dict[str, list[str]] = {}
        """The results that each unfinished SOAP request has still to give."""
        self._folder_ids = count(4711)
        self.add_folder("Data Extensions")
        self.add_folder("Data Extensions", unit=self.second_unit)
        concerts = self.add_folder("Concerts")
        signups = self.add_data_extension("concert-signups", sample.SIGNUP_COLUMNS, "Concert sign-ups", concerts)
        signups.sendable_field = "SubscriberKey"
        self.add_data_extension("seat-bookings", sample.SEAT_COLUMNS, "Seat bookings", concerts)
        self.add_data_extension("door-scans", sample.SCAN_COLUMNS, "Door scans", concerts)
        self.add_data_extension("donors", sample.DONOR_COLUMNS, "Donors", unit=self.second_unit)
        self.put_rows("concert-signups", sample.signups())
        self.put_rows("seat-bookings", sample.SEATS)
        self.put_rows("door-scans", sample.SCANS)
        self.put_rows("donors", sample.DONORS)

    def settle(self) -> None:
        now = self.clock.monotonic()
        for job in sorted(self.unfinished, key=lambda job: job.ends):
            job.expire_if_due(now)
            if now >= job.ends:
                job.finish(self, self.date_at(job.ends))
            elif now >= job.starts:
                job.status = "Processing"
        self.unfinished = [job for job in self.unfinished if not job.finished]

    def queue(self, job: Job) -> None:
        """Jobs on one data extension run one after another."""
        job.status = "Queued"
        job.starts = max(self.clock.monotonic() + self.pickup_seconds, job.table.busy_until)
        job.ends = job.table.busy_until = job.starts + job.rows / self.rows_per_second
        if self.jobs_to_fail:
            self.jobs_to_fail -= 1
            job.doomed = True

    @settled
    def counts(self) -> dict[str, int]:
        return {table.key: len(table.packed) for table in self.tables}

    # Signing in

    @settled
    def expire_tokens(self) -> None:
        self.tokens = {token: replace(grant, expires=float("-inf")) for token, grant in self.tokens.items()}

    @settled
    def revoke(self) -> str:
        """Make the secret and its tokens useless, and return the secret that replaces it."""
        self.tokens.clear()
        self.client_secret = f"practice-{self.guid()}"
        return self.client_secret

    @property
    def units(self) -> set[int]:
        return {folder.unit for folder in self.folders.values()}

    # Folders and data extensions

    @settled
    def add_folder(self, name: str, parent: int | None = None, unit: int = sample.MAIN_UNIT) -> int:
        """Add a folder. The first one in a business unit is its root, and brings the unit into being."""
        above = parent or next((each.id for each in self.folders.values() if each.unit == unit), 0)
        folder = Folder(next(self._folder_ids), name, above, unit)
        self.folders[folder.id] = folder
        return folder.id

    @settled
    def add_data_extension(
        self,
        key: str,
        columns: Iterable[Column],
        name: str | None = None,
        folder: int | None = None,
        unit: int = sample.MAIN_UNIT,
    ) -> DataExtension:
        home = self.folders[folder] if folder else next(f for f in self.folders.values() if f.unit == unit)
        table = DataExtension(self.guid(), key, name or key, home, tuple(columns), self.clock.now())
        self.tables.append(table)
        return table

    @settled
    def data_extension(self, which: str) -> DataExtension:
        """The data extension with this key, ID or name, in any business unit."""
        for attribute in ("key", "id", "name"):
            for table in self.tables:
                if getattr(table, attribute) == which:
                    return table
        raise KeyError(which)

    @settled
    def expire_jobs(self) -> None:
        """Let the time run out on every bulk job that is still being staged."""
        for job in self.unfinished:
            job.expire_if_due(float("inf"))
        self.unfinished = [job for job in self.unfinished if not job.finished]

    # Rows

    @settled
    def row_count(self, which: str) -> int:
        return len(self.data_extension(which).packed)

    @settled
    def rows(self, which: str) -> list[Values]:
        """Every row, oldest first, with values as they read back and None where one is empty."""
        table = self.data_extension(which)
        return [_values(table, position) for position in range(len(table.packed))]

    @settled
    def row(self, which: str, *key: str) -> Values | None:
        table = self.data_extension(which)
        position = table.position_of(key, self)
        return None if position is None else _values(table, position)

    @settled
    def put_rows(self, which: str, rows: Iterable[Mapping[str, object]]) -> None:
        """Add or edit rows at once. A field that is left out keeps its value."""
        table = self.data_extension(which)
        batch = prepare(table.columns, [dict(row) for row in rows], self)
        Write(table, Mode.UPSERT, self, self.clock.now()).add(batch)
        if batch.problems:
            raise ValueError(next(iter(batch.problems.values())).message)

    @settled
    def delete_row(self, which: str, *key: str) -> None:
        table = self.data_extension(which)
        if (position := table.position_of(key, self)) is None:
            raise KeyError(key)
        table.delete(position)

    @settled
    def clear_rows(self, which: str) -> None:
        self.data_extension(which).clear()


def _values(table: DataExtension, position: int) -> Values:
    return {column.name: value for column, value in zip(table.columns, table.row(position), strict=True)}

"""One data extension as the target of an upload: what it holds, and which route each row takes."""

import math
import uuid
from collections.abc import Mapping, Sequence
from typing import Any, override

import numpy as np
import pyarrow as pa

from rowlift_core.columns import blank_table, repeated, take_rows
from rowlift_core.errors import RowliftError
from rowlift_core.mapping.recipe import Mode, Recipe, Target
from rowlift_core.services.batches import Batch, Done, Next, Round, Rows, Work
from rowlift_core.services.connector import Cost, Destination, Found, Sample
from rowlift_core.services.marketing_cloud.api import MarketingCloudApi
from rowlift_core.services.marketing_cloud.async_route import ASYNC, plan_async
from rowlift_core.services.marketing_cloud.bulk_route import NO_BULK, SHAPE, BulkRoute
from rowlift_core.services.marketing_cloud.create_route import (
    CREATE,
    CREATED,
    Blueprint,
    CreateRoute,
)
from rowlift_core.services.marketing_cloud.extension import Extension, field_from
from rowlift_core.services.marketing_cloud.finder import Finder, Held, in_our_form
from rowlift_core.services.marketing_cloud.ingest_route import INGEST, OVERWRITTEN, IngestRoute, plan_ingest
from rowlift_core.services.marketing_cloud.keyed_route import KeyedRoute
from rowlift_core.services.marketing_cloud.keyless_route import KeylessRoute
from rowlift_core.services.marketing_cloud.proof_route import CHOICE, PROOF, ChoiceRoute, ProofRoute, plan_proof
from rowlift_core.services.marketing_cloud.rowset import Rowset
from rowlift_core.services.marketing_cloud.sending import Route, Sending

# Guesses, for estimates only.
_SECONDS_PER_PAGE = 0.03
_SECONDS_PER_JOB = 2
_ROWS_PER_SECOND = 40_000


class DataExtensionDestination(Destination):
    api: MarketingCloudApi
    most_async_rows = 100_000  # larger uploads go through Bulk Data Ingest
    batches_at_once = 1  # parallel writes to one data extension can deadlock

    def __init__(
        self,
        api: MarketingCloudApi,
        extension: Extension,
        descriptions: Sequence[Mapping[str, Any]],
        mode: Mode,
        blueprint: Blueprint | None = None,
    ) -> None:
        self.api = api
        self.title = f'the data extension "{extension.name}"'
        self.fields = tuple(
            field_from(one, adds_rows=mode != "update-only")
            for one in descriptions
            if one.get("isPrimaryKey") or not (one.get("isReadOnly") or one["name"] == "_CustomObjectKey")
        )
        self.can_look_up = any(one.key for one in self.fields)
        self._extension = extension
        self._mode = mode
        self._blueprint = blueprint
        self._rowset = Rowset(api, extension)
        self._run = uuid.uuid4().hex
        self.forget_reads()
        if blueprint:
            self.pinned = Target(
                data_extension=extension.name, mode=mode, new_fields=blueprint.fields, folder=blueprint.folder.id
            )
        else:
            self.pinned = Target(data_extension=extension.id, mode=mode)
        self._apply_mode()

    def _apply_mode(self) -> None:
        name = self._extension.name
        if not self.can_look_up and self._mode == "update-only":
            raise RowliftError(f'"{name}" has no primary key, so its rows cannot be updated. Choose another mode.')
        self.irreversible = ("Undo cannot reverse emails, journeys or automations that have used these rows.",)
        if self._mode == "overwrite":
            self.must_look_up = True
            self.rows_replaced = self._finder.total()
            self.notices = (
                f'Every row in "{name}" will be replaced by the rows of this file. Fields that the file does not fill '
                "will be empty, or take their default.",
            )
        elif not self.can_look_up:
            self.notices = (f'"{name}" has no primary key, so every row is added, even one that it already holds.',)
        elif self._mode != "add-and-update":
            self.only = "create" if self._mode == "add-only" else "update"

    @override
    def lookup_cost(self, values: pa.Table) -> Cost:
        if not self.can_look_up:
            return Cost(0, 0)
        calls = self._finder.calls(values)
        return Cost(calls, max(self.api.limiter.seconds_for(calls), calls * _SECONDS_PER_PAGE))

    @override
    def look_up(self, values: pa.Table, decisions: Mapping[int, str], recipe: Recipe) -> Found:
        # A primary key names one row, so there is never anything to decide.
        if not self.can_look_up or not self._finder.total():
            return Found(repeated(None, len(values)), blank_table(values.column_names, len(values)))
        return _found(self._finder.find(values))

    @override
    def sample(self, values: pa.Table, calls: int, recipe: Recipe) -> Sample:
        finder = self._finder
        pages = finder.spread_of_pages(calls - 1)
        positions = np.flatnonzero(finder.among(values, pages).present)
        found = _found(finder.among(take_rows(values, positions), pages))
        return Sample(positions, found, finder.total() / max(sum(map(len, pages)), 1))

    @override
    def copy_everything(self) -> pa.Table:
        rows = self._rowset.all(self.fields)
        return pa.table({one.name: in_our_form(rows[one.name], one) for one in self.fields})

    @override
    def forget_reads(self) -> None:
        self._finder = Finder(self.api, self._rowset, self.fields, 0 if self._blueprint else None)

    @override
    def creates(self, rows: Rows, recipe: Recipe) -> list[str]:
        if not self._blueprint or not len(rows):
            return []
        return [f'the data extension "{self._extension.name}" in the folder "{self._blueprint.folder.name}"']

    @override
    def upload_cost(self, rows: Rows) -> Cost:
        if not len(rows):
            return Cost(0, 0)
        sending = self._sending(rows, None)
        requests = math.ceil(len(rows) / sending.rows_per_request())
        if self._uses_bulk(sending, len(rows)):
            jobs, calls = 2, requests + 25
        else:
            jobs = requests if sending.has_key else 2 * requests
            calls = 6 * jobs
        seconds = self.api.limiter.seconds_for(calls, 1) + jobs * _SECONDS_PER_JOB + len(rows) / _ROWS_PER_SECOND
        return Cost(calls, seconds)

    @override
    def plan(self, so_far: Round, recipe: Recipe) -> list[Batch]:
        sending, notes, positions = self._sending(so_far.rows, recipe), so_far.notes, so_far.pending
        if sending.mode == "overwrite":
            if OVERWRITTEN in notes:
                return []
            positions = np.union1d(positions, so_far.uploaded)  # the proving row goes again, with all the rest
        if not len(positions):
            return []
        if self._blueprint and CREATED not in notes:
            return [Batch({"route": CREATE})]
        if NO_BULK in notes or not self._uses_bulk(sending, len(positions) + (SHAPE in notes)):
            return plan_async(sending, positions, notes)
        return [plan_ingest(notes[SHAPE], positions) if SHAPE in notes else plan_proof(so_far, sending, positions)]

    @override
    def step(self, work: Work, recipe: Recipe) -> Next | Done:
        step = self._route(work, recipe).step(work)
        if CREATED in step.notes:
            self._blueprint = None
        return step

    @override
    def recover(self, work: Work, recipe: Recipe) -> Next | Done:
        return self._route(work, recipe).recover(work)

    @override
    def abandon(self, work: Work) -> Next | None:
        route = self._route(work, None)
        return route.abandon(work) if isinstance(route, BulkRoute) else None

    def _uses_bulk(self, sending: Sending, rows: int) -> bool:
        if sending.mode == "overwrite":
            return True
        # Only bulk can promise not to add a row. Without a primary key it can do nothing but overwrite.
        needs_it = sending.mode == "update-only" and not sending.rows.undoing
        return sending.has_key and (needs_it or rows > self.most_async_rows)

    def _sending(self, rows: Rows, recipe: Recipe | None) -> Sending:
        mode, only = self._mode, recipe.only if recipe else None
        if mode != "overwrite" and self.can_look_up:
            if rows.undoing or only == "update":
                mode = "update-only"
            elif only == "create":
                mode = "add-only"
        return Sending(self.api, self._extension, self._rowset, self.fields, rows, mode, self._finder, self._run)

    def _route(self, work: Work, recipe: Recipe | None) -> Route:
        sending = self._sending(work.all_rows, recipe)
        routes: dict[str, Route] = {
            CREATE: CreateRoute(self.api, self._extension, self._blueprint),
            ASYNC: KeyedRoute(sending) if sending.has_key else KeylessRoute(sending),
            CHOICE: ChoiceRoute(sending),
            PROOF: ProofRoute(sending),
            INGEST: IngestRoute(sending),
        }
        return routes[work.state["route"]]


def _found(held: Held) -> Found:
    stored = {one.name: held.stored(one) for one in held.fields}
    return Found(held.record_ids(), pa.table({name: stored[name] for name in held.values.column_names}))

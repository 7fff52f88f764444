"""One entity type in one campaign."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

import numpy as np
import pyarrow as pa

from rowlift_core.checking.problems import Problem
from rowlift_core.columns import Column
from rowlift_core.mapping.fields import Field
from rowlift_core.mapping.recipe import Recipe, Target
from rowlift_core.mapping.rules import Match
from rowlift_core.mapping.slots import ConnectionSlot, matches_of
from rowlift_core.mapping.values.stored import from_service
from rowlift_core.services.action_builder import screening
from rowlift_core.services.action_builder.catalogue import Catalogue, TagColumn
from rowlift_core.services.action_builder.groundwork import Groundwork
from rowlift_core.services.action_builder.lookup import Lookup
from rowlift_core.services.action_builder.newcomers import Newcomers
from rowlift_core.services.action_builder.pages import PAGE_SIZE
from rowlift_core.services.action_builder.reading_back import READ_BACK, plan_read_back, read_back
from rowlift_core.services.action_builder.writing import RecordWriter
from rowlift_core.services.api import Api
from rowlift_core.services.batches import Batch, Done, Next, Round, Rows, Work
from rowlift_core.services.connector import Cost, Destination, Found
from rowlift_core.words import loose


class CampaignDestination(Destination):
    must_look_up = True
    refuses_singly = True
    notices = ("Matching covers this campaign only. Someone who is only in another campaign is created again here.",)
    irreversible = (
        "Action Builder cannot remove IDs, emails, phones or addresses through its API, so those stay.",
        "Tags in universal sections can be removed only by hand, in Action Builder.",
    )

    def __init__(self, api: Api, catalogue: Catalogue) -> None:
        campaign, kind = catalogue.campaign, catalogue.kind
        self.api = api
        self.title = f'{kind.plural} in the campaign "{campaign.name}"'
        self.pinned = Target(campaign=campaign.id, entity_type=kind.singular)
        self.fields = catalogue.fields()
        self.batches_at_once = api.limits.at_once
        self._catalogue = catalogue
        self._groundwork = Groundwork(api, catalogue)
        self._list_lengths: dict[str, int] = {}  # outlives the reads, because it only steers the choice of route
        self._lookup = Lookup(api, catalogue, self._list_lengths)
        self._looking = threading.Lock()
        self._last_newcomers: Newcomers | None = None
        self._dropped_prefixes: set[str] = set()

    def field(self, name: str) -> Field:
        is_name = loose(name) == "name"
        return self._catalogue.unlisted_field(name) or super().field(
            self._catalogue.kind.name_field if is_name else name
        )

    def field_for(self, match: Match) -> Field:
        column = self._catalogue.meaning(match.field)
        if isinstance(column, TagColumn):
            return column.for_value(match.rule.value).describe()
        return self.field(match.field)

    def known_values(self, field: Field) -> Sequence[str]:
        slot = self._catalogue.meaning(field.name)
        if not isinstance(slot, ConnectionSlot) or slot.match != "name":
            return field.allowed
        kind, type_of = self._catalogue.type_named(slot.entity_type), self._catalogue.type_of
        with self._looking:
            return sorted({one.name for one in self._lookup.directory.everyone() if type_of(one) is kind})

    def missing(self, matched: Sequence[str]) -> list[Field]:
        name = self.field("name")
        return [] if name.name in matched or screening.id_columns(matched) else [name]

    def record_keys(self, values: pa.Table) -> list[Column]:
        return screening.record_keys(values, self._catalogue.kind)

    def screen(self, values: pa.Table) -> tuple[pa.Table, Sequence[Problem]]:
        return screening.screen(values, self._catalogue)

    def lookup_cost(self, values: pa.Table) -> Cost:
        with self._looking:
            calls = min(self._lookup.directory.calls_to_list(), len(values))
        return self._cost(calls + self._reading_calls(values))

    def look_up(self, values: pa.Table, decisions: Mapping[int, str], recipe: Recipe) -> Found:
        with self._looking:
            found = self._lookup.find(values, decisions, matches_of(recipe))
        stored = {name: from_service(found.stored[name], self.field(name)) for name in values.column_names}
        return replace(found, stored=pa.table(stored))

    def forget_reads(self) -> None:
        self._lookup = Lookup(self.api, self._catalogue, self._list_lengths)
        self.fields = self._catalogue.fields()
        self._dropped_prefixes.clear()

    def creates(self, rows: Rows, recipe: Recipe) -> list[str]:
        return [self._groundwork.describe(need) for need in self._groundwork.needs(rows)]

    def upload_cost(self, rows: Rows) -> Cost:
        if rows.undoing:
            writes = sum(len(column) - column.null_count for column in rows.changes.columns)
        else:
            writes = len(rows) + len(self._groundwork.needs(rows))
        return self._cost(writes + self._reading_calls(rows.changes))

    def plan(self, so_far: Round, recipe: Recipe) -> list[Batch]:
        if not len(so_far.pending):
            return plan_read_back(so_far, self._catalogue)
        needs = self._groundwork.needs(so_far.rows.take(so_far.pending))
        if batches := [Batch(asdict(need)) for need in needs if need.note not in so_far.notes]:
            return batches
        newcomers = self._newcomers(so_far.rows)
        repeats = newcomers.repeats(so_far)
        return [Batch({"repeats": one in repeats}, np.array([one])) for one in newcomers.ready(so_far.pending)]

    def step(self, work: Work, recipe: Recipe) -> Next | Done:
        if READ_BACK in work.state:
            return read_back(self.api, self._catalogue, self._newcomers(work.all_rows), self._list_lengths, work)
        return self._writer(work).step() if len(work.positions) else self._groundwork.step(work)

    def recover(self, work: Work, recipe: Recipe) -> Next | Done:
        if READ_BACK in work.state:
            return Next(work.state)
        retries = recipe.advanced.retries
        return self._writer(work).recover(retries) if len(work.positions) else self._groundwork.recover(work, retries)

    def _writer(self, work: Work) -> RecordWriter:
        return RecordWriter(self.api, self._catalogue, self._newcomers(work.all_rows), self._dropped_prefixes, work)

    def _newcomers(self, rows: Rows) -> Newcomers:
        newcomers = self._last_newcomers
        if newcomers is None or newcomers.rows is not rows:
            newcomers = self._last_newcomers = Newcomers(rows, self._catalogue.kind)
        return newcomers

    def _reading_calls(self, values: pa.Table) -> int:
        """About what it takes to read the tags and connections of these rows."""
        by_list = 0
        for name in filter(self._catalogue.meaning, values.column_names):
            filled = values[name].drop_null()
            by_list += len(filled.unique()) + len(filled) // PAGE_SIZE
        return min(by_list, len(values))

    def _cost(self, calls: int) -> Cost:
        return Cost(calls, self.api.limiter.seconds_for(calls))

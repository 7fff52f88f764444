"""People or custom objects in one account, with the list or program that they join."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from rowlift_core.checking.problems import Problem, Trouble
from rowlift_core.columns import take_rows
from rowlift_core.mapping.fields import Kind
from rowlift_core.mapping.recipe import Recipe, Target
from rowlift_core.mapping.rules import Match, Rule
from rowlift_core.services.batches import Batch, Done, Next, Round, Rows, State, Work
from rowlift_core.services.connector import Cost, Destination, Found, Sample
from rowlift_core.services.marketo import planning
from rowlift_core.services.marketo.api import PER_CALL
from rowlift_core.services.marketo.confirming import confirm
from rowlift_core.services.marketo.direct import DirectStep, after_loss
from rowlift_core.services.marketo.files import FILE_BYTES
from rowlift_core.services.marketo.finding import Finder
from rowlift_core.services.marketo.groups import Group, Program, StaticList
from rowlift_core.services.marketo.importing import SMALLER_FILES, Import
from rowlift_core.services.marketo.lookup import look_up
from rowlift_core.services.marketo.outgoing import Outgoing, reads_null
from rowlift_core.services.marketo.outwaiting import outwait
from rowlift_core.services.marketo.stages import Confirm, Direct, MakeList, Outwait, Upload, Watch, stage_of
from rowlift_core.services.marketo.stores import Store

_CAMPAIGNS = (
    "An import can set off smart campaigns, which may send email or sync people to your CRM. Check your active "
    "triggers, and consider sending a few rows first."
)
_GUESSED_PACE = 2000  # rows a second in one lane, for the estimate alone
_QUEUE_SECONDS = 3


class MarketoDestination(Destination):
    def __init__(
        self, title: str, pinned: Target, store: Store, group: Group | None = None, notices: Sequence[str] = ()
    ) -> None:
        self.api = store.api
        self.title = title
        self.pinned = pinned
        self.fields = (*store.fields.values(), *([group.field] if group else []))
        self.notices = (_CAMPAIGNS, *notices)
        self.irreversible = ("Undo cannot reverse emails already sent, or anything else that smart campaigns did.",)
        self.can_look_up = store.answers_queries
        self.only = "update" if store.keys[0].name == store.id_field.name else None
        # A file waits behind each lane, and six of the queue's ten places are left to other integrations.
        self.batches_at_once = 2 * planning.LANES
        if isinstance(group, StaticList):
            self.fixed = (Match(group.field.name, Rule(value="true")),)
            self.batches_at_once = 1
        if isinstance(group, Program):
            self.must_look_up = True  # to know who is further on
            self.irreversible += ("Undo cannot reverse program progress: people stay, at their new status.",)
        self._store = store
        self._group = group
        self._finder = Finder(store)

    def screen(self, values: pa.Table) -> tuple[pa.Table, Sequence[Problem]]:
        if self._store.answers_queries:
            return values, ()
        return values, [
            Problem(
                cause=Trouble.OTHER,
                title='Text that reads "null"',
                message=f'An import would read "null" in {field.label} as an order to empty it. Reword the value.',
                rows=rows,
                field=field.name,
            )
            for field in self.fields
            if field.kind is Kind.TEXT
            and field.name in values.column_names
            and len(rows := np.flatnonzero(reads_null(values[field.name])))
        ]

    def lookup_cost(self, values: pa.Table) -> Cost:
        calls = self._finder.calls(values)
        if self._group:
            calls = self._group.calls_with(calls)
        return Cost(calls, self.api.limiter.seconds_for(calls))

    def look_up(self, values: pa.Table, decisions: Mapping[int, str], recipe: Recipe) -> Found:
        return look_up(self._finder, self._group, values, decisions)

    def sample(self, values: pa.Table, calls: int, recipe: Recipe) -> Sample:
        # Half is kept in hand, as a lookup may run to a second page.
        size = min(len(values), max(calls // 2, 1) * PER_CALL)
        positions = np.sort(np.random.default_rng(0).choice(len(values), size, replace=False))
        return Sample(
            positions, look_up(self._finder, None, take_rows(values, positions), {}), len(values) / max(size, 1)
        )

    def forget_reads(self) -> None:
        self._finder.forget()
        if self._group:
            self._group.forget()

    def creates(self, rows: Rows, recipe: Recipe) -> list[str]:
        new = self._missing_list({})
        return [f'{new.title}, in the folder "{new.folder.name}"'] if new and new.folder and len(rows) else []

    def upload_cost(self, rows: Rows) -> Cost:
        outgoing = self._outgoing(rows)
        calls, imported = planning.count_calls(outgoing)
        importing = imported and _QUEUE_SECONDS + imported / _GUESSED_PACE / planning.lanes_for(outgoing)
        return Cost(calls, max(importing, self.api.limiter.seconds_for(calls, self.batches_at_once)))

    def plan(self, so_far: Round, recipe: Recipe) -> list[Batch]:
        rows, pending = so_far.rows, so_far.pending
        if not len(pending):
            return []
        if self._missing_list(so_far.notes) and not rows.undoing:
            return [Batch(MakeList().state)]
        outgoing = self._outgoing(rows if len(pending) == len(rows) else rows.take(pending))
        return planning.plan(outgoing, pending, so_far.notes.get(SMALLER_FILES, FILE_BYTES))

    def step(self, work: Work, recipe: Recipe) -> Next | Done:
        match stage_of(work.state):
            case Upload() as stage:
                return self._import(work, recipe).upload(stage)
            case Watch() as stage:
                return self._import(work, recipe).watch(stage)
            case Outwait() as stage:
                return outwait(self._import(work, recipe), stage)
            case Direct() as stage:
                return DirectStep(work, stage, self._store, self._group).run()
            case Confirm() as stage:
                return confirm(work, stage, self._store)
        new = self._missing_list(work.notes)
        return new.create() if new else Done()

    def recover(self, work: Work, recipe: Recipe) -> Next | Done:
        match stage_of(work.state):
            case Upload() as stage:
                return Next(Outwait(stage.earlier).state, sent=True)
            case Direct() as stage:
                return after_loss(work, stage, self.api.clock.now().timestamp())
        # Making a list looks for it first, and an import that is being waited out writes nothing of the user's.
        return Next(work.state, sent=bool(len(work.positions)))

    def _missing_list(self, notes: State) -> StaticList | None:
        return self._group if isinstance(self._group, StaticList) and self._group.id(notes) is None else None

    def _outgoing(self, rows: Rows) -> Outgoing:
        return Outgoing(rows, self._store, self._group)

    def _import(self, work: Work, recipe: Recipe) -> Import:
        return Import(work, self._outgoing(work.rows), recipe.advanced.format)

"""Resolves each row to one record, to none, or to a question for the user."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rowlift_core.checking.problems import Trouble
from rowlift_core.services.action_builder.catalogue import Catalogue
from rowlift_core.services.action_builder.directory import Directory
from rowlift_core.services.action_builder.findings import Finding
from rowlift_core.services.action_builder.identity import Clue, Identity, folded, id_clue, twins
from rowlift_core.services.action_builder.person_fields import id_label
from rowlift_core.services.action_builder.records import OWN_ID, Entity
from rowlift_core.services.connector import NEW_RECORD
from rowlift_core.words import listed

_TRIAL_ROWS = 12
_DECIDE = "Choose the right record in Review, or give the row that record's Action Builder ID."

_SEVERAL = Finding(Trouble.AMBIGUOUS, "Fits more than one record", _DECIDE)
_OTHER_ID = Finding(
    Trouble.AMBIGUOUS,
    "The record has a different ID",
    "Correct the row's ID, or say in Review whether this is the same record or a new one.",
)
_NAMESAKE = Finding(
    Trouble.AMBIGUOUS,
    "Same name as an existing person",
    "The row has no ID, email or phone to tell whether it is the same person. Add one, or decide in Review.",
)
_ID_TAKEN = Finding(
    Trouble.AMBIGUOUS,
    "The ID belongs to another record",
    "Check the row's ID and the entity type, or decide in Review.",
)
_TWIN = Finding(
    Trouble.AMBIGUOUS,
    "May repeat another row",
    "Give both rows the same ID if they are one, or say in Review that this is a new record.",
)
_SHARED = Finding(Trouble.AMBIGUOUS, "Rows with different IDs fit one record", "Decide in Review which row it is.")
_GONE = Finding(
    Trouble.NO_RECORD,
    "No such record",
    "Correct the ID, or add the record to the campaign in Action Builder.",
    OWN_ID,
)


@dataclass(frozen=True)
class Verdict:
    """With neither a record nor a finding, the row is a new record."""

    record: Entity | None = None
    finding: Finding | None = None
    detail: str = ""
    candidates: Sequence[Entity] = ()
    twin: Identity | None = None  # another new row, whose record this one would match

    @property
    def is_new(self) -> bool:
        return self.record is None and self.finding is None


class Matcher:
    def __init__(self, catalogue: Catalogue, directory: Directory) -> None:
        self._catalogue = catalogue
        self._directory = directory
        self._kind = catalogue.kind

    def match(self, rows: Sequence[Identity], decisions: Mapping[int, str], also: Sequence[Clue]) -> list[Verdict]:
        """`also` are clues that will be needed for connections, and so count in the choice of route."""
        cases = [(row, decisions.get(position)) for position, row in enumerate(rows)]
        self._read(cases, also)
        verdicts = [self._judge(*case) for case in cases]
        undecided = [position for position in range(len(rows)) if position not in decisions]
        self._pair_twins(rows, verdicts, undecided)
        self._question_shared(rows, verdicts, undecided)
        return verdicts

    def _read(self, cases: Sequence[tuple[Identity, str | None]], also: Sequence[Clue]) -> None:
        directory = self._directory
        certain = directory.unanswered([*self._next_clues(cases), *also])
        directory.list_if_cheaper(certain, len(certain))
        # A row whose ID is new takes further searches. A few rows show how often that happens.
        if len(cases) > 2 * _TRIAL_ROWS and not directory.is_complete:
            trial = cases[:: len(cases) // _TRIAL_ROWS]
            calls_each = self._settle(trial) / len(trial)
            directory.list_if_cheaper(certain, calls_each * (len(cases) - len(trial)) + len(also))
        self._settle(cases)
        directory.answer(also)

    def _settle(self, cases: Sequence[tuple[Identity, str | None]]) -> int:
        asked = 0
        while clues := self._next_clues(cases):
            self._directory.answer(clues)
            asked += len(clues)
        return asked

    def _next_clues(self, cases: Sequence[tuple[Identity, str | None]]) -> list[Clue]:
        if self._directory.is_complete:
            return []
        return self._directory.unanswered(clue for case in cases for clue in self._clues(*case))

    def _clues(self, row: Identity, decision: str | None) -> Sequence[Clue]:
        """What must be asked next to judge a row."""
        directory = self._directory
        if decision and decision != NEW_RECORD:
            return [id_clue(OWN_ID, decision)]
        if row.own_id and not decision:
            own = id_clue(OWN_ID, row.own_id)
            found = directory.holding([own])
            held = directory.identity(found[0]).marks if found else None
            return [own] if held is None else [clue for clue in row.id_clues if folded(clue) not in held]
        if directory.unanswered(row.id_clues):
            return row.id_clues
        if self._of_this_type(directory.holding(row.id_clues)):
            return ()
        return row.contacts if self._kind.is_person and (row.ids or row.contacts) else row.name.clues

    def _judge(self, row: Identity, decision: str | None) -> Verdict:
        if decision == NEW_RECORD:
            return Verdict()
        if own_id := decision or row.own_id:
            verdict = self._by_own_id(own_id)
            return verdict if decision or not verdict.record else self._confirm(row, verdict.record)
        holders = self._directory.holding(row.id_clues)
        if found := self._of_this_type(holders):
            return self._one_of(row, [one for one in found if not set(row.ids).isdisjoint(one.ids)] or found, "ID")
        found = self._by_description(row)
        if holders and not found:
            return Verdict(None, _ID_TAKEN, f"{self._describe(holders[0])} has this ID.")
        if found and self._kind.is_person and not row.contacts:
            return Verdict(None, _NAMESAKE, f'The campaign already has a "{found[0].name}".', found)
        return self._one_of(row, found, "name and email or phone" if self._kind.is_person else "name")

    def _by_own_id(self, own_id: str) -> Verdict:
        found = self._directory.holding([id_clue(OWN_ID, own_id)])
        if not found:
            return Verdict(None, _GONE, f"No record in this campaign has the Action Builder ID {own_id}.")
        if not self._of_this_type(found):
            finding = Finding(Trouble.OTHER, "A record of another type", "Correct the ID or the entity type.", OWN_ID)
            return Verdict(None, finding, f"{self._describe(found[0])} has this ID, and is no {self._kind.singular}.")
        return Verdict(found[0])

    def _by_description(self, row: Identity) -> list[Entity]:
        directory = self._directory
        reachable = self._of_this_type(directory.holding(row.contacts))
        if self._kind.is_person and (row.ids or row.contacts):
            return [one for one in reachable if row.name.agrees(directory.identity(one).name)]
        namesakes = self._of_this_type(directory.holding(row.name.clues))
        namesakes = [one for one in namesakes if row.name.agrees(directory.identity(one).name)]
        return [one for one in namesakes if one in reachable] or namesakes

    def _one_of(self, row: Identity, found: Sequence[Entity], by: str) -> Verdict:
        if len(found) > 1:
            return Verdict(None, _SEVERAL, f"{len(found):,} records have this {by}.", found)
        return self._confirm(row, found[0]) if found else Verdict()

    def _confirm(self, row: Identity, record: Entity) -> Verdict:
        if conflicts := row.conflicts(record.ids):
            held = listed(f"{id_label(prefix)} {value}" for prefix, value in conflicts)
            return Verdict(None, _OTHER_ID, f'The row fits "{record.name}", which has {held}.', [record])
        identity = self._directory.identity(record)
        if set(row.ids) <= set(record.ids):
            return Verdict(record)
        new_ids = [clue for clue in row.id_clues if folded(clue) not in identity.marks]
        if others := self._of_this_type(self._directory.holding(new_ids)):
            detail = f'The row fits "{record.name}", but "{others[0].name}" has its ID.'
            return Verdict(None, _SEVERAL, detail, [record, *others])
        only_loosely = len(new_ids) < len(row.ids) and not row.own_id and set(row.ids).isdisjoint(record.ids)
        if only_loosely and row.name.given and not row.name.agrees(identity.name):
            return Verdict(None, _ID_TAKEN, f'"{record.name}" has this ID in other capitals.', [record])
        return Verdict(record)

    def _pair_twins(self, rows: Sequence[Identity], verdicts: list[Verdict], undecided: Sequence[int]) -> None:
        """Checking leaves such rows apart where only one has an ID, or they give a phone in different columns."""
        new = sorted(((at, rows[at]) for at in undecided if verdicts[at].is_new), key=lambda one: -len(one[1].ids))
        same = "name and email or phone" if self._kind.is_person else "name"
        for position, (first, *others) in twins(new, is_person=self._kind.is_person).items():
            if others:
                verdicts[position] = Verdict(None, _TWIN, f"Several other new rows have the same {same}.")
            elif rows[position].ids:
                verdicts[position] = Verdict(None, _TWIN, f"A new row with another kind of ID has the same {same}.")
            else:
                verdicts[position] = Verdict(twin=rows[first])

    def _question_shared(self, rows: Sequence[Identity], verdicts: list[Verdict], undecided: Sequence[int]) -> None:
        """Rows that fit one record are merged, which must not happen to two people with an ID each."""
        sharing: defaultdict[str, list[int]] = defaultdict(list)
        for position in undecided:
            if record := verdicts[position].record:
                sharing[record.id].append(position)
        for positions in sharing.values():
            ids = {(prefix, value.casefold()) for position in positions for prefix, value in rows[position].ids}
            if len(ids) > len(dict(ids)) and (record := verdicts[positions[0]].record):
                for position in positions:
                    if not set(rows[position].ids) <= set(record.ids):
                        detail = f'Another row also fits "{record.name}".'
                        verdicts[position] = Verdict(None, _SHARED, detail, [record])

    def _of_this_type(self, records: Sequence[Entity]) -> list[Entity]:
        return [one for one in records if self._catalogue.type_of(one) is self._kind]

    def _describe(self, record: Entity) -> str:
        kind = self._catalogue.type_of(record)
        return f'The {kind.singular if kind else "record"} "{record.name}"'

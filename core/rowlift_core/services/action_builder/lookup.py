"""Finds what the campaign holds for each row, in the row's own columns."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pyarrow as pa

from rowlift_core.checking.problems import Trouble
from rowlift_core.columns import text_column
from rowlift_core.mapping.fields import ITEM_SEPARATOR
from rowlift_core.mapping.rules import Match
from rowlift_core.services.action_builder.addresses import ADDRESS_FIELDS, Address, stored_address
from rowlift_core.services.action_builder.catalogue import Catalogue, TagColumn
from rowlift_core.services.action_builder.directory import Directory
from rowlift_core.services.action_builder.ends import EndFinder, Located, stand_ins
from rowlift_core.services.action_builder.findings import Finding, Findings
from rowlift_core.services.action_builder.holdings import Holdings, TagNeed
from rowlift_core.services.action_builder.identity import Identity, Row, contact_clue, folded, id_clue
from rowlift_core.services.action_builder.matching import Matcher, Verdict
from rowlift_core.services.action_builder.memo import End, Held, Memo
from rowlift_core.services.action_builder.person_fields import (
    EMAIL_FIELDS,
    NAME_FIELDS,
    PHONE_FIELDS,
    id_label,
    items_of,
    prefix_of,
)
from rowlift_core.services.action_builder.records import OWN_ID, Entity
from rowlift_core.services.api import Api
from rowlift_core.services.connector import Choice, Found
from rowlift_core.words import loose

_MOST_CANDIDATES = 25


@dataclass
class _Case:
    """One row, and what has been learnt about it so far."""

    position: int
    row: Row
    identity: Identity
    verdict: Verdict
    ends: list[End] = field(default_factory=list)
    held: list[Held] = field(default_factory=list)
    stored: dict[str, str | None] = field(default_factory=dict)


class Lookup:
    """Remembers what it has read, so that looking again after an edit costs few calls or none."""

    def __init__(self, api: Api, catalogue: Catalogue, lengths: dict[str, int]) -> None:
        self._catalogue = catalogue
        self._holdings = Holdings(api, catalogue.campaign, lengths)
        self._arriving: set[str] = set()
        self.directory = Directory(api, catalogue)

    def find(self, values: pa.Table, decisions: Mapping[int, str], matches: Sequence[Match]) -> Found:
        catalogue, names, findings = self._catalogue, values.column_names, Findings()
        rows: list[Row] = values.to_pylist()
        identities = [Identity.of_row(row, is_person=catalogue.kind.is_person) for row in rows]
        finders = {
            name: EndFinder(catalogue, self.directory, name, slot, (one for row in rows for one in items_of(row[name])))
            for name, slot in catalogue.connection_columns(names).items()
        }
        end_clues = [clue for finder in finders.values() for clue in finder.clues.values()]
        verdicts = Matcher(catalogue, self.directory).match(identities, decisions, end_clues)
        cases = [_Case(at, *facts) for at, facts in enumerate(zip(rows, identities, verdicts, strict=True))]

        if finders:
            self._note_arrivals(cases)
        for name, finder in finders.items():
            may_create = any(match.rule.create for match in matches if match.field == name)
            self._find_ends(cases, name, finder.locate(self._arriving, may_create=may_create), findings)
        self._read_connections(cases)
        self._read_tags(cases, catalogue.tag_columns(names), findings)

        kept = [one.field for one in matches if one.field in ADDRESS_FIELDS and one.rule.write == "fill-blanks"]
        for case in cases:
            if case.verdict.finding:
                findings.add(case.verdict.finding, case.position, case.verdict.detail)
            elif case.verdict.record:
                case.stored |= _stored_details(case, case.verdict.record, findings)
                case.stored |= stored_address(case.row, case.verdict.record.addresses, kept)
        return Found(
            record_ids=text_column([one.record.id if one.record else None for one in verdicts]),
            stored=pa.table({name: text_column([case.stored.get(name) or None for case in cases]) for name in names}),
            problems=findings.problems(),
            candidates={
                position: tuple(map(_choice, verdict.candidates[:_MOST_CANDIDATES]))
                for position, verdict in enumerate(verdicts)
                if verdict.finding and verdict.finding.cause is Trouble.AMBIGUOUS
            },
            memos=text_column([self._memo(case, is_decided=case.position in decisions).dumps() for case in cases]),
            new_keys=text_column([None if case.position in decisions else _new_key(case) for case in cases]),
        )

    def _note_arrivals(self, cases: Sequence[_Case]) -> None:
        rows = Counter(
            one for case in cases if case.verdict.is_new and not case.verdict.twin for one in stand_ins(case.identity)
        )
        self._arriving |= {one for one, count in rows.items() if count == 1}

    def _find_ends(self, cases: Sequence[_Case], name: str, located: Mapping[str, Located], findings: Findings) -> None:
        for case in cases:
            record = case.verdict.record
            for item in items_of(case.row[name]):
                end = located[item]
                if end.finding:
                    findings.add(end.finding, case.position, end.detail, item)
                if end.record_id in ([record.id] if record else stand_ins(case.identity)):
                    advice = "A record cannot be connected to itself, so that connection is left out."
                    finding = Finding(Trouble.NOT_APPLIED, "Connected to itself", advice, name, rejects=False)
                    findings.add(finding, case.position, f'"{item}" is the row\'s own record.', item)
                    if record:
                        _add_item(case.stored, name, item)
                elif end.record_id:
                    case.ends.append(End(name, item, end.record_id))

    def _read_connections(self, cases: Sequence[_Case]) -> None:
        known = [(case, case.verdict.record.id) for case in cases if case.verdict.record and case.ends]
        self._holdings.read_connections((one, end.record_id) for case, one in known for end in case.ends if end.exists)
        for case, record_id in known:
            for index, end in enumerate(case.ends):
                if connection := self._holdings.connection(record_id, end.record_id):
                    case.ends[index] = replace(end, connection_id=connection.id, inactive=connection.inactive)
                    if not connection.inactive:
                        _add_item(case.stored, end.field, end.item)

    def _read_tags(self, cases: Sequence[_Case], columns: Mapping[str, TagColumn], findings: Findings) -> None:
        asked = [
            (case, name, column, list(self._owners(case, column)))
            for name, column in columns.items()
            for case in cases
            if case.verdict.record and case.row[name] is not None
        ]
        self._holdings.read_taggings(
            [
                TagNeed(owner, column, items_of(case.row[name]), or_else=column.displaces)
                for case, name, column, owners in asked
                for owner, _ in owners
            ]
        )
        for case, name, column, owners in asked:
            by_owner = []
            for owner, end in owners:
                taggings = self._holdings.taggings(owner, column)
                by_owner.append([value for value, _ in taggings])
                for value, tagging in taggings:
                    response = column.response(value)
                    tag_id = tagging.tag_id or (response.id if response else "")
                    case.held.append(Held(name, end, value, tag_id, tagging.id))
                for rival in self._holdings.rivals(owner, column) if case.row[name] else ():
                    advice = "The field holds one label at a time, so that goes, and undo cannot put it back."
                    finding = Finding(Trouble.OTHER, "Replaces another label", advice, name, rejects=False)
                    findings.add(finding, case.position, f'{column.field.title} holds {rival.name} "{rival.value}".')
            case.stored[name] = _stored_tags(column, items_of(case.row[name]), by_owner)

    def _owners(self, case: _Case, column: TagColumn) -> Iterator[tuple[str, str]]:
        """What may hold the column's tags: the record, or its connections, each with its other end."""
        if column.connection:
            for end in case.ends:
                if end.connection_id and self._catalogue.meaning(end.field) == column.connection:
                    yield end.connection_id, end.record_id
        elif case.verdict.record:
            yield case.verdict.record.id, ""

    def _memo(self, case: _Case, *, is_decided: bool) -> Memo:
        memo = Memo(tuple(case.ends), tuple(case.held))
        if case.verdict.finding:
            return Memo()
        if record := case.verdict.record:
            address = Address.of_row(case.row)
            is_another = address.region and not address.is_among(record.addresses)
            return replace(memo, address=address, addresses=record.addresses) if is_another else memo
        holding, row = self.directory.holding, case.identity
        # A namesake with other IDs or contact details is told apart by those.
        namesakes = [one for one in holding(row.name.clues) if self.directory.identity(one).marks <= row.marks]
        return replace(
            memo,
            is_new=True,
            is_decided=is_decided,
            lookalikes=tuple(one.id for one in (*holding(row.id_clues), *namesakes)),
            taken=tuple(prefix for prefix, value in row.ids if holding([id_clue(prefix, value)])),
        )


def _new_key(case: _Case) -> str | None:
    """The same whether or not the row's twin is looked up beside it. A name alone shows nobody to be the same."""
    identity = case.verdict.twin or case.identity
    return repr(identity) if case.verdict.is_new and identity.marks else None


def _stored_details(case: _Case, record: Entity, findings: Findings) -> dict[str, str | None]:
    row = case.row
    stored: dict[str, str | None] = {**record.details, OWN_ID: row.get(OWN_ID) or record.id}
    stored["name"] = record.details.get("name") or record.name
    for name, value in row.items():
        if name in NAME_FIELDS:
            if value and loose(value) == loose(stored.get(name) or ""):
                stored[name] = value
        elif name in EMAIL_FIELDS or name in PHONE_FIELDS:
            stored[name] = _stored_contacts(name, items_of(value), record)
        elif prefix := prefix_of(name):
            held = [one for held_prefix, one in record.ids if held_prefix == prefix]
            stored[name] = (value or held[0]) if held else None
            if value and held and value.casefold() not in map(str.casefold, held):
                advice = "Action Builder cannot remove an ID, so the row's is left out. Correct one of the two."
                finding = Finding(Trouble.NOT_APPLIED, "The record keeps its ID", advice, name, rejects=False)
                findings.add(finding, case.position, f"The record has {id_label(prefix)} {held[0]}.", value)
    return stored


def _stored_contacts(name: str, items: Sequence[str], record: Entity) -> str:
    """Those of the field's own type, and those of any type that the row repeats, as the row spells them."""
    spelling = {folded(contact_clue(name, item)): item for item in items}
    held = (
        spelling.get(folded(contact_clue(one.field, one.value)), one.value if one.field == name else None)
        for one in record.contacts
    )
    return ITEM_SEPARATOR.join(dict.fromkeys(filter(None, held)))


def _stored_tags(column: TagColumn, items: Sequence[str], by_owner: Sequence[Sequence[str]]) -> str | None:
    """Where a cell names several connections, a value counts as held only if all of them hold it."""
    if not by_owner:
        return None
    spelling = {column.folded(item): item for item in items}
    spelt = [[spelling.get(column.folded(value), value) for value in values] for values in by_owner]
    if column.holds_several:
        return ITEM_SEPARATOR.join(dict.fromkeys(one for one in spelt[0] if all(one in other for other in spelt[1:])))
    differing = next((values for values in spelt if not items or items[0] not in values), None)
    return items[0] if differing is None else next(reversed(differing), None)


def _add_item(stored: dict[str, str | None], name: str, item: str) -> None:
    stored[name] = ITEM_SEPARATOR.join([*items_of(stored.get(name)), item])


def _choice(record: Entity) -> Choice:
    facts = [
        *(f"{id_label(prefix)} {value}" for prefix, value in record.ids),
        *(contact.value for contact in record.contacts),
        *map(str, record.addresses[:1]),
        *([f"added {record.created:%Y-%m-%d}"] if record.created else []),
    ]
    return Choice(record.id, record.name, ", ".join(facts))

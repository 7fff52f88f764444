"""A row's changes as separate parts, each of which can be sent, looked for and named in a warning."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from rowlift_core.services.action_builder.addresses import ADDRESS_FIELDS, Address, implied_country
from rowlift_core.services.action_builder.catalogue import Catalogue, TagColumn
from rowlift_core.services.action_builder.holdings import Holdings, TagNeed
from rowlift_core.services.action_builder.identity import Row, contact_clue, folded
from rowlift_core.services.action_builder.memo import End, Held, Memo
from rowlift_core.services.action_builder.person_fields import (
    EMAIL_FIELDS,
    NAME_FIELDS,
    PHONE_FIELDS,
    id_label,
    items_of,
    prefix_of,
)
from rowlift_core.services.action_builder.records import DETAIL_KEYS, Entity
from rowlift_core.services.batches import Rows
from rowlift_core.words import loose


@dataclass(frozen=True)
class Detail:
    """A name, an ID, an email, a phone or another of the record's own values. An empty one clears its field."""

    field: str
    value: str

    @property
    def key(self) -> str:
        is_contact = self.field in EMAIL_FIELDS + PHONE_FIELDS
        return ":".join(folded(contact_clue(self.field, self.value))) if is_contact else self.field

    def __str__(self) -> str:
        prefix = prefix_of(self.field)
        label = id_label(prefix) if prefix else self.field.replace("_", " ")
        return f'{label} "{self.value}"' if self.value else f"the emptying of {label}"

    def is_on(self, record: Entity) -> bool:
        if prefix := prefix_of(self.field):
            return any(held == prefix and loose(value) == loose(self.value) for held, value in record.ids)
        if self.field in DETAIL_KEYS:
            held = record.details.get(self.field, record.name if self.field == "name" else "")
            return loose(held) == loose(self.value) if self.field in NAME_FIELDS else held == self.value
        return any(Detail(one.field, one.value).key == self.key for one in record.contacts)


@dataclass(frozen=True)
class Place:
    address: Address
    key = "address"

    def __str__(self) -> str:
        return f'the address "{self.address}"'

    def is_on(self, record: Entity) -> bool:
        return self.address.is_among(record.addresses)


@dataclass(frozen=True)
class Link:
    """A connection to make or, with `hide`, to make inactive."""

    end: End
    hide: bool = False

    @property
    def key(self) -> str:
        return f"link:{self.end.record_id}"

    def __str__(self) -> str:
        return f'the {"ending of the " if self.hide else ""}connection to "{self.end.item}"'


@dataclass(frozen=True)
class Mark:
    """A tagging to add or, with `removes`, to delete."""

    column: TagColumn
    value: str
    end: End | None = None  # where it belongs to a connection
    removes: Held | None = None

    @property
    def key(self) -> str:
        if self.removes:
            return f"untag:{self.removes.tagging_id}"
        tag = replace(self.column, connection=None).name
        return f"{tag}:{self.end.record_id if self.end else ''}:{self.value}"

    def __str__(self) -> str:
        on = f' on the connection to "{self.end.item}"' if self.end else ""
        value = self.value if len(self.value) <= 60 else f"{self.value[:57]}..."
        return f'the {"removal of the " if self.removes else ""}tag {self.column.title} "{value}"{on}'


type Part = Detail | Place | Link | Mark


@dataclass(frozen=True)
class Entry:
    """One frozen row."""

    values: Row
    changes: Row
    record_id: str | None
    memo: Memo
    undoing: bool


def entries_of(rows: Rows) -> list[Entry]:
    columns = (rows.values, rows.changes, rows.record_ids, rows.memos)
    return [
        Entry(values, changes, record_id, Memo.loads(memo), rows.undoing)
        for values, changes, record_id, memo in zip(*(one.to_pylist() for one in columns), strict=True)
    ]


def parts_of(entry: Entry, catalogue: Catalogue, resolve: Callable[[str], str | None]) -> list[Part]:
    """`resolve` gives the real ID for a stand-in, where there is one by now."""
    parts: list[Part] = list(_own_parts(entry))
    columns = catalogue.tag_columns(entry.changes)
    for name, column in columns.items():
        if not column.connection:
            parts += _marks(entry, name, column, entry.changes[name], None)
    for end in entry.memo.ends:
        end = end if end.exists else replace(end, record_id=resolve(end.record_id) or end.record_id)
        is_changed = end.item in items_of(entry.changes.get(end.field))
        if not (is_changed or end.is_connected):
            continue
        is_new = is_changed and not entry.undoing
        for name, column in columns.items():
            if column.connection == catalogue.meaning(end.field):
                parts += _marks(entry, name, column, (entry.values if is_new else entry.changes)[name], end)
        if is_changed and end.is_connected == entry.undoing:
            parts.append(Link(end, hide=entry.undoing))
    unique: dict[str, Part] = {}
    for part in parts:
        unique.setdefault(part.key, part)
    return list(unique.values())


def _own_parts(entry: Entry) -> Iterator[Detail | Place]:
    for name, value in entry.changes.items():
        if value is None or (name in NAME_FIELDS and entry.record_id):
            continue
        if name in DETAIL_KEYS and (value or entry.record_id):
            yield Detail(name, value)
        elif not entry.undoing and (prefix_of(name) or name in EMAIL_FIELDS + PHONE_FIELDS):
            yield from (Detail(name, item) for item in items_of(value))
    if not entry.undoing and any(entry.changes.get(name) for name in ADDRESS_FIELDS):
        address = entry.memo.address or Address.of_row(entry.values)
        yield Place(replace(address, country=address.country or implied_country(address.region)))


def _marks(entry: Entry, name: str, column: TagColumn, change: str | None, end: End | None) -> Iterator[Mark]:
    if change is None:
        return
    other = end.record_id if end else ""
    held = {column.folded(one.value): one for one in entry.memo.held if (one.field, one.end) == (name, other)}
    items = {column.folded(item): item for item in items_of(change)}
    if entry.undoing and column.holds_several:
        yield from (Mark(column, held[key].value, end, held[key]) for key in items if key in held)
        return
    yield from (Mark(column, item, end) for key, item in items.items() if key not in held)
    if not items and not entry.undoing:
        yield from (Mark(column, one.value, end, one) for one in held.values())
    # Where the field keeps several, putting a number or date back does not displace the one that was written.
    elif entry.undoing and not (items and column.displaces):
        written = [one for key, one in held.items() if key not in items]
        yield from (Mark(column, one.value, end, one) for one in written[-1:])


def absent(holdings: Holdings, wanted: Sequence[tuple[str, Link | Mark]]) -> list[tuple[str, Link | Mark]]:
    """Read which of these tags and connections, each after its record's ID, are not as the part would have them."""
    holdings.read_connections((record, part.end.record_id) for record, part in wanted if part.end and part.end.exists)

    def owner(record: str, mark: Mark) -> str | None:
        if mark.end is None:
            return record
        connection = holdings.connection(record, mark.end.record_id)
        return connection.id if connection else None

    marks = [(owner(record, part), part) for record, part in wanted if isinstance(part, Mark)]
    added, removed = (
        [TagNeed(one, mark.column, [mark.value]) for one, mark in marks if one and bool(mark.removes) == removes]
        for removes in (False, True)
    )
    holdings.read_taggings([*holdings.skim(added), *removed])

    def is_done(record: str, part: Link | Mark) -> bool:
        if isinstance(part, Link):
            connection = holdings.connection(record, part.end.record_id)
            return (connection is None or connection.inactive) == part.hide
        holder = owner(record, part) or ""
        if part.removes:
            return all(one.id != part.removes.tagging_id for _, one in holdings.taggings(holder, part.column))
        return holdings.holds(holder, part.column, part.value)

    return [(record, part) for record, part in wanted if not is_done(record, part)]


def attachments(parts: Iterable[Part]) -> list[Link | Mark]:
    """The parts that a reply says nothing about."""
    return [part for part in parts if isinstance(part, Link | Mark)]

"""What a Marketo account holds."""

import marshal
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from rowlift_core.practice.marketo.fields import Field, Record, Value, folded

_STANDARD_KEYS = frozenset(
    {"id", "email", "cookies", "twitterId", "facebookId", "linkedInId"}
    | {"sfdcAccountId", "sfdcContactId", "sfdcLeadId", "sfdcLeadOwnerId", "sfdcOpptyId"}
)
_FIRST_ID = 1001


class Leads:
    """People, each packed into bytes, with an index for every field that has been searched."""

    def __init__(self, fields: Mapping[str, Field]) -> None:
        self.fields = dict(fields)
        self._packed: dict[int, bytes] = {}
        self._indexes: dict[str, dict[str, tuple[int, ...]]] = {"email": {}}
        self._next_id = _FIRST_ID

    def __len__(self) -> int:
        return len(self._packed)

    def __iter__(self) -> Iterator[int]:
        return iter(self._packed)

    def __contains__(self, lead_id: object) -> bool:
        return lead_id in self._packed

    def __getitem__(self, lead_id: int) -> Record:
        record: Record = marshal.loads(self._packed[lead_id])
        record["id"] = lead_id
        return record

    def searchable(self, name: str) -> bool:
        found = self.fields.get(name)
        if found is None:
            return False
        return name in _STANDARD_KEYS or (found.custom and found.type in {"string", "email", "integer"})

    def find(self, name: str, value: object) -> tuple[int, ...]:
        key = folded(value)
        if name == "id":
            return (int(key),) if key.isdecimal() and int(key) in self._packed else ()
        if name not in self._indexes:
            index = self._indexes[name] = {}
            for lead_id in self._packed:
                _enter(index, self[lead_id].get(name), lead_id)
        return self._indexes[name].get(key, ())

    def create(self, values: Record, now: str, partition: int = 1) -> int:
        lead_id = self._next_id
        self._next_id += 1
        record = {"createdAt": now, "updatedAt": now, "leadPartitionId": partition, **values}
        self._store(lead_id, record)
        for name, index in self._indexes.items():
            _enter(index, record.get(name), lead_id)
        return lead_id

    def update(self, lead_id: int, values: Record, now: str, *, by_hand: bool = False) -> None:
        record = self[lead_id]
        changes = {
            name: value
            for name, value in values.items()
            if (old := record.get(name)) != value and (old is None or by_hand or not self.fields[name].blocks_updates)
        }
        if not changes:
            return
        for name in changes.keys() & self._indexes.keys():
            _leave(self._indexes[name], record.get(name), lead_id)
            _enter(self._indexes[name], changes[name], lead_id)
        self._store(lead_id, record | changes | {"updatedAt": now})

    def delete(self, lead_id: int) -> None:
        record = self[lead_id]
        for name, index in self._indexes.items():
            _leave(index, record.get(name), lead_id)
        del self._packed[lead_id]

    def _store(self, lead_id: int, record: Record) -> None:
        self._packed[lead_id] = marshal.dumps(without_empties(record))


def without_empties(record: Record) -> Record:
    if None not in record.values():
        return record
    return {name: value for name, value in record.items() if value is not None}


def _enter(index: dict[str, tuple[int, ...]], value: Value, lead_id: int) -> None:
    if value is not None:
        key = folded(value)
        index[key] = (*index.get(key, ()), lead_id)


def _leave(index: dict[str, tuple[int, ...]], value: Value, lead_id: int) -> None:
    if value is not None:
        key = folded(value)
        index[key] = tuple(other for other in index[key] if other != lead_id)


@dataclass(frozen=True, slots=True)
class Folder:
    id: int
    name: str
    path: str
    parent: int | None
    type: str = "Marketing Folder"
    archived: bool = False


@dataclass(frozen=True, slots=True)
class Channel:
    id: int
    name: str
    steps: Mapping[str, int]
    """Each status, with its place in the progression."""


@dataclass(slots=True)
class Program:
    id: int
    name: str
    channel: Channel
    folder: Folder
    members: dict[int, Record] = field(default_factory=dict)

    def step_of(self, lead_id: int) -> int:
        member = self.members.get(lead_id)
        return self.channel.steps[str(member["statusName"])] if member else 0

    def set_status(self, lead_id: int, status: str, now: str) -> None:
        if self.channel.steps[status] == 0:
            self.members.pop(lead_id, None)
        else:
            self.members.setdefault(lead_id, {"membershipDate": now})["statusName"] = status


@dataclass(slots=True)
class StaticList:
    id: int
    name: str
    parent: Folder | Program
    created: str
    members: set[int] = field(default_factory=set)


@dataclass(slots=True)
class CustomObject:
    name: str
    label: str
    fields: Mapping[str, Field]
    keys: tuple[str, ...]
    link: tuple[str, str] | None = None
    """Its field that points at a person, and the lead field that it points at."""
    rows: dict[tuple[str, ...], Record] = field(default_factory=dict)

    def key_of(self, values: Mapping[str, object]) -> tuple[str, ...] | None:
        parts = [values.get(name) for name in self.keys]
        return None if None in parts else tuple(map(folded, parts))

    def write(self, values: Record, now: str, guid: str) -> Record:
        key = self.key_of(values)
        if key is None:
            raise ValueError(f"A row of {self.name} needs {', '.join(self.keys)}")
        old = self.rows.get(key, {"marketoGUID": guid, "createdAt": now})
        row = self.rows[key] = without_empties(old | values | {"updatedAt": now})
        return row

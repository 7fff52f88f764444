"""What looking a row up leaves for the steps that write it."""

from dataclasses import dataclass

import orjson
from pydantic import TypeAdapter

from rowlift_core.services.action_builder.addresses import Address

# The other end of a connection may not exist yet. Its stand-in ID then starts with one of these.
TO_CREATE = "create:"
IN_FILE = "row:"


@dataclass(frozen=True)
class End:
    """The other end of one of a row's connections."""

    field: str
    item: str  # as the row names it
    record_id: str
    connection_id: str | None = None
    inactive: bool = False

    @property
    def exists(self) -> bool:
        return not self.record_id.startswith((TO_CREATE, IN_FILE))

    @property
    def is_connected(self) -> bool:
        return self.connection_id is not None and not self.inactive


@dataclass(frozen=True)
class Held:
    """A tagging that the record, or one of its connections, had."""

    field: str
    end: str  # the record at the other end of its connection, if it is on one
    value: str
    tag_id: str
    tagging_id: str


@dataclass(frozen=True)
class Memo:
    ends: tuple[End, ...] = ()
    held: tuple[Held, ...] = ()
    # Where the row brings an existing record another address: that one, and those held.
    address: Address | None = None
    addresses: tuple[Address, ...] = ()
    is_new: bool = False
    is_decided: bool = False  # the user said that it is new
    # For a new record: existing ones that must not be mistaken for it, and its prefixes whose values they hold.
    lookalikes: tuple[str, ...] = ()
    taken: tuple[str, ...] = ()

    def dumps(self) -> str | None:
        filled = {name: value for name, value in vars(self).items() if value}
        return orjson.dumps(filled).decode() if filled else None

    @staticmethod
    def loads(memo: str | None) -> Memo:
        return _MEMO.validate_json(memo) if memo else Memo()


_MEMO = TypeAdapter(Memo)

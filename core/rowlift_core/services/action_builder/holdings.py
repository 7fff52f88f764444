"""The taggings and connections that records hold, read by whichever route takes fewer calls.

Each can be listed from two sides: a record's own list, or the list of the response or record at the other end.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from rowlift_core.services.action_builder.api import Campaign
from rowlift_core.services.action_builder.catalogue import TagColumn, TagField
from rowlift_core.services.action_builder.pages import PAGE_SIZE, Lists, Unlisted
from rowlift_core.services.action_builder.records import Connection, Node, Tagging
from rowlift_core.services.api import Api
from rowlift_core.services.failures import Lost


@dataclass(frozen=True)
class _Question:
    """Answered by reading either all the `own` lists or all the `shared` ones."""

    own: frozenset[str]
    shared: tuple[str, ...]


@dataclass(frozen=True)
class TagNeed:
    owner: str  # the ID of a record, or of a connection where the column is a connection's
    column: TagColumn
    values: Sequence[str]
    or_else: bool = False  # if the owner lacks them, learn what it has instead


class Holdings:
    """Remembers what it has read, so each moment that needs fresh facts makes its own."""

    def __init__(self, api: Api, campaign: Campaign, lengths: dict[str, int] | None = None) -> None:
        self._campaign = campaign
        self._tagging_lists = Lists(api, self._keep_taggings, "Reading tags", lengths=lengths)
        self._connection_lists = Lists(api, self._keep_connections, "Reading connections", lengths=lengths)
        self._owners: dict[str, str] = {}  # by the path of their own list
        self._taggings: defaultdict[str, dict[str, Tagging]] = defaultdict(dict)
        self._connections: dict[frozenset[str], Connection] = {}

    def connection(self, one: str, other: str) -> Connection | None:
        return self._connections.get(frozenset((one, other)))

    def taggings(self, owner: str, column: TagColumn) -> list[tuple[str, Tagging]]:
        """Those read so far, each after its value."""
        held = self._taggings.get(owner, {}).values()
        return [(value, one) for one in held if (value := column.value_of(one)) is not None]

    def rivals(self, owner: str, column: TagColumn) -> list[Tagging]:
        """The taggings under other labels that writing a number or date would displace."""
        if not (column.label and column.displaces):
            return []
        held = self._taggings.get(owner, {}).values()
        return [one for one in held if column.field.owns(one) and one.name != column.label.name.strip()]

    def holds(self, owner: str, column: TagColumn, value: str) -> bool:
        wanted = column.folded(value)
        return any(column.folded(held) == wanted for held, _ in self.taggings(owner, column))

    def read_connections(self, pairs: Iterable[tuple[str, str]]) -> None:
        """Learn whether each record is connected to the other of its pair."""
        records: defaultdict[str, set[str]] = defaultdict(set)
        for record, other in pairs:
            records[other].add(self._own_list("people", record, "connections"))
        _answer(
            self._connection_lists,
            [
                _Question(frozenset(own), (self._own_list("people", other, "connections"),))
                for other, own in records.items()
            ],
        )

    def read_taggings(self, needs: Collection[TagNeed]) -> None:
        by_response: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
        for need in needs:
            responses = [need.column.label] if need.column.label else map(need.column.response, need.values)
            for response in filter(None, responses):
                by_response[response.id,].add(self._tagging_list(need))
        self._answer_tags(by_response)

        by_field: defaultdict[TagField, set[str]] = defaultdict(set)
        for need in needs:
            if need.or_else and not self.taggings(need.owner, need.column):
                by_field[need.column.field].add(self._tagging_list(need))
        self._answer_tags({tuple(tag.id for tag in field.responses.values()): own for field, own in by_field.items()})

    def skim(self, needs: Sequence[TagNeed]) -> list[TagNeed]:
        """Look for taggings that were just made, which tend to be at one end of their response's list. Returns the
        needs that are still unmet. The order of a list is not documented, so one list is tried first."""
        lists = self._tagging_lists
        wanted: defaultdict[str, list[TagNeed]] = defaultdict(list)
        for need in needs:
            if response := need.column.response(need.values[0]):
                wanted[self._campaign.path("tags", response.id, "taggings")].append(need)

        def unmet(some: Sequence[TagNeed]) -> list[TagNeed]:
            return [one for one in some if not self.holds(one.owner, one.column, one.values[0])]

        def nibble(paths: Sequence[str], *, from_end: bool) -> None:
            for done in range(max((len(wanted[path]) for path in paths), default=0) // PAGE_SIZE + 2):
                paths = [one for one in paths if done < len(wanted[one]) / PAGE_SIZE + 1 and unmet(wanted[one])]
                lists.nibble(paths, from_end=from_end)

        long = [path for path, its in wanted.items() if lists.lengths.get(path, 0) > len(its) / PAGE_SIZE + 2]
        if long and 2 * len(wanted) < len({need.owner for need in needs}):
            trial = max(long, key=lambda path: len(wanted[path]))
            for from_end in (True, False):
                nibble([trial], from_end=from_end)
                if 2 * len(unmet(wanted[trial])) < len(wanted[trial]):
                    nibble([path for path in wanted if path != trial], from_end=from_end)
                    break
        return unmet(needs)

    def _answer_tags(self, owners: Mapping[tuple[str, ...], set[str]]) -> None:
        questions = [
            _Question(frozenset(own), tuple(self._campaign.path("tags", tag, "taggings") for tag in tags))
            for tags, own in owners.items()
        ]
        _answer(self._tagging_lists, questions)

    def _tagging_list(self, need: TagNeed) -> str:
        return self._own_list("connections" if need.column.connection else "people", need.owner, "taggings")

    def _own_list(self, collection: str, owner: str, listed: str) -> str:
        path = self._campaign.path(collection, owner, listed)
        self._owners[path] = owner
        return path

    def _keep_taggings(self, path: str, page: Sequence[Node]) -> None:
        for tagging in map(Tagging.read, page):
            if path in self._owners:
                tagging = replace(tagging, owner=self._owners[path])
            elif not tagging.owner:
                raise Lost("Action Builder did not say whose tags it listed.")
            self._taggings[tagging.owner][tagging.id] = tagging

    def _keep_connections(self, path: str, page: Sequence[Node]) -> None:
        owner = self._owners[path]
        for connection in map(Connection.read, page):
            if connection.other in ("", owner):
                raise Lost("Action Builder did not say where a connection leads. Try again.")
            self._connections[frozenset((owner, connection.other))] = connection


def _answer(lists: Lists, questions: Sequence[_Question]) -> None:
    """Plan, read the first page of the shared lists in the plan to learn their lengths, and plan again."""
    while questions := _still_open(lists, questions):
        own, shared = _cheapest(lists, questions)
        if not all(map(lists.has_begun, shared)):
            lists.begin(shared, optional=True)
            continue
        for path in own:  # these have no other route, so an earlier failure is tried again
            lists.failures.pop(path, None)
        lists.finish([*own, *shared], optional=True)
        for path in own:
            if path in lists.failures and not _has_gone(lists, path):
                raise lists.failures[path]


def _has_gone(lists: Lists, own: str) -> bool:
    failure = lists.failures.get(own)
    return isinstance(failure, Unlisted) and failure.status == 404


def _still_open(lists: Lists, questions: Sequence[_Question]) -> list[_Question]:
    narrowed = (
        replace(one, own=frozenset(path for path in one.own if lists.calls_left(path) and not _has_gone(lists, path)))
        for one in questions
        if any(map(lists.calls_left, one.shared))
    )
    return [one for one in narrowed if one.own]


def _cheapest(lists: Lists, questions: Sequence[_Question]) -> tuple[list[str], list[str]]:
    """The own lists and the shared lists to read. One own list answers all the questions about its owner."""

    def shared_calls(question: _Question) -> float:
        if any(path in lists.failures for path in question.shared):  # as under a universal section
            return math.inf
        calls = sum(map(lists.calls_left, question.shared))
        return calls if all(map(lists.has_begun, question.shared)) else max(calls, len(question.own) / PAGE_SIZE)

    costed = sorted(((shared_calls(one), one) for one in questions), key=lambda pair: -pair[0] / len(pair[1].own))
    rest = [0.0]
    for calls, _ in reversed(costed):
        rest.append(rest[-1] + calls)
    own: set[str] = set()
    best, cut = rest.pop(), 0
    for count, (_, question) in enumerate(costed, 1):
        own |= question.own
        if (total := len(own) + rest.pop()) <= best:
            best, cut = total, count
    own = {path for _, question in costed[:cut] for path in question.own}
    return sorted(own), [path for _, question in costed[cut:] if not question.own <= own for path in question.shared]

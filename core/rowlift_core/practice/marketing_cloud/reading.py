"""Reading rows back, with `$filter`, `$fields`, `$orderBy` and `$top`."""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from fnmatch import fnmatchcase
from typing import Any

from rowlift_core.practice.marketing_cloud.account import Selection
from rowlift_core.practice.marketing_cloud.columns import Column, read_moment
from rowlift_core.practice.marketing_cloud.switches import Switches
from rowlift_core.practice.marketing_cloud.tables import DataExtension, Row
from rowlift_core.practice.marketing_cloud.visit import Visit, bad_request, not_found
from rowlift_core.practice.wire import Json, Reply, json_reply

# There is no way to put an apostrophe in a value.
_CLAUSE = re.compile(
    r"\s*(?:\[(?P<bracketed>[^\]]+)\]|(?P<bare>\w+))\s+(?P<test>\w+)\s+(?:'(?P<text>[^']*)'|(?P<word>[-\w.:]+))"
    r"(?:\s+(?P<joint>and|or)\s+(?=\S)|\s*$)",
    re.IGNORECASE,
)
_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "eq": operator.eq,
    "neq": operator.ne,
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
    "like": fnmatchcase,
}
_REMEMBERED_READS = 200


def _comparable(column: Column, text: str, switches: Switches) -> Any:
    match column.type:
        case "Number" | "Decimal":
            return Decimal(text)
        case "Date":
            return read_moment(text, switches)
    return text.rstrip(" ").lower() if switches.keys_ignore_case else text


@dataclass(frozen=True, slots=True)
class _Clause:
    place: int
    column: Column
    test: str
    text: str
    wanted: Any

    def holds(self, row: Row, switches: Switches) -> bool:
        if (stored := row[self.place]) is None:
            return False
        held = stored.lower() if self.test == "like" else _comparable(self.column, stored, switches)
        return _TESTS[self.test](held, self.wanted)


def _place(table: DataExtension, name: str) -> int:
    for place, column in enumerate(table.columns):
        if column.name.lower() == name.strip().strip("[]").lower():
            return place
    raise bad_request(10005, f"Invalid field name: {name}")


def _clause(table: DataExtension, found: re.Match[str], switches: Switches) -> _Clause:
    place, test = _place(table, found["bracketed"] or found["bare"]), found["test"].lower()
    column, text = table.columns[place], found["word"] or found["text"]
    if test == "like":
        return _Clause(place, column, test, text, re.sub(r"[\[*?]", r"[\g<0>]", text.lower()).replace("%", "*"))
    if column.type in {"Number", "Decimal", "Date", "Boolean"}:
        try:
            text = column.read(text, switches)
        except ValueError as problem:
            raise bad_request(10005, f"The $filter value for {column.name} {problem}") from None
    return _Clause(place, column, test, text, _comparable(column, text, switches))


def _alternatives(table: DataExtension, text: str, switches: Switches) -> list[list[_Clause]]:
    """The filter as groups joined by `or`, of clauses joined by `and`."""
    groups: list[list[_Clause]] = [[]]
    at = 0
    while at < len(text):
        found = _CLAUSE.match(text, at)
        either = bool(found and (found["joint"] or "").lower() == "or")
        if not found or found["test"].lower() not in _TESTS or (either and not switches.filter_accepts_or):
            raise bad_request(10003, "The $filter parameter could not be parsed.")
        groups[-1].append(_clause(table, found, switches))
        groups += [[]] if either else []
        at = found.end()
    return groups


def _matching(table: DataExtension, clauses: list[_Clause], switches: Switches) -> list[int]:
    candidates: Sequence[int] = range(len(table.packed))
    equal = {clause.place: clause.text for clause in clauses if clause.test == "eq"}
    if table.key_places and equal.keys() >= set(table.key_places):
        position = table.position_of([equal[place] for place in table.key_places], switches)
        candidates = [] if position is None else [position]
    return [at for at in candidates if all(clause.holds(table.row(at), switches) for clause in clauses)]


def _select(visit: Visit, table: DataExtension) -> Selection:
    account = visit.account
    positions: Sequence[int] = range(len(table.packed))
    if text := visit.option("$filter"):
        groups = _alternatives(table, text, account)
        positions = sorted({at for clauses in groups for at in _matching(table, clauses, account)})
    for order in reversed([order.strip() for order in visit.option("$orderBy").split(",") if order]):
        place = _place(table, re.sub(r"(?i)\s+(asc|desc)$", "", order))
        positions = _ordered(table, positions, place, account, descending=order.lower().endswith(" desc"))
    names = [name for name in visit.option("$fields").split(",") if name]
    places = [_place(table, name) for name in names] or range(len(table.columns))
    size, top = min(visit.number("$pageSize", 2500), account.rowset_page_cap), visit.number("$top", 0)
    return Selection(table, positions[: top or None], places, size, top)


def _ordered(
    table: DataExtension, positions: Sequence[int], place: int, switches: Switches, *, descending: bool
) -> list[int]:
    def rank(position: int) -> tuple[Any, ...]:
        stored = table.row(position)[place]
        return () if stored is None else (_comparable(table.columns[place], stored, switches),)

    return sorted(positions, key=rank, reverse=descending)


def by_key(visit: Visit, key: str) -> Reply:
    return by_id(visit, f"key:{key}")


def by_id(visit: Visit, reference: str) -> Reply:
    selections, token = visit.account.selections, visit.account.guid()
    selections[token] = _select(visit, visit.table(reference))
    if len(selections) > _REMEMBERED_READS:
        del selections[next(iter(selections))]
    return by_token(visit, token)


def by_token(visit: Visit, token: str) -> Reply:
    selections = visit.account.selections
    if token not in selections or selections[token].table not in visit.tables:
        raise not_found()
    selection = selections[token] = selections.pop(token)
    table, page = selection.table, visit.number("$page", 1)
    size = min(visit.number("$pageSize", selection.page_size), visit.account.rowset_page_cap)
    link = f"/v1/customobjectdata/token/{token}/rowset?$page="
    more = {"next": f"{link}{page + 1}"} if page * size < len(selection.positions) else {}
    expires = (visit.account.clock.now() + timedelta(days=1)).replace(tzinfo=None)
    content: Json = {
        "links": {"self": f"{link}{page}", **more},
        "requestToken": token,
        "tokenExpireDateUtc": expires.isoformat(timespec="milliseconds"),
        "customObjectId": table.id,
        "customObjectKey": table.key,
        "pageSize": size,
        "page": page,
        "count": len(selection.positions),
        "top": selection.top,
    }
    keys = [(table.columns[place].name.lower(), place) for place in table.key_places]
    values = [(table.columns[at].name.lower(), at) for at in selection.places if not table.columns[at].key]
    rows = [table.row(at) for at in selection.positions[(page - 1) * size : page * size] if at < len(table.packed)]
    if rows:
        content["items"] = [
            {"keys": {name: row[at] for name, at in keys}, "values": {name: row[at] or "" for name, at in values}}
            for row in rows
        ]
    return json_reply(content)

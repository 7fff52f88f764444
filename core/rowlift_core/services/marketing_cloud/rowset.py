"""Reading a data extension's rows."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from rowlift_core.columns import blank_table
from rowlift_core.mapping.fields import Field
from rowlift_core.services.api import Call
from rowlift_core.services.failures import Lost, Refused
from rowlift_core.services.marketing_cloud.api import MarketingCloudApi, garbled, objects_in, said, whole_number
from rowlift_core.services.marketing_cloud.extension import Extension

PAGE_ROWS = 2500
_TRIES = 3
_PAGES_AT_A_TIME = 32

type Sift = Callable[[pa.Table], pa.Table]  # keeps the rows that are wanted


class FilterRefused(Refused):
    """The service did not take a filter, so the rows must be found by paging."""


@dataclass(frozen=True, eq=False)
class Page:
    total: int  # in the data extension, or passing the filter
    rows: pa.Table  # the service's own text, under the fields' proper names


class Rowset:
    def __init__(self, api: MarketingCloudApi, extension: Extension) -> None:
        self.page_rows = PAGE_ROWS  # until the service shows that it gives fewer
        self.likely_rows = extension.rough_rows  # as last seen
        self._api = api
        self._extension = extension

    def count(self) -> int:
        return self.page(1, (), size=1).total

    def pages_for(self, rows: int) -> int:
        return math.ceil(rows / self.page_rows)

    def page(self, number: int, fields: Sequence[Field], where: str | None = None, size: int = PAGE_ROWS) -> Page:
        params = {"$page": number, "$pageSize": size, "$filter": where}
        reply = self._api.read(Call("GET", self._extension.rowset_path, params=params))
        if not reply.ok:
            raise (FilterRefused if where else Refused)(
                f'Marketing Cloud would not read the data extension "{self._extension.name}".{said(reply)} '
                "Check that it still exists in this business unit."
            )
        answer = reply.json
        if not isinstance(answer, dict) or (total := whole_number(answer.get("count"))) is None:
            raise garbled()
        items = objects_in(answer.get("items"))
        if items and whole_number(answer.get("page", number)) != number:
            raise garbled()
        if number == 1 and 0 < len(items) < min(size, total):
            self.page_rows = len(items)
        if not where:
            self.likely_rows = total
        return Page(total, _table(items, fields))

    def all(
        self, fields: Sequence[Field], first: Page | None = None, where: str | None = None, sift: Sift | None = None
    ) -> pa.Table:
        """Every row, or all that pass a filter. A deletion meanwhile shifts the pages, and starts it again."""
        for _ in range(_TRIES):
            first = first or self.page(1, fields, where)
            kept, seen, least = [], 0, first.total
            for pages in self._groups(fields, first, where):
                rows = pa.concat_tables(page.rows for page in pages).combine_chunks()
                seen += len(rows)
                least = min([least, *(page.total for page in pages if len(page.rows))])
                kept.append(sift(rows) if sift else rows)
            if min(seen, least) >= first.total:
                return pa.concat_tables(kept)
            first = None
        raise Lost(
            f'The data extension "{self._extension.name}" kept changing while Rowlift read it. Try again when '
            "nothing else is writing to it."
        )

    def _groups(self, fields: Sequence[Field], first: Page, where: str | None) -> Iterator[list[Page]]:
        yield [first]
        size, total, done = len(first.rows), first.total, 1
        # Rows that are added meanwhile push others on to further pages.
        while size and done < (last := math.ceil(min(total, 2 * first.total) / size)):
            self._api.patience.watch.report("Reading the data extension", done / last)
            numbers = range(done + 1, min(done + _PAGES_AT_A_TIME, last) + 1)
            pages = self._api.in_parallel(lambda number: self.page(number, fields, where), numbers)
            total, done = max(total, *(page.total for page in pages)), numbers[-1]
            yield pages


def no_rows(fields: Sequence[Field]) -> pa.Table:
    return blank_table([one.name for one in fields], 0)


def _table(items: Sequence[Mapping[str, Any]], fields: Sequence[Field]) -> pa.Table:
    if not items or not fields:
        return no_rows(fields)
    try:
        # Names come back in lower case, with the primary key apart from the rest.
        spelt = {name.casefold(): (part, name) for part in ("values", "keys") for name in items[0].get(part) or ()}
        places = [spelt.get(one.name.casefold(), ("values", one.name.lower())) for one in fields]
        parts = {part: pa.struct((name, pa.string()) for at, name in places if at == part) for part, _ in places}
        rows = pa.array(items, pa.struct(parts))
    except pa.ArrowException, TypeError, AttributeError:
        raise garbled() from None
    return pa.table({one.name: rows.field(part).field(name) for one, (part, name) in zip(fields, places, strict=True)})

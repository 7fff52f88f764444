"""Which column should fill which field."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa

from rowlift_core.mapping.fields import Field
from rowlift_core.mapping.rules import Match, Rule
from rowlift_core.mapping.suggesting.by_meaning import by_meaning, by_reshaping
from rowlift_core.mapping.suggesting.by_name import by_allowed_values, by_name, for_keys, for_names
from rowlift_core.mapping.suggesting.candidate import Candidate, Ground
from rowlift_core.mapping.suggesting.source import Source
from rowlift_core.mapping.suggesting.sources import read_sources
from rowlift_core.mapping.suggesting.targets import Target, read_targets
from rowlift_core.words import loose

_MOST_OFFERS = 3  # for one column, and for one field


@dataclass(frozen=True)
class Suggestion:
    match: Match
    reason: str
    sure: bool  # to be applied; the others are only offered


def suggest(
    cells: pa.Table,
    fields: Sequence[Field],
    taken: Sequence[Match] = (),
    remembered: Mapping[str, Sequence[Match]] | None = None,
) -> list[Suggestion]:
    """Suggestions in the order of their columns, and for each column the best first.

    The fields and columns of `taken` are left alone. `remembered` gives, by header, what the user chose
    before for this target, with no matches for a column that they left out.
    """
    sources, targets = read_sources(cells), read_targets(fields)
    earlier = {loose(header): matches for header, matches in (remembered or {}).items()}
    recalled = list(_recalled(sources, targets, earlier))
    left_out = {source.header for source in sources if not earlier.get(loose(source.header), True)}
    decided = left_out | {column for each in recalled if each.sure for column in each.rule.sources}
    found = [
        candidate
        for finder in (by_meaning, by_reshaping, by_name, by_allowed_values, for_keys, for_names)
        for candidate in finder(sources, targets)
        if decided.isdisjoint(candidate.rule.sources)
    ]
    taken_fields = {match.field for match in taken}
    taken_columns = {column for match in taken for column in match.rule.sources}
    free = [
        candidate
        for candidate in recalled + found
        if candidate.field not in taken_fields and taken_columns.isdisjoint(candidate.rule.sources)
    ]
    place = {source.header: at for at, source in enumerate(sources)}
    free.sort(key=lambda each: (not each.sure, each.ground, each.cost, place[each.rule.sources[0]]))
    return sorted(_chosen(free), key=lambda suggestion: place[suggestion.match.rule.sources[0]])


def _chosen(ranked: Sequence[Candidate]) -> Iterator[Suggestion]:
    filled: set[str] = set()
    used: set[str] = set()
    for each in ranked:
        if each.sure and each.field not in filled and (each.shares or used.isdisjoint(each.rule.sources)):
            filled.add(each.field)
            used.update(each.rule.sources)
            yield Suggestion(Match(each.field, each.rule), each.reason, sure=True)

    offered: set[tuple[str, str]] = set()
    columns: Counter[str] = Counter()
    fields: Counter[str] = Counter()
    for each in ranked:
        column = each.rule.sources[0]
        is_open = each.field not in filled and (each.shares or used.isdisjoint(each.rule.sources))
        has_room = max(columns[column], fields[each.field]) < _MOST_OFFERS
        if is_open and has_room and (column, each.field) not in offered:
            offered.add((column, each.field))
            columns[column] += 1
            fields[each.field] += 1
            yield Suggestion(Match(each.field, each.rule), each.reason, sure=False)


def _recalled(
    sources: Sequence[Source], targets: Sequence[Target], earlier: Mapping[str, Sequence[Match]]
) -> Iterator[Candidate]:
    headers = {loose(source.header): source.header for source in sources}
    by_field = {target.field.name: target for target in targets}
    for source in sources:
        for match in earlier.get(loose(source.header), ()):
            rule, target = match.rule, by_field.get(match.field)
            if target is None or rule.value is not None or any(loose(c) not in headers for c in rule.columns):
                continue
            # Answers about the earlier file's values, and leave to erase or create, are not carried over.
            again = Rule(
                column=None if rule.columns else source.header,
                columns=tuple(headers[loose(column)] for column in rule.columns),
                write="fill-blanks" if rule.write == "fill-blanks" else "replace",
                **rule.model_dump(include={"join", "part", "split", "item", "case", "map"}, exclude_defaults=True),
            )
            is_shaped = bool(rule.map or rule.split or rule.part or rule.columns)
            sure = is_shaped or target.topic is None or source.sample.could_be(target.topic)
            reason = "You chose this before" + ("." if sure else ", but the values look different now.")
            yield Candidate(match.field, again, reason, sure, Ground.REMEMBERED, shares=True)

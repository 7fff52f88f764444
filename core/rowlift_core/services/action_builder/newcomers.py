"""The rows that create records, and how they bear on one another."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

import pyarrow.compute as pc

from rowlift_core.columns import Positions, take, take_rows, where
from rowlift_core.services.action_builder.ends import stand_ins
from rowlift_core.services.action_builder.identity import Clue, Identity, Name, twins
from rowlift_core.services.action_builder.memo import IN_FILE, Memo
from rowlift_core.services.action_builder.person_fields import EntityType
from rowlift_core.services.batches import Round, Rows, State


class Newcomers:
    def __init__(self, rows: Rows, kind: EntityType) -> None:
        self.rows = rows
        self._kind = kind

    def ready(self, pending: Positions) -> list[int]:
        """The pending rows that can go side by side now.

        A row waits for the new records that it connects to. Rows that would make indistinguishable records go one
        at a time, so that after a lost reply a record can belong to only one of them."""
        positions: list[int] = pending.tolist()
        waiting = set(positions)
        awaited = {position: found & waiting for position, found in self._awaited(pending).items()}
        free = [one for one in positions if not awaited.get(one)]
        # In a circle, the later rows make the connections.
        free = free or [one for one in positions if one <= min(awaited[one])]
        # A record saved without its details looks like that of a row with only a name, so those rows go first.
        bare = {row.name for one in free if (row := self._identities.get(one)) and not row.marks}
        first: dict[object, int] = {}
        for position in free:
            row = self._identities.get(position)
            if not (row and row.marks and row.name in bare):
                first.setdefault((row.name, row.marks) if row else position, position)
        return list(first.values())

    def repeats(self, so_far: Round) -> set[int]:
        """Pending rows that would duplicate another. A row edited in Review is looked up alone, which misses these."""
        decided = set(where(pc.match_substring(self.rows.memos, '"is_decided":true')).tolist())
        gone, pending = (
            [(one, self._identities[one]) for one in rows.tolist() if one in self._identities and one not in decided]
            for rows in (so_far.uploaded, so_far.pending)
        )
        pending.sort(key=lambda one: -len(one[1].ids))
        return set(twins([*gone, *pending], is_person=self._kind.is_person))

    def resolve(self, stand_in: str, notes: State, record_ids: Mapping[int, str]) -> str | None:
        if stand_in.startswith(IN_FILE):
            return record_ids.get(self._positions.get(stand_in, -1))
        made: str | None = notes.get(stand_in, {}).get("id")
        return made

    def namesakes(self, position: int) -> dict[int, frozenset[Clue]]:
        """The other new rows of this one's name, with what sets each apart."""
        others = self._by_name[self._identities[position].name]
        return {one: self._identities[one].marks for one in others if one != position}

    def _awaited(self, pending: Positions) -> dict[int, set[int]]:
        memos = take(self.rows.memos, pending)
        naming = where(pc.match_substring(memos, IN_FILE))
        return {
            position: {self._positions.get(end.record_id, -1) for end in Memo.loads(memo).ends}
            for position, memo in zip(pending[naming].tolist(), take(memos, naming).to_pylist(), strict=True)
        }

    @cached_property
    def _identities(self) -> dict[int, Identity]:
        new = where(pc.match_substring(self.rows.memos, '"is_new":true'))
        rows = take_rows(self.rows.values, new).to_pylist()
        return {
            position: Identity.of_row(row, is_person=self._kind.is_person)
            for position, row in zip(new.tolist(), rows, strict=True)
        }

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {stand_in: position for position, row in self._identities.items() for stand_in in stand_ins(row)}

    @cached_property
    def _by_name(self) -> Mapping[Name, list[int]]:
        positions: defaultdict[Name, list[int]] = defaultdict(list)
        for position, row in self._identities.items():
            positions[row.name].append(position)
        return positions

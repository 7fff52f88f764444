"""Rows that go 300 at a time: those that an import cannot carry, and those that it left in doubt."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import orjson
import pyarrow.compute as pc

from rowlift_core.columns import Positions
from rowlift_core.services.batches import Done, Next, Outcome, Result, Work
from rowlift_core.services.marketo.api import PER_CALL, TOO_LARGE, Declined, Item, results, understood
from rowlift_core.services.marketo.confirming import then_confirm
from rowlift_core.services.marketo.finding import Finder
from rowlift_core.services.marketo.groups import Group
from rowlift_core.services.marketo.lookup import others_of
from rowlift_core.services.marketo.outgoing import Outgoing
from rowlift_core.services.marketo.reasons import refusal, skip_codes, skip_words
from rowlift_core.services.marketo.stages import Direct, packed, unpacked
from rowlift_core.services.marketo.stores import Action, Store

_BODY_BYTES = 900_000  # the limit is 1 MB
_LOST_CALL_SECONDS = 5  # how long a call whose answer was lost is given to finish
_FAULTS_TO_NARROW = 2
_FAULTS_TO_REJECT = 6  # by then a call of 300 has narrowed to one row, and that row has failed twice
_BLAMES_A_ROW = (TOO_LARGE, "609", "1001", "1003")  # whole-call errors that one row can cause
_COMPANY_LOCKED = "1021"
_COMPANY_FIELDS = frozenset(
    {"company", "site", "website", "industry", "sicCode", "mainPhone", "annualRevenue", "numberOfEmployees"}
    | {"billingStreet", "billingCity", "billingState", "billingPostalCode", "billingCountry"}
)
_ALREADY_SO = frozenset({"1015", "1037"})  # not on the list; at or past that status


def after_loss(work: Work, stage: Direct, now: float) -> Next:
    """Joining is safe to repeat. Anything else is read first, and narrowed down if Marketo keeps failing on it."""
    if not stage.joining:
        sent_at = work.sent_at.timestamp() if work.sent_at else now
        stage = replace(stage, in_doubt=True, not_before=sent_at + _LOST_CALL_SECONDS)
        if work.loss_status == 500:
            stage = replace(stage, faults=stage.faults + 1, fault=work.loss)
            if stage.faults >= _FAULTS_TO_NARROW:
                stage = replace(stage, size=-(-min(stage.size, len(stage.places(len(work.positions)))) // 8))
    return Next(stage.state, sent=True, doing="Checking which rows Marketo holds")


class DirectStep:
    """One step: perhaps a read, then one call that writes records or one that moves them into their group."""

    def __init__(self, work: Work, stage: Direct, store: Store, group: Group | None) -> None:
        self._work = work
        self._stage = stage
        self._store = store
        self._group = group
        self._todo = stage.places(len(work.positions))
        self._settled: list[int] = []
        self._synced = unpacked(stage.written).tolist()
        self._joining = list(stage.joining)
        self._outcomes: list[Outcome] = []
        self._wait = 0.0

    def run(self) -> Next | Done:
        if not self._joining:
            wrote = self._write(self._todo[: self._stage.size])
            if wrote or self._stage.in_doubt:
                return self._following()
        if self._joining:
            self._join()
        return self._following()

    def _write(self, places: Positions) -> bool:
        outgoing = self._outgoing(places)
        ids, held = self._read(outgoing) if self._stage.in_doubt else (outgoing.rows.record_ids.to_pylist(), set())
        others = others_of(outgoing.rows.memos).to_pylist()
        joins = dict(zip(places.tolist(), pc.is_valid(outgoing.membership).to_pylist(), strict=True))
        waiting: dict[Action, dict[int, dict[str, str | None]]] = {}
        for index, (place, row) in enumerate(zip(places.tolist(), outgoing.table.to_pylist(), strict=True)):
            if index in held or not outgoing.writes[index]:
                self._written(place, ids[index], joins[place])
            elif ids[index]:
                changes = {name: text for name, text in row.items() if name in outgoing.changes}
                waiting.setdefault(Action.UPDATE, {})[place] = changes | {self._store.id_field.name: ids[index]}
            elif outgoing.rows.undoing:
                self._settle(place, Result.REJECTED, "Marketo no longer has this record, so nothing was put back.")
            else:
                action = {None: Action.CREATE_OR_UPDATE, "": Action.CREATE}.get(others[index], Action.DUPLICATE)
                waiting.setdefault(action, {})[place] = row
        if not waiting:
            return False
        action, rows = next(iter(waiting.items()))
        early = self._stage.not_before - self._store.api.clock.now().timestamp()
        if action is not Action.UPDATE and early > 0:
            self._wait = min(early, _LOST_CALL_SECONDS)
            self._stage = replace(self._stage, not_before=0)
        elif len(places) == 1 and self._stage.faults >= _FAULTS_TO_REJECT:
            self._give_up(int(places[0]), unsearchable=bool(self._store.unsearchable(outgoing.keys)[0].as_py()))
        else:
            self._sync(action, rows, joins)
        return True

    def _read(self, outgoing: Outgoing) -> tuple[list[str | None], set[int]]:
        """Each row's record as it is now, and the rows whose record holds their values."""
        matches = Finder(self._store).find(outgoing.table, outgoing.rows.record_ids)
        others = others_of(outgoing.rows.memos).to_pylist()
        pairs = zip(matches.rows.tolist(), matches.ids.to_pylist(), strict=True)
        matches = matches.only(np.array([one not in (others[row] or "").split() for row, one in pairs], np.bool_))
        ids = pc.coalesce(outgoing.rows.record_ids, matches.single()[self._store.id_field.name]).to_pylist()
        holding = matches.holding(outgoing.table)
        for row, record_id in zip(holding.rows.tolist(), holding.ids.to_pylist(), strict=True):
            ids[row] = record_id
        return ids, set(holding.rows.tolist())

    def _sync(self, action: Action, rows: Mapping[int, Mapping[str, str | None]], joins: Mapping[int, bool]) -> None:
        bodies = [orjson.dumps(self._store.record(self._sendable(place, row))) for place, row in rows.items()]
        fitting = max(1, int(np.searchsorted(np.cumsum([len(body) + 1 for body in bodies]), _BODY_BYTES)))
        places = list(rows)[:fitting]
        try:
            reply = self._store.api.write(self._store.sync(action, [orjson.Fragment(one) for one in bodies[:fitting]]))
        except Declined as declined:
            if declined.code not in _BLAMES_A_ROW:
                raise
            if len(places) > 1:
                self._stage = replace(self._stage, size=len(places) // 2)
            else:
                self._settle(places[0], Result.REJECTED, refusal(declined.said))
            return
        self._stage = replace(self._stage, size=min(self._stage.size * 2, PER_CALL), faults=0)
        with understood():
            for place, answer in zip(places, results(reply), strict=True):
                self._take_answer(place, rows[place], answer, joins[place])

    def _sendable(self, place: int, row: Mapping[str, str | None]) -> Mapping[str, str | None]:
        if place not in self._stage.without_company:
            return row
        return {name: text for name, text in row.items() if name not in _COMPANY_FIELDS}

    def _take_answer(self, place: int, row: Mapping[str, str | None], answer: Item, joins: bool) -> None:
        filled = [name for name, text in row.items() if text is not None]
        company = [self._store.fields[name].label for name in filled if name in _COMPANY_FIELDS]
        spared = place in self._stage.without_company
        if answer["status"] in ("created", "updated"):
            warning = f"Marketo would not take {', '.join(company)} for this person. Set that in Marketo or your CRM."
            self._written(place, str(answer[self._store.id_field.name]), joins, warning if spared else "")
            if not spared:
                self._synced.append(place)
        elif _COMPANY_LOCKED in skip_codes(answer) and not spared and 0 < len(company) < len(filled) - 1:
            self._stage = replace(self._stage, without_company=(*self._stage.without_company, place))
        elif self._stage.in_doubt and skip_codes(answer) & {"1005", "1017"}:
            self._give_up(place, unsearchable=True)
        else:
            self._settle(place, Result.REJECTED, refusal(skip_words(answer)))

    def _give_up(self, place: int, *, unsearchable: bool) -> None:
        if unsearchable:
            reason = "Marketo's answer was lost, and it cannot search for a key with a comma. Look for it in Marketo."
            self._settle(place, Result.UNKNOWN, reason)
        else:
            reason = f"{self._stage.fault} It did so each time this row was sent. Check the row for unusual values."
            self._settle(place, Result.REJECTED, reason)
        self._stage = replace(self._stage, size=PER_CALL, faults=0)

    def _join(self) -> None:
        assert self._group
        self._joining.sort()
        outgoing = self._outgoing(np.array([place for place, _, _ in self._joining]))
        values = outgoing.membership.to_pylist()
        going = [index for index, value in enumerate(values) if value == values[0]]
        ids = [self._joining[index][1] for index in going]
        reply = self._store.api.write(self._group.move(ids, values[0], self._work.notes))
        with understood():
            for index, answer in zip(going, _in_order(results(reply), ids), strict=True):
                place, record_id, warning = self._joining[index]
                result = Result.UPLOADED
                if answer["status"] == "skipped" and not skip_codes(answer) & _ALREADY_SO:
                    verb = "add this person to" if values[0] else "take this person off"
                    said = f"Marketo would not {verb} {self._group.title}: {skip_words(answer)}. Do that in Marketo."
                    warning = f"{warning} {said}".strip()
                    result = Result.UPLOADED if outgoing.writes[index] else Result.REJECTED
                self._outcomes.append(Outcome(self._work.positions[[place]], result, warning, record_id))
        self._joining = [one for one, value in zip(self._joining, values, strict=True) if value != values[0]]

    def _written(self, place: int, record_id: str | None, joins: bool, warning: str = "") -> None:
        if joins and record_id:
            self._settled.append(place)
            self._joining.append((place, record_id, warning))
        else:
            self._settle(place, Result.UPLOADED, warning, record_id)

    def _settle(self, place: int, result: Result, reason: str, record_id: str | None = None) -> None:
        self._settled.append(place)
        self._outcomes.append(Outcome(self._work.positions[[place]], result, reason, record_id))

    def _outgoing(self, places: Positions) -> Outgoing:
        return Outgoing(self._work.all_rows.take(self._work.positions[places]), self._store, self._group)

    def _following(self) -> Next | Done:
        length = len(self._work.positions)
        todo = np.setdiff1d(self._todo, self._settled, assume_unique=True)
        synced = np.array(self._synced, np.int64)
        if not len(todo) and not self._joining:
            return then_confirm(self._work, synced, Done(tuple(self._outcomes)))
        stage = replace(
            self._stage, todo=packed(todo, length), written=packed(synced, length), joining=tuple(self._joining)
        )
        return Next(
            stage.state,
            self._wait,
            sent=stage.in_doubt or bool(stage.joining),
            doing="Checking which rows Marketo holds" if stage.in_doubt else "",
            progress=1 - len(todo) / length,
            outcomes=tuple(self._outcomes),
        )


def _in_order(answers: Sequence[Item], ids: Sequence[str]) -> Sequence[Item]:
    """Answers go by ID where each has one, and otherwise by position."""
    by_id = {str(answer.get("id") or answer.get("leadId")): answer for answer in answers}
    return [by_id[one] for one in ids] if by_id.keys() >= set(ids) else answers

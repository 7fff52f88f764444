"""The conversations that change a match. Each ends by handing the page one change, which can be undone."""

from collections.abc import Callable, Sequence
from functools import partial

from rowlift_core.mapping.fields import Field
from rowlift_core.mapping.recipe import Service
from rowlift_core.mapping.rules import Match, Rule
from rowlift_core.mapping.slots import ConnectionSlot, TagSlot, slot_of
from rowlift_core.watch import Watch
from rowlift_core.wizard import matching
from rowlift_core.wizard.answers import Answers
from rowlift_core.wizard.matching import Line, Matching
from rowlift_core.wizard.previews import ValueLine, allowed_values, time_zones, value_lines
from rowlift_gui.match.field_picker import field_picker
from rowlift_gui.match.options import OptionsDialog
from rowlift_gui.match.picker import Option
from rowlift_gui.match.source import Source
from rowlift_gui.match.values import ValuesDialog
from rowlift_gui.page import Page
from rowlift_gui.tasks import Lane

type Change = Callable[[Answers], Answers]


def is_tag(field: Field) -> bool:
    return isinstance(slot_of(field.name), TagSlot)


def is_connection(field: Field) -> bool:
    return isinstance(slot_of(field.name), ConnectionSlot)


def is_tag_of(connection: Field, field: Field) -> bool:
    slot = slot_of(field.name)
    return isinstance(slot, TagSlot) and slot.connection == slot_of(connection.name)


class Editing:
    def __init__(self, page: Page, state: Matching, change: Callable[[Change], None]) -> None:
        self._page, self._state, self._change = page, state, change

    async def choose_field(self, line: Line) -> None:
        suggested = [field for _, field in line.offers]
        if line.field and is_tag(line.field):  # the same tag, on one of the connections
            ending = f" › {line.field.label}"
            suggested = [field for field in self._state.fields if field.label.endswith(ending) and is_tag(field)]
        title = f"Which field should {_subject(line)} fill?"
        if (option := await self._pick(title, self._state.fields, line.match, suggested)) is None:
            return
        old, field = line.match, option.value
        if field:
            offered = next((one.match for one, its in line.offers if its == field), None)
            new = matching.pointing(old, field) if old else offered or Match(field.name, Rule(column=line.column))
            self._change(lambda now: matching.putting(now, old, new, field))
        elif old:
            self._change(lambda now: matching.removing(now, old))

    async def also_send(self, line: Line) -> None:
        assert line.match is not None
        option = await self._pick(f"Which other field should {_subject(line)} fill?", self._state.fields)
        if option and (field := option.value):
            rule = Rule(**line.match.rule.model_dump(include={"column", "columns", "value", "join"}))
            self._change(lambda now: matching.putting(now, None, Match(field.name, rule), field))

    async def add(self, title: str, source: Source, wanted: Callable[[Field], bool] = lambda _: True) -> None:
        option = await self._pick(title, list(filter(wanted, self._state.fields)))
        if option and option.value:
            await self.options(option.value, None, source)

    async def options(self, field: Field, old: Match | None, source: Source = Source.COLUMN) -> None:
        page, answers = self._page, self._state.answers
        if field.zone:
            await page.work(lambda _: time_zones(), "Listing time zones", lane=Lane.SIDE)
        facts = answers.edits.cells, answers.recipe.phone_country, field, old.rule if old else None, source
        dialog = OptionsDialog(page, page.session.runner, *facts)
        if await dialog.ask() and (rule := dialog.rule):
            self._change(lambda now: matching.putting(now, old, Match(field.name, rule), field))

    async def match_values(self, line: Line) -> None:
        page, state, old, field = self._page, self._state, line.match, line.field
        assert old is not None
        assert field is not None

        def tally(_: Watch) -> tuple[list[ValueLine], Sequence[str]]:
            lines = value_lines(state.answers.edits.cells, field, old.rule.changed(create=False))
            return lines, allowed_values(field) or state.destination.known_values(field)

        lines, known = await page.work(tally, "Counting the values", key="values")
        dialog = ValuesDialog(page, page.session.runner, field, lines, known, create=old.rule.create)
        if await dialog.ask():
            rule = matching.remapped(old.rule, dialog.chosen).changed(create=dialog.creates)
            self._change(lambda now: matching.putting(now, old, Match(field.name, rule), field))

    async def _pick(
        self, title: str, fields: Sequence[Field], current: Match | None = None, suggested: Sequence[Field] = ()
    ) -> Option[Field | None] | None:
        state = self._state
        takes_ids = state.answers.recipe.service is Service.ACTION_BUILDER and fields is state.fields
        added_id = partial(matching.added_id_field, state.destination) if takes_ids else lambda _: None
        matches = state.answers.matches
        picker = field_picker(
            self._page, title, fields, matches, current=current, suggested=suggested, added_id=added_id
        )
        return await picker.choose()


def _subject(line: Line) -> str:
    return "the fixed value" if line.column is None else f"“{line.column}”"

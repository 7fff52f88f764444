"""Which field does each column fill?"""

from collections.abc import Callable

from rowlift_core.checking.checked import Checked
from rowlift_core.checking.filling import Query
from rowlift_core.mapping.fields import Field, Kind
from rowlift_core.mapping.values.outcome import Cause
from rowlift_core.reading.sheet import Sheet
from rowlift_core.watch import Watch
from rowlift_core.wizard import matching
from rowlift_core.wizard.matching import Matching
from rowlift_core.wizard.previews import ColumnProfile, countries, profile, sent_row
from rowlift_core.wizard.roster import further_offers
from rowlift_core.wizard.wizard import Wizard
from rowlift_core.words import counted
from rowlift_gui.match.editing import Change
from rowlift_gui.match.needs import Needs
from rowlift_gui.match.recipes import open_recipe, save_recipe
from rowlift_gui.match.table import FIELD, SENT, LinesTable, Preview
from rowlift_gui.match.tips import Tips
from rowlift_gui.match.tools import Actions, RowChooser
from rowlift_gui.page import Page
from rowlift_gui.session import Session, Step
from rowlift_gui.tasks import Lane
from rowlift_gui.theme import Tone
from rowlift_gui.widgets.buttons import Button
from rowlift_gui.widgets.focus import order_tabs
from rowlift_gui.widgets.inputs import SearchBox, Select
from rowlift_gui.widgets.layout import add, boxed, column, row
from rowlift_gui.widgets.notices import EmptyState
from rowlift_gui.widgets.text import Label


class MatchPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Which field does each column fill?", "Next: review", Step.DESTINATION)
        self._suggester = matching.Suggester()
        self._state: Matching | None = None
        self._checked: Checked | None = None
        self._misfits: dict[str, int] = {}
        self._unknown: set[str] = set()  # the fields that are given values which they do not allow
        self._profiled: Sheet | None = None
        self._profiles: dict[str, ColumnProfile] = {}
        self._going_on = False

        self._actions = Actions(self, self._change)
        self._needs = Needs(self._answer, self._fill)
        self._table, self._row, self._search = LinesTable(), RowChooser(), SearchBox("Find a column")
        self._tips = Tips(self._change, self._actions.match_values_of, self._table.setFocus)
        self._search.setFixedWidth(190)
        self._country = Select[str]("Country for phones", on_choice=self._set_country)
        self._country.setToolTip("For phone numbers that have no country code, in rows that name no country.")
        self._phones = boxed(row(Label("Phones are in", "muted"), self._country))
        self._accept_all = Button("", self._accept_sure, icon="spark")
        self._waiting = EmptyState("spark", "Matching your columns", "Rowlift is looking at their names and values.")
        above = row(self._search, self._actions.adding, None, Label("Preview row", "muted"), self._row)
        below = row(self._actions.for_line, None, self._phones)
        self._content = boxed(column(above, (self._table, 1), below, self._tips))  # so that a tip moves no line
        add(self.body, self._needs, (self._content, 1), (self._waiting, 1))
        self._recipes = boxed(
            row(
                Button("Open recipe…", lambda: self.start(open_recipe(self, self._refresh)), "quiet", "folder"),
                Button("Save recipe…", lambda: self.start(save_recipe(self)), "quiet", "save"),
                gap=0,
            )
        )
        add(self.footer, self._recipes, self._accept_all)

        self._search.searched.connect(self._draw_lines)
        self._row.valueChanged.connect(self._draw_lines)
        self._table.moved.connect(self._draw_actions)
        self._table.opened.connect(self._actions.choose_field)
        self._table.pushed.connect(
            lambda _, at: self._actions.accept() if at == FIELD else self._actions.match_values()
        )
        self._table.doubleClicked.connect(lambda index: None if index.column() == FIELD else self._actions.options())

    def enter(self) -> None:
        wizard, state = self.session.wizard, self._state
        self._going_on, self._checked = False, None
        if state is None or state.sheet is not wizard.sheet:
            self._search.clear()
            self._table.draw((), "", {}, None)
            self._table.scrollToTop()
        self._state, self._unknown = None, set()
        self.subtitle.setText("")
        self._needs.draw((), ())
        self._accept_all.hide()
        self._show_content(False)
        self._refresh()

    def leave(self) -> None:
        if not self._going_on:  # Review needs the check that is under way
            super().leave()

    def proceed(self) -> None:
        self._going_on = True
        self.session.go(Step.REVIEW)

    @property
    def can_undo(self) -> bool:
        return self._state is not None and self._state.can_undo

    @property
    def can_redo(self) -> bool:
        return self._state is not None and self._state.can_redo

    def undo(self) -> None:
        self._refresh(Wizard.undo)

    def redo(self) -> None:
        self._refresh(Wizard.redo)

    def _change(self, change: Change) -> None:
        self._refresh(lambda wizard: wizard.change(change(wizard.answers)))

    def _answer(self, query: Query, value: bool | str) -> None:
        self._change(lambda now: now.answering(query, value))
        self._table.setFocus()

    def _fill(self, field: Field) -> None:
        self._table.setFocus()  # the button that has it is about to go
        self._actions.fill(field)

    def _set_country(self, code: str) -> None:
        self._change(lambda now: now.with_recipe(phone_country=code))

    def _accept_sure(self) -> None:
        if state := self._state:
            self._change(lambda now: matching.accepting(now, state.sure_offers))
            self._table.setFocus()

    def _refresh(self, act: Callable[[Wizard], None] = lambda _: None) -> None:
        self.banner.clear()
        self.start(self._redraw(self.session.wizard, act))

    async def _redraw(self, wizard: Wizard, act: Callable[[Wizard], None]) -> None:
        """The lines come first, as checking every row of a long file takes a moment."""

        def lay_out(_: Watch) -> Matching:
            act(wizard)
            made = self._suggester.suggestions(wizard)
            return matching.matching_of(wizard, (*made, *further_offers(wizard, made)))

        earlier = self._state
        self._state = state = await self.work(lay_out, "Matching your columns", key="draw", cancellable=False)
        self._checked = None
        self._draw(state)
        if earlier is None:
            self._table.setFocus()
        elif earlier.answers.edits is not state.answers.edits and earlier.destination is state.destination:
            self.banner.say("That changed an edit that was made on the Review page.", Tone.WARNING)
        if earlier and len(added := [one for one in state.answers.matches if one not in earlier.answers.matches]) == 1:
            self._table.reveal(added[0])
        if state.sheet is not self._profiled:
            self.start(self._profile(state))
        if any(line.field and line.field.kind is Kind.PHONE for line in state.lines):
            self.start(self._offer_countries())
        else:
            self._phones.hide()
        self._checked = await self.work(wizard.check, "Checking every row", key="draw")
        self._misfits = matching.misfits(self._checked)
        refused = (one.field for one in self._checked.problems if one.rejects and one.cause is Cause.NOT_ALLOWED)
        self._unknown = {name for name in refused if name and self._misfits.get(name)}
        self._draw(state)

    async def _profile(self, state: Matching) -> None:
        self._profiled, self._profiles = state.sheet, {}
        found = await self.work(lambda _: profile(state.sheet.cells), "Reading", key="profile", lane=Lane.SIDE)
        self._profiles = {one.name: one for one in found}
        self._draw_lines()

    async def _offer_countries(self) -> None:
        if not self._country.count():
            self._country.set_options(await self.work(lambda _: countries(), "Reading", key="places", lane=Lane.SIDE))
        if self._state:
            self._country.set_value(self._state.answers.recipe.phone_country.upper())
            self._phones.show()

    def _show_content(self, shown: bool) -> None:
        self._content.setVisible(shown)
        self._waiting.setVisible(not shown)
        self._recipes.setEnabled(shown)
        self.primary.setEnabled(shown)

    def _draw(self, state: Matching) -> None:
        queries = self._checked.queries if self._checked else ()
        matched = len({line.column for line in state.lines if line.match} - {None})
        offers = sum(bool(line.offers) for line in state.lines)
        summary = f"{matched:,} of {counted(len(state.sheet.columns), 'column')} will go to {state.destination.title}."
        self.subtitle.setText(f"{summary} {counted(offers, 'suggestion')} to look at." if offers else summary)
        self._show_content(True)
        self._needs.draw(queries, state.missing)
        self._tips.draw(None if queries or state.missing else state, self._unknown)
        self._accept_all.setText(f"Accept {counted(len(state.sure_offers), 'sure suggestion')}")
        self._accept_all.setVisible(bool(state.sure_offers))
        self.primary.setEnabled(not (state.obstacle or queries))
        self.hint.setText(
            "Answer the question above."
            if queries
            else "Fill the required fields."
            if state.missing
            else state.obstacle or ""
        )
        self._row.set_numbers(state.sheet.row_numbers)
        self._draw_lines()
        order_tabs(self)
        self.session.changed.emit()

    def _draw_lines(self) -> None:
        if (state := self._state) is None:
            return
        preview, position = None, self._row.position
        if (checked := self._checked) is not None and position >= 0:
            values = {one.binding.field.name: one for one in sent_row(checked, position)}
            asked = frozenset(query.field for query in checked.queries)
            preview = Preview(state.answers.edits.cells.slice(position, 1), values, self._misfits, asked)
            self._table.set_header(SENT, f"Row {state.sheet.row_numbers[position]}, as it will be sent")
        self._table.draw(state.lines, self._search.text(), self._profiles, preview)
        self._draw_actions()

    def _draw_actions(self) -> None:
        if self._state:
            self._actions.draw(self._state, self._table.line)

"""One job, from opening a file to freezing its rows. The window and the command line both drive this.

Methods that take a `watch` are slow. Call them one at a time, from any one thread; the values that they leave in
the attributes are unchangeable, so another thread may draw them meanwhile.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from datetime import timedelta
from itertools import chain
from pathlib import Path
from typing import Any

from rowlift_core.accounts import Account
from rowlift_core.checking.checked import Checked
from rowlift_core.checking.checker import Checker
from rowlift_core.checking.edits import Edits
from rowlift_core.columns import Column
from rowlift_core.comparing.comparer import Comparer
from rowlift_core.comparing.comparison import Comparison
from rowlift_core.errors import RowliftError
from rowlift_core.mapping.fields import Field
from rowlift_core.mapping.recipe import Recipe, Service, Target
from rowlift_core.mapping.recipe_file import save_recipe
from rowlift_core.mapping.slots import matches_of, with_matches
from rowlift_core.mapping.suggesting.suggest import Suggestion, suggest
from rowlift_core.reading.options import ReadOptions
from rowlift_core.reading.reader import read_file, read_pasted
from rowlift_core.reading.sheet import Sheet
from rowlift_core.services.api import Api
from rowlift_core.services.connector import Choice, Connector, Destination
from rowlift_core.watch import Watch
from rowlift_core.wizard.answers import Answers
from rowlift_core.wizard.context import Context
from rowlift_core.wizard.fitting import bind, fit_columns, fit_fields
from rowlift_core.wizard.memory import Offer, without_overwrite
from rowlift_core.words import listed

# Older reads are made again before they decide what is sent.
_FRESH_FOR = timedelta(minutes=10)


def _needed[T](value: T | None, message: str) -> T:
    if value is None:
        raise RowliftError(message)
    return value


class Wizard:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.path: Path | None = None
        self.sheet: Sheet | None = None
        self.connector: Connector[Any] | None = None
        self.destination: Destination | None = None
        self.suggestions: tuple[Suggestion, ...] = ()
        self.checked: Checked | None = None  # None whenever the answers have changed since
        self.comparison: Comparison | None = None  # likewise
        self.earlier_reasons: Column | None = None  # in a retry, why each row failed before
        self.recipe = Recipe(service=Service.MARKETO)
        self._edits: Edits | None = None
        self._past: list[Answers] = []
        self._future: list[Answers] = []
        self._pasted: str | None = None
        self._only_some_rows = False
        self._checker: Checker | None = None
        self._comparer: Comparer | None = None

    # The file

    def open_file(
        self,
        path: Path,
        watch: Watch | None = None,
        first_rows: Callable[[Sheet], None] | None = None,
        options: ReadOptions | None = None,
    ) -> Sheet:
        """Start on a new file. The account and target stay; the matches and edits go."""
        return self._start_on(read_file(path, options, watch, first_rows), path, None, options)

    def paste(self, text: str) -> Sheet:
        return self._start_on(read_pasted(text), None, text, None)

    def take_up(self, sheet: Sheet, recipe: Recipe, source: Path | None) -> None:
        """Work on rows kept from an earlier upload, with its recipe."""
        self._start_on(sheet, source, None, None)
        self._only_some_rows, self.destination = True, None
        self.recipe = without_overwrite(recipe).changed(file=ReadOptions())

    @property
    def can_read_again(self) -> bool:
        return self._pasted is not None or (self.path is not None and not self._only_some_rows)

    def read_again(self, options: ReadOptions, watch: Watch | None = None) -> Sheet:
        """Read the same file another way. Edits go, and so do the matches of columns that are no longer there."""
        if self._pasted is not None:
            sheet = read_pasted(self._pasted, options)
        else:
            sheet = read_file(
                _needed(self.path if self.can_read_again else None, "Choose a file first."), options, watch
            )
        kept, _ = fit_columns(matches_of(self.recipe), sheet.columns, {})
        self._use_sheet(sheet, with_matches(self.recipe, kept).changed(file=options))
        return sheet

    # Recipes

    def offer(self) -> Offer | None:
        return self.context.memory.offer(self._sheet.columns)

    def use_recipe(self, recipe: Recipe, watch: Watch | None = None, offer: Offer | None = None) -> list[str]:
        """Adopt a recipe, and say what of it this file cannot fill. Follow with `connect` and `set_target`."""
        unanswered = {"hidden_rows": None}
        if self.can_read_again and recipe.file.model_copy(update=unanswered) != self.recipe.file.model_copy(
            update=unanswered
        ):
            self.read_again(recipe.file, watch)
        kept, complaints = fit_columns(matches_of(recipe), self._sheet.columns, offer.change.renamed if offer else {})
        if self.account and self.account.service is not recipe.service:
            self.connector = None
        self._use_destination(None, with_matches(recipe, kept))
        return complaints

    def save_recipe(self, path: Path) -> None:
        if self.path and path.exists() and self.path.exists() and path.samefile(self.path):
            raise RowliftError(f"{path.name} is the file that you loaded. Choose another name for the recipe.")
        save_recipe(path, self.recipe)
        self.remember()

    def remember(self) -> None:
        """Keep this recipe to offer again. That is a courtesy, and never worth failing for."""
        if self.account and self.destination:
            used = {column for match in matches_of(self.recipe) for column in match.rule.sources}
            declined = {column for one in self.suggestions if one.sure for column in one.match.rule.sources} - used
            sheet, about = self._sheet, {"account": self.account.name, "title": self.destination.title}
            with suppress(RowliftError, OSError):
                self.context.memory.note_recipe(self.recipe, sheet.columns, declined, file_name=sheet.name, **about)

    # The destination

    @property
    def account(self) -> Account | None:
        return self.connector.api.account if self.connector else None

    def use_account(self, account: Account) -> None:
        """Choose the account, without calling it. Follow with `set_target`."""
        same = self.account is not None and self.account.identity == account.identity
        self.connector = self.context.connect(account)
        recipe = self.recipe
        if account.service is not recipe.service:
            recipe = Recipe(service=account.service, file=recipe.file, name=recipe.name)
        if self._edits and not same:
            self._edits = replace(self._edits, decisions={})
        self._use_destination(None, recipe)

    def connect(self, account: Account, watch: Watch | None = None) -> str:
        """Choose the account and test it. Returns a sentence about what was reached."""
        self.use_account(account)
        with self.watching(watch):
            return self._connector.test()

    def choices(self, key: str, target: Target, search: str = "", watch: Watch | None = None) -> list[Choice]:
        with self.watching(watch):
            return self._connector.choices(key, target, search)

    def set_target(self, target: Target, watch: Watch | None = None) -> list[str]:
        """Read the target's fields, and say which matches have none there."""
        recipe = self.recipe.changed(target=target)
        if self._only_some_rows or (self.sheet is not None and self.sheet.is_report):
            recipe = without_overwrite(recipe)  # a part of a file must never replace the whole
        with self.watching(watch):
            destination = self._connector.open(recipe.target)
            kept, complaints = fit_fields(matches_of(recipe), destination)
        self._use_destination(destination, with_matches(recipe, kept))
        return complaints

    def watching(self, watch: Watch | None) -> AbstractContextManager[None]:
        api: Api = self._connector.api
        return api.watched(watch)

    # Matching, and every other answer

    def find_suggestions(self) -> tuple[Suggestion, ...]:
        """For what is not matched yet. Nothing is applied."""
        destination, answers = self._destination, self.answers
        remembered = self.context.memory.choices(self.recipe, destination.title)
        # A connection's own tags are fields only once something names them.
        named, _ = fit_fields(chain.from_iterable(remembered.values()), destination)
        fields = dict.fromkeys([*destination.fields, *(destination.field(match.field) for match in named)])
        return tuple(suggest(answers.edits.cells, list(fields), answers.matches, remembered))

    def suggest(self) -> tuple[Suggestion, ...]:
        """Apply the sure suggestions. Returns them with the unsure ones."""
        self.suggestions = self.find_suggestions()
        sure = (one.match for one in self.suggestions if one.sure)
        self._set(self.answers.with_matches([*self.answers.matches, *sure]))
        return self.suggestions

    def missing(self) -> list[Field]:
        """The required fields that are not matched yet."""
        return self._destination.missing([match.field for match in matches_of(self.recipe)])

    def unmatched(self) -> str | None:
        """Why the matches are not enough to go on with."""
        if missing := self.missing():
            names = listed(one.label if one.label == one.name else f"{one.label} ({one.name})" for one in missing)
            return f"{names} must be filled in {self._destination.title}. Match a column, or give a fixed value."
        return None if matches_of(self.recipe) else "No column is matched to a field. Match at least one."

    @property
    def answers(self) -> Answers:
        return Answers(self.recipe, _needed(self._edits, "Choose a file first."))

    def change(self, answers: Answers, *, undoable: bool = True) -> None:
        """Every edit, fix and match comes through here, so every one can be undone."""
        self._past = [*self._past, self.answers] if undoable else []
        self._future.clear()
        self._set(answers)

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def undo(self) -> None:
        self._travel(self._past, self._future)

    def redo(self) -> None:
        self._travel(self._future, self._past)

    # Reviewing

    def check(self, watch: Watch | None = None) -> Checked:
        """Check every row, without calling the service. Works on incomplete matches too."""
        if self.checked is None:
            answers = self.answers
            self._checker = self._checker or Checker(self._sheet, self._destination)
            bindings = bind(answers.matches, self._destination)
            self.checked = self._checker.check(bindings, answers.edits, answers.recipe, watch or Watch())
        return self.checked

    def compare(self, watch: Watch | None = None) -> Comparison:
        """Check, then compare with the service. Needs complete matches, and no open question."""
        if reason := self.unmatched():
            raise RowliftError(reason)
        checked = self.check(watch)
        if checked.queries:
            raise RowliftError(checked.queries[0].text)
        if self.comparison is None:
            self._comparer = self._comparer or Comparer(self._destination)
            with self.watching(watch):
                self.comparison = self._comparer.compare(checked, self.answers.edits.decisions, self.recipe)
        return self.comparison

    def forget_comparison(self, *, if_stale: bool = False) -> None:
        """Make the next comparison read the service again."""
        if if_stale and self.comparison and self.context.clock.now() - self.comparison.finished < _FRESH_FOR:
            return
        self._destination.forget_reads()
        self._comparer = self.comparison = None

    @property
    def _sheet(self) -> Sheet:
        return _needed(self.sheet, "Choose a file first.")

    @property
    def _connector(self) -> Connector[Any]:
        return _needed(self.connector, "Choose an account first.")

    @property
    def _destination(self) -> Destination:
        return _needed(self.destination, "Choose where the rows should go first.")

    def _start_on(self, sheet: Sheet, path: Path | None, pasted: str | None, options: ReadOptions | None) -> Sheet:
        self.path, self._pasted, self._only_some_rows, self.destination = path, pasted, False, None
        self.earlier_reasons = None
        target = without_overwrite(self.recipe).target.changed(status=None, new_fields=())
        self._use_sheet(sheet, Recipe(service=self.recipe.service, target=target, file=options or ReadOptions()))
        return sheet

    def _use_sheet(self, sheet: Sheet, recipe: Recipe) -> None:
        self.sheet, self._edits = sheet, Edits(sheet.cells)
        self._use_destination(self.destination, recipe)

    def _use_destination(self, destination: Destination | None, recipe: Recipe) -> None:
        self.destination, self.recipe, self.suggestions = destination, recipe, ()
        self._checker = self._comparer = self.checked = self.comparison = None
        self._past, self._future = [], []

    def _set(self, answers: Answers) -> None:
        self.recipe, self._edits = answers.recipe, answers.edits
        self.checked = self.comparison = None

    def _travel(self, source: list[Answers], behind: list[Answers]) -> None:
        if source:
            behind.append(self.answers)
            self._set(source.pop())

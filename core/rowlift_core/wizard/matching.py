"""The Match page's lines, the fields that it offers, and the changes that it makes to the matches."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from rowlift_core.checking.checked import Checked
from rowlift_core.errors import RowliftError
from rowlift_core.mapping.fields import Field, Holds
from rowlift_core.mapping.recipe import Recipe, Service
from rowlift_core.mapping.rules import Match, Rule
from rowlift_core.mapping.slots import PROGRAM_STATUS, ConnectionSlot, TagSlot, matches_of, slot_of
from rowlift_core.mapping.suggesting.suggest import Suggestion
from rowlift_core.reading.sheet import Sheet
from rowlift_core.services.action_builder.person_fields import ADDED_PREFIX
from rowlift_core.services.connector import Destination
from rowlift_core.watch import Watch
from rowlift_core.wizard.answers import Answers
from rowlift_core.wizard.fitting import fit_columns, fit_fields
from rowlift_core.wizard.memory import without_overwrite
from rowlift_core.wizard.wizard import Wizard
from rowlift_core.words import loose

# These say where a value comes from and how it is cut up. The rest of a rule is about its field.
_SOURCE_KEYS = {"column", "columns", "value", "join", "part", "split", "item", "case"}


@dataclass(frozen=True)
class Line:
    """A column with one of its matches, a column with none, or a fixed value."""

    column: str | None
    match: Match | None = None
    field: Field | None = None
    reason: str = ""
    offers: tuple[tuple[Suggestion, Field], ...] = ()  # suggestions that wait to be accepted, the best first
    repeats: bool = False  # the line above is for the same column


@dataclass(frozen=True, eq=False)
class Matching:
    """Everything that the Match page draws, short of checking the rows."""

    sheet: Sheet
    answers: Answers
    destination: Destination
    lines: tuple[Line, ...]
    fields: tuple[Field, ...]  # those to choose from
    missing: tuple[Field, ...]
    obstacle: str | None
    can_undo: bool
    can_redo: bool

    @property
    def takes_slots(self) -> bool:
        return self.answers.recipe.service is Service.ACTION_BUILDER

    @property
    def sure_offers(self) -> list[Suggestion]:
        return [one for line in self.lines for one, _ in line.offers if one.sure]


class Suggester:
    """Suggests once for a file and a destination, so that going back and forth undoes nothing."""

    def __init__(self) -> None:
        self._sheet: Sheet | None = None
        self._place: object = None
        self._found: tuple[Suggestion, ...] = ()

    def suggestions(self, wizard: Wizard) -> tuple[Suggestion, ...]:
        """The sure ones are applied, unless a recipe or the user has matched columns already."""
        destination, matches = wizard.destination, wizard.answers.matches
        if destination is None or wizard.account is None:
            raise RowliftError("Go back, and choose where the rows should go.")
        place = wizard.account.identity, destination.title, [field.name for field in destination.fields]
        if wizard.sheet is not self._sheet or place != self._place:
            is_unmatched = all(match.field == PROGRAM_STATUS for match in matches)
            self._found = wizard.suggest() if is_unmatched else wizard.find_suggestions()
            self._sheet, self._place = wizard.sheet, place
        wizard.suggestions = self._found  # so that the ones turned down are remembered
        return self._found


def matching_of(wizard: Wizard, suggestions: Sequence[Suggestion]) -> Matching:
    sheet, destination, answers = wizard.sheet, wizard.destination, wizard.answers
    assert sheet is not None
    assert destination is not None
    return Matching(
        sheet=sheet,
        answers=answers,
        destination=destination,
        lines=tuple(_lines(answers, destination, suggestions)),
        fields=tuple(_offered_fields(destination, answers.matches, answers.recipe.service)),
        missing=tuple(wizard.missing()),
        obstacle=wizard.unmatched(),
        can_undo=wizard.can_undo,
        can_redo=wizard.can_redo,
    )


def _lines(answers: Answers, destination: Destination, suggestions: Sequence[Suggestion]) -> list[Line]:
    """In the file's order, with the fixed values last."""
    matches = answers.matches
    reasons = {(one.match.field, one.match.rule.sources): one.reason for one in suggestions}
    by_column: dict[str | None, list[Line]] = {name: [] for name in (*answers.edits.cells.column_names, None)}
    for match in matches:
        field, reason = destination.field(match.field), reasons.get((match.field, match.rule.sources), "")
        for column in dict.fromkeys(match.rule.sources or (None,)):
            its = by_column[column]
            its.append(Line(column, match, field, reason, repeats=bool(its and column)))
    filled = {match.field for match in matches}
    offers: dict[str | None, list[tuple[Suggestion, Field]]] = {}
    for one in suggestions:
        if one.match.field not in filled:
            offers.setdefault(one.match.rule.sources[0], []).append((one, destination.field(one.match.field)))
    for column, its in by_column.items():
        if column is not None and not its:
            its.append(Line(column, offers=tuple(offers.get(column, ()))))
    return [line for its in by_column.values() for line in its]


def _offered_fields(destination: Destination, matches: Sequence[Match], service: Service) -> list[Field]:
    """The destination's fields, then each matched connection's own tags, and one more connection of its kind."""
    fields = {field.name: field for field in destination.fields if not field.hidden}
    more = _connection_fields(fields, matches) if service is Service.ACTION_BUILDER else ()
    for name in [*more, *(match.field for match in matches)]:
        if name not in fields:
            fields[name] = destination.field(name)
    return list(fields.values())


def added_id_field(destination: Destination, prefix: str) -> Field | None:
    """The field for an ID prefix that an Action Builder administrator added, which the API cannot list."""
    with suppress(RowliftError):
        return destination.field(ADDED_PREFIX + prefix.strip())
    return None


def pointing(match: Match, field: Field) -> Match:
    """The same source for another field. What was chosen for the old field, such as clearing it, stays behind."""
    if field.name == match.field:
        return match
    return Match(field.name, Rule(**match.rule.model_dump(include=_SOURCE_KEYS, exclude_defaults=True)))


def putting(answers: Answers, old: Match | None, new: Match, field: Field) -> Answers:
    """Add a match, or put it in the place of `old`. A field that holds one value loses its earlier match."""
    matches = list(answers.matches)
    place = matches.index(old) if old in matches else None
    moves = old is None or old.field != new.field
    if old and place is not None and moves:
        was, now = slot_of(old.field), slot_of(new.field)
        if isinstance(was, ConnectionSlot) and isinstance(now, ConnectionSlot) and was.entity_type == now.entity_type:
            matches = [_moving_tag(match, was, now) for match in matches]
    before, after = (matches, []) if place is None else (matches[:place], matches[place + 1 :])

    def kept(others: list[Match]) -> list[Match]:
        displaces = moves and field.holds is not Holds.SEVERAL
        return [one for one in others if one != new and not (displaces and one.field == new.field)]

    answers = answers.with_matches([*kept(before), new, *kept(after)])
    # What becomes of a stored value is decided for the field, however many columns fill it.
    return answers.with_rule(new.field, write=new.rule.write) if old and old.rule.write != new.rule.write else answers


def remapped(rule: Rule, chosen: Mapping[str, str | None]) -> Rule:
    """Send some values as others. None takes an earlier choice back."""
    decided = set(map(loose, chosen))
    kept = {typed: sent for typed, sent in rule.map.items() if loose(typed) not in decided}
    return rule.changed(map=kept | {typed: sent for typed, sent in chosen.items() if sent is not None})


def removing(answers: Answers, match: Match) -> Answers:
    return answers.with_matches(one for one in answers.matches if one != match)


def accepting(answers: Answers, suggestions: Iterable[Suggestion]) -> Answers:
    """Apply those whose field is still free."""
    matches = list(answers.matches)
    for one in suggestions:
        if all(match.field != one.match.field for match in matches):
            matches.append(one.match)
    return answers.with_matches(matches)


def other_destination(wizard: Wizard, recipe: Recipe, watch: Watch) -> str | None:
    """The title of the destination that a recipe names, where that is another one in this account."""
    connector, destination = wizard.connector, wizard.destination
    assert connector is not None
    assert destination is not None
    if recipe.service is not wizard.recipe.service:
        raise RowliftError(
            f"That recipe is for {recipe.service.label}, and these rows are going to {wizard.recipe.service.label}. "
            "Open another recipe, or go back and choose another destination."
        )
    try:
        with wizard.watching(watch):
            title = connector.open(without_overwrite(recipe).target).title
    except RowliftError:
        if recipe.target.subdomain:  # made for another organization, perhaps
            raise
        return None
    return None if title == destination.title else title


def adopt(wizard: Wizard, recipe: Recipe, watch: Watch, *, with_destination: bool) -> list[str]:
    """Take a recipe's matches and settings, keeping the file as it was read. Says what of it did not fit."""
    if with_destination:
        wizard.set_target(without_overwrite(recipe).target, watch)
    assert wizard.destination is not None
    answers, own = wizard.answers, wizard.recipe
    kept, lacking = fit_columns(matches_of(recipe), answers.edits.cells.column_names, {})
    kept, unknown = fit_fields(kept, wizard.destination)
    if all(match.field != PROGRAM_STATUS for match in kept):
        kept += (match for match in answers.matches if match.field == PROGRAM_STATUS)
    file = own.file.model_copy(update={"hidden_rows": recipe.file.hidden_rows or own.file.hidden_rows})
    wizard.change(replace(answers, recipe=recipe.changed(target=own.target, file=file)).with_matches(kept))
    return lacking + unknown


def misfits(checked: Checked) -> dict[str, int]:
    """For each field, how many rows it rejects."""
    counts: dict[str, int] = {}
    for problem in checked.problems:
        if problem.rejects and problem.field:
            counts[problem.field] = counts.get(problem.field, 0) + int((~checked.left_out[problem.rows]).sum())
    return counts


def _connection_fields(names: Iterable[str], matches: Sequence[Match]) -> Iterator[str]:
    tags = [slot for slot in map(slot_of, names) if isinstance(slot, TagSlot)]
    for match in matches:
        if isinstance(connection := slot_of(match.field), ConnectionSlot):
            yield from (replace(tag, connection=connection).name for tag in tags)
            yield replace(connection, number=connection.number + 1).name


def _moving_tag(match: Match, was: ConnectionSlot, now: ConnectionSlot) -> Match:
    slot = slot_of(match.field)
    if isinstance(slot, TagSlot) and slot.connection == was:
        return Match(replace(slot, connection=now).name, match.rule)
    return match

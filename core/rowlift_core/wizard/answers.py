"""Everything that the user has decided, as one value that undo and redo can stack."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from rowlift_core.checking.edits import Edits
from rowlift_core.checking.filling import Query
from rowlift_core.mapping.recipe import Recipe
from rowlift_core.mapping.rules import Match
from rowlift_core.mapping.slots import matches_of, with_matches


@dataclass(frozen=True, eq=False)
class Answers:
    recipe: Recipe
    edits: Edits

    @property
    def matches(self) -> tuple[Match, ...]:
        return matches_of(self.recipe)

    def with_recipe(self, **changes: object) -> Answers:
        return replace(self, recipe=self.recipe.changed(**changes))

    def with_edits(self, edits: Edits) -> Answers:
        return replace(self, edits=edits)

    def with_matches(self, matches: Iterable[Match]) -> Answers:
        return replace(self, recipe=with_matches(self.recipe, matches))

    def with_rule(self, field: str, **changes: object) -> Answers:
        """Change every rule that fills a field."""
        return self.with_matches(
            Match(field, match.rule.changed(**changes)) if match.field == field else match for match in self.matches
        )

    def with_value_map(self, field: str, more: dict[str, str]) -> Answers:
        """Send some values as others. A value that an earlier map produced may be mapped on."""

        def extended(match: Match) -> Match:
            earlier = {typed: more.get(sent, sent) for typed, sent in match.rule.map.items()}
            return Match(field, match.rule.changed(map=earlier | more))

        return self.with_matches(extended(match) if match.field == field else match for match in self.matches)

    def answering(self, query: Query, value: bool | str) -> Answers:
        answer = {query.question.key: value}
        if query.field is None or query.rule is None:
            return self.with_recipe(file=self.recipe.file.model_copy(update=answer))
        asked = Match(query.field, query.rule)
        return self.with_matches(
            Match(match.field, match.rule.changed(**answer)) if match == asked else match for match in self.matches
        )

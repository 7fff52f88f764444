"""What this user did before: recent files, recipes to offer again, and matches to suggest again."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from rowlift_core.files import load_document, save_document
from rowlift_core.mapping.recipe import Recipe
from rowlift_core.mapping.rules import Match, Rule
from rowlift_core.mapping.slots import matches_of
from rowlift_core.mapping.suggesting.layout import LayoutChange, compare_layouts

MEMORY_VERSION = 1
_MOST_FILES = 10
_MOST_RECIPES = 40
_LEAST_LIKENESS = 0.5


@dataclass(frozen=True)
class Offer:
    """The recipe of an earlier file that looks like this one."""

    recipe: Recipe
    file_name: str
    account_name: str
    title: str
    change: LayoutChange


class Memory:
    def __init__(self, home: Path) -> None:
        self._path = home / "memory.json"
        self._lock = FileLock(home / "memory.lock")

    def recent_files(self) -> list[Path]:
        return [Path(name) for name in self._load().get("files", [])]

    def note_file(self, path: Path) -> None:
        with self._editing() as memory:
            memory["files"] = list(dict.fromkeys([str(path.absolute()), *memory.get("files", [])]))[:_MOST_FILES]

    def note_recipe(
        self,
        recipe: Recipe,
        columns: Sequence[str],
        declined: Iterable[str],
        *,
        file_name: str,
        account: str,
        title: str,
    ) -> None:
        """`declined` are the columns that the user left out against a suggestion."""
        entry = {"columns": list(columns), "account": account, "title": title}
        chosen: dict[str, list[dict[str, Any]]] = {column: [] for column in declined}
        for match in matches_of(recipe):
            if match.rule.sources:
                rule = match.rule.model_dump(exclude_defaults=True)
                chosen.setdefault(match.rule.sources[0], []).append({"field": match.field, "rule": rule})
        with self._editing() as memory:
            others = [old for old in memory.get("recipes", []) if not entry.items() <= old.items()]
            latest = {**entry, "file": file_name, "recipe": recipe.model_dump(mode="json", exclude_defaults=True)}
            memory["recipes"] = [latest, *others][:_MOST_RECIPES]
            memory.setdefault("choices", {}).setdefault(f"{recipe.service}: {title}", {}).update(chosen)

    def choices(self, recipe: Recipe, title: str) -> Mapping[str, Sequence[Match]]:
        saved = self._load().get("choices", {}).get(f"{recipe.service}: {title}", {})
        return {
            column: [Match(one["field"], Rule(**one["rule"])) for one in chosen] for column, chosen in saved.items()
        }

    def offer(self, columns: Sequence[str]) -> Offer | None:
        earlier = [(compare_layouts(entry["columns"], columns), entry) for entry in self._load().get("recipes", [])]
        if not earlier:
            return None
        change, entry = max(earlier, key=lambda pair: pair[0].likeness)
        if change.likeness < _LEAST_LIKENESS:
            return None
        recipe = without_overwrite(Recipe.model_validate(entry["recipe"]))
        return Offer(recipe, entry["file"], entry["account"], entry["title"], change)

    def _load(self) -> dict[str, Any]:
        return load_document(self._path, MEMORY_VERSION)

    @contextmanager
    def _editing(self) -> Iterator[dict[str, Any]]:
        with self._lock:
            memory = self._load()
            yield memory
            save_document(self._path, MEMORY_VERSION, memory)


def without_overwrite(recipe: Recipe) -> Recipe:
    return recipe.with_target(mode="add-and-update") if recipe.target.mode == "overwrite" else recipe

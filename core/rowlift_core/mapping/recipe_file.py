"""Recipes as TOML."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from rowlift_core.errors import RowliftError
from rowlift_core.files import refuse_newer, save_text
from rowlift_core.mapping.recipe import RECIPE_VERSION, Recipe
from rowlift_core.mapping.workflow import recipe_from_workflow
from rowlift_core.words import listed


def load_recipe(path: Path) -> Recipe:
    """Open a recipe, or an Action Builder workflow's JSON."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise RowliftError(f"Rowlift could not open the recipe {path}: {error.strerror}. Check its name.") from error
    except UnicodeError as error:
        raise RowliftError(f"The recipe {path.name} is not UTF-8 text. Save it again as UTF-8.") from error
    return parse_recipe(text, path.name)


def parse_recipe(text: str, name: str) -> Recipe:
    try:
        if _is_workflow(text):
            return recipe_from_workflow(text)
        document = tomllib.loads(text)
        refuse_newer(f"The recipe {name}", document.get("version"), RECIPE_VERSION)
        return Recipe.model_validate(document)
    except tomllib.TOMLDecodeError as error:
        raise RowliftError(f"The recipe {name} is not valid TOML: {error}. Correct it and try again.") from error
    except ValidationError as error:
        raise RowliftError(f"The recipe {name} needs correcting: {explain(error)}.") from None


def recipe_text(recipe: Recipe, original: str = "") -> str:
    """As TOML. Given the text that it came from, what has not changed stays as it was typed."""
    import tomlkit

    def inline(value: object) -> object:
        if isinstance(value, list):
            array = tomlkit.array()
            array.extend(map(inline, value))
            return array
        if isinstance(value, dict):
            table = tomlkit.inline_table()
            table.update({key: inline(item) for key, item in value.items()})
            return table
        return value

    def section(table: dict[str, Any]) -> dict[str, object]:
        return {key: inline(value) for key, value in table.items()}

    document: Any = tomlkit.parse(
        original if original and not _is_workflow(original) else f"version = {RECIPE_VERSION}\n"
    )
    for key, value in recipe.model_dump(mode="json", exclude_defaults=True).items():
        if isinstance(value, dict):
            changed = {name: item for name, item in value.items() if document.get(key, {}).get(name) != item}
            if key == "fields":  # a name may have been respelt as the service has it
                for name in set(document.get(key, ())) - set(value):
                    del document[key][name]
            document.setdefault(key, tomlkit.table()).update(section(changed))
        elif document.get(key) != value:
            document[key] = list(map(section, value)) if isinstance(value, list) else value
    return tomlkit.dumps(document)


def _is_workflow(text: str) -> bool:
    return text.lstrip().startswith("{")


def save_recipe(path: Path, recipe: Recipe) -> None:
    save_text(path, recipe_text(recipe))


def explain(error: ValidationError) -> str:
    """Say what is wrong with each key. Values are never quoted, in case one is a misplaced secret."""
    faults = error.errors()
    # A value that may take two shapes fails both; the complaint about the shape it lacks is noise.
    telling = [fault for fault in faults if not (_is_shape(fault["loc"][-1:]) and fault["type"].endswith("_type"))]
    return listed(dict.fromkeys(map(_describe, telling or faults[:1])))


def _is_shape(location: tuple[int | str, ...]) -> bool:
    return any(part in ("str", "Rule") or "[" in str(part) for part in location)


def _describe(fault: ErrorDetails) -> str:
    key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"] if not _is_shape((part,)))
    match fault["type"]:
        case "extra_forbidden":
            return f'"{key}" is not a key that Rowlift knows'
        case "missing":
            return f'"{key}" is missing'
        case "model_type" if key.startswith("fields."):
            return f'"{key}" should look like {{ column = "Its header" }}'
        case _:
            complaint = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should")
            return f'in "{key}", {complaint}' if key else complaint

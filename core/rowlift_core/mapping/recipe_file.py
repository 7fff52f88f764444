"""Recipes as TOML."""

import tomllib
from pathlib import Path
from typing import Any

import tomli_w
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
        if text.lstrip().startswith("{"):
            return recipe_from_workflow(text)
        document = tomllib.loads(text)
        refuse_newer(f"The recipe {name}", document.get("version"), RECIPE_VERSION)
        return Recipe.model_validate(document)
    except tomllib.TOMLDecodeError as error:
        raise RowliftError(f"The recipe {name} is not valid TOML: {error}. Correct it and try again.") from error
    except ValidationError as error:
        raise RowliftError(f"The recipe {name} needs correcting: {explain(error)}.") from None


def recipe_text(recipe: Recipe) -> str:
    document: dict[str, Any] = recipe.model_dump(mode="json", exclude_defaults=True)
    return tomli_w.dumps({"version": RECIPE_VERSION, **document})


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

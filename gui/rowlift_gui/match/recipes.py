"""Saving the matches as a recipe, and opening one."""

from collections.abc import Callable
from pathlib import PurePath

from rowlift_core.mapping.recipe_file import load_recipe
from rowlift_core.wizard import matching
from rowlift_gui.file_dialogs import RECIPES, RECIPES_AND_WORKFLOWS
from rowlift_gui.page import Page
from rowlift_gui.theme import Tone
from rowlift_gui.widgets.dialog import confirm

_MOST_COMPLAINTS = 3


async def save_recipe(page: Page) -> None:
    wizard = page.session.wizard
    name = wizard.recipe.name or PurePath(wizard.sheet.name if wizard.sheet else "Recipe").stem
    if path := await page.session.files.save(page, "Save the recipe", name, RECIPES):
        await page.work(lambda _: wizard.save_recipe(path), "Saving the recipe", cancellable=False)
        page.banner.say(f"Saved {path.name}. Open it next time, or give it to rowlift-cli.", Tone.SUCCESS)


async def open_recipe(page: Page, redraw: Callable[[], None]) -> None:
    wizard = page.session.wizard
    if (path := await page.session.files.open(page, "Open a recipe", RECIPES_AND_WORKFLOWS)) is None:
        return
    recipe = await page.work(lambda _: load_recipe(path), "Opening the recipe")
    other = await page.work(lambda watch: matching.other_destination(wizard, recipe, watch), "Opening the recipe")
    moves = other is not None and await confirm(
        page,
        "Send the rows where the recipe says?",
        f"The recipe was made for {other}. You chose {_title(page)}.",
        "Use the recipe's destination",
        "Keep mine",
    )
    complaints = await page.work(lambda watch: matching.adopt(wizard, recipe, watch, with_destination=moves))
    redraw()
    told = (
        complaints
        if len(complaints) <= _MOST_COMPLAINTS
        else [*complaints[:2], f"{len(complaints) - 2} more matches did not fit."]
    )
    text = " ".join([f"Opened {path.name}. The rows go to {_title(page)}.", *told])
    page.banner.say(text, Tone.WARNING if complaints else Tone.SUCCESS)


def _title(page: Page) -> str:
    destination = page.session.wizard.destination
    assert destination is not None
    return destination.title

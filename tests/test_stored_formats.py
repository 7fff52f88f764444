"""A data folder saved by release 1.0 must open whole in every later release.

It holds, for each service, a saved account and an upload of three rows that stopped after the first.
Never regenerate it.
"""

import shutil
from pathlib import Path

import pytest

from rowlift_core.mapping.recipe_file import load_recipe
from rowlift_core.wizard import launching, undoing

SAVED = Path(__file__).parent / "fixtures" / "release-1.0"


@pytest.fixture
def saved(lab, site):
    shutil.copytree(SAVED / "home", lab.context.home, dirs_exist_ok=True)
    assert lab.context.history.unreadable() == []
    return next(one for one in lab.context.history.all() if one.summary.recipe.service == site.service)


def test_accounts_recipes_and_memory_open(lab, site, saved):
    recipe = load_recipe(SAVED / f"{site.service}.toml")
    assert lab.context.accounts.named(f"Saved {site.service}").service == recipe.service
    assert recipe.fields == saved.summary.recipe.fields
    assert "Trait" in lab.context.memory.choices(recipe, saved.summary.title)
    assert lab.context.memory.offer(site.header).file_name == "people.csv"


def test_an_unfinished_upload_resumes_and_undoes(lab, site, saved):
    site.seed(1)
    site.seed(2)
    site.edit(1, trait=1)  # what the first row wrote
    account = lab.account(site.service)

    ended = lab.finish(launching.resume(lab.context, saved, account))
    assert ended.results == {2: "uploaded", 3: "uploaded", 4: "rejected"}
    assert site.trait(2) == site.traits[1]
    assert ended.record.sheet.cells["Email"][2].as_py() == "nobody"

    lab.finish(undoing.start_undo(lab.context, undoing.preview_undo(lab.context, saved, account)))
    assert (site.trait(1), site.trait(2)) == (site.traits[0], site.traits[0])

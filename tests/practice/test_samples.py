import tomllib
from functools import partial

import pandas as pd
import pytest

from rowlift_core.mapping.recipe_file import load_recipe
from rowlift_core.practice.samples import SAMPLES


@pytest.mark.parametrize(
    ("service", "key", "held"),
    [
        ("marketo", "email", lambda server, value: server.marketo.find_leads(value)),
        (
            "marketing-cloud",
            "SubscriberKey",
            lambda server, value: server.marketing_cloud.row("concert-signups", value),
        ),
        ("action-builder", "custom_id_1", lambda server, value: server.action_builder.find(f"custom_id_1:{value}")),
    ],
)
def test_a_sample_fits_its_recipe_and_updates_a_few_records(server, service, key, held):
    sample = SAMPLES[service]
    read = pd.read_csv if sample.file.suffix == ".csv" else partial(pd.read_excel, engine="openpyxl")
    table = read(sample.file, dtype=str, keep_default_na=False)
    assert load_recipe(sample.recipe).service == service
    fields = tomllib.loads(sample.recipe.read_text(encoding="utf-8"))["fields"]
    assert {rule["column"] for rule in fields.values() if "column" in rule} <= set(table.columns)
    assert 3 <= sum(bool(held(server, value)) for value in table[fields[key]["column"]]) < len(table) / 4

"""Reads an Action Builder reverse-ETL workflow's JSON as a recipe."""

from rowlift_core.mapping.recipe import Recipe


def recipe_from_workflow(text: str) -> Recipe:
    raise NotImplementedError

"""Fields, recipes, suggested matches and value conversions."""

"""Action Builder: people and custom entities in one campaign, with their tags and connections."""

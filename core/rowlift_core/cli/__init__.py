"""The `rowlift-cli` command."""

"""Compares checked rows with what a service holds, before an upload and before its undo."""

"""Suggesting which column fills which field."""

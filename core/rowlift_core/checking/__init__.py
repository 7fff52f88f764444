"""Finds the problems in mapped rows, and the fixes for them."""

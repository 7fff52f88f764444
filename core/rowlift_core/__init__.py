"""Everything Rowlift does, with no window attached."""

__version__ = "1.0.0"

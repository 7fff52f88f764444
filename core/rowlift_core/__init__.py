"""Everything Rowlift does, with no window attached."""

# First, because conda's Python links SQLite to a newer C++ library than the one that Qt or Arrow would load.
import sqlite3  # noqa: F401

__version__ = "1.0.0"

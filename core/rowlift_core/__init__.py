"""Everything Rowlift does, with no window attached."""

import gc
import os

# Early, because conda's Python links SQLite to a newer C++ library than the one that Qt or Arrow would load.
import sqlite3  # noqa: F401

__version__ = "1.0.0"

# Read when Arrow loads. Left to itself, its allocator holds on to a quarter as much again as a large table takes.
os.environ.setdefault("MIMALLOC_ALLOW_THP", "0")
os.environ.setdefault("MIMALLOC_PURGE_DELAY", "10")
# Starting up makes many objects and no garbage, and the rows themselves are not Python objects.
gc.set_threshold(100_000)

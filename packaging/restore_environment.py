"""Runs first in the bundle, so that a browser or spreadsheet that Rowlift opens loads the system's libraries."""

import os
import sys

if sys.platform == "linux":  # the loader has already read the variable, so this process is unaffected
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original

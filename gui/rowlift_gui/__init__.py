"""The window."""

import builtins
from importlib import import_module

import rowlift_core  # noqa: F401 - before Qt is loaded; see its note


def _load_qt() -> None:
    """PySide hooks `import` and reads the source of every later module, to serve a feature that Rowlift never uses."""
    plain_import = builtins.__import__
    import_module("PySide6.QtCore")
    builtins.__import__ = plain_import


_load_qt()

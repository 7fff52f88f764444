"""The window."""

import rowlift_core  # noqa: F401 - before Qt is loaded; see its note

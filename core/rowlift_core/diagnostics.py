"""A description of an unexpected error that is safe to send to the developers."""

import platform
import traceback
from pathlib import PurePath

from rowlift_core import __version__


def diagnosis(error: BaseException) -> str:
    """Versions, error types and lines of code. An error's own text may quote a cell or a key, so it is left out."""
    lines = [f"Rowlift {__version__}, Python {platform.python_version()}, {platform.system()} {platform.machine()}"]
    cause: BaseException | None = error
    seen: set[int] = set()
    while cause is not None and id(cause) not in seen:
        seen.add(id(cause))
        lines.append(f"\n{type(cause).__module__}.{type(cause).__qualname__}")
        frames = traceback.extract_tb(cause.__traceback__)
        lines += (f"  {_module_path(frame.filename)}:{frame.lineno} in {frame.name}" for frame in frames)
        cause = cause.__cause__ or cause.__context__
    return "\n".join(lines) + "\n"


def _module_path(filename: str) -> str:
    """A whole path would name the user's home folder."""
    parts = PurePath(filename).parts
    roots = [at for at, part in enumerate(parts[:-1]) if part in ("rowlift_core", "rowlift_gui")]
    roots = roots or [at + 1 for at, part in enumerate(parts[:-1]) if part == "site-packages"]
    return "/".join(parts[roots[-1] if roots else -1 :])

"""Storing files: completely or not at all, and never over a newer format."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rowlift_core.errors import RowliftError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary path to write, which becomes `path` only if the block succeeds."""
    draft = path.with_name(f".rowlift-{os.urandom(4).hex()}.tmp")
    try:
        draft.touch(mode=0o600, exist_ok=False)
        try:
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise RowliftError(
            f"Rowlift could not save {path}: {error.strerror or error}. Check that the folder exists, that "
            "the disk has room and that no other program has the file open, then try again."
        ) from error


def save_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def refuse_newer(what: str, version: object, known: int) -> None:
    """Every stored format carries a version, and one from the future is left alone."""
    if isinstance(version, int) and version > known:
        raise RowliftError(
            f"{what} was saved by a newer version of Rowlift, and has been left as it is. Update Rowlift to open it."
        )


def save_document(path: Path, version: int, content: dict[str, Any]) -> None:
    save_text(path, json.dumps({"version": version, **content}, indent=1))


def load_document(path: Path, version: int) -> dict[str, Any]:
    """A file saved by `save_document`; empty if there is none yet."""
    try:
        document: dict[str, Any] = json.loads(path.read_bytes())
        refuse_newer(str(path), document["version"], version)
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise RowliftError(
            f"Rowlift cannot read {path}, and has left it as it is. Restore it, or move it away to start afresh."
        ) from error
    return document

"""Writing a file completely or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rowlift_core.errors import RowliftError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary path to write, which becomes `path` only if the block succeeds."""
    draft = path.with_name(f".rowlift-{secrets.token_hex(4)}.tmp")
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

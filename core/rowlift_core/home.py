"""The data folder."""

import os
import stat
from pathlib import Path

from platformdirs import user_data_path

from rowlift_core.errors import RowliftError


def data_folder(chosen: Path | None = None) -> Path:
    """Made if need be, and private to the user."""
    folder = chosen or Path(os.environ.get("ROWLIFT_HOME") or user_data_path("Rowlift", appauthor=False)).expanduser()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if folder.stat().st_mode & stat.S_ISVTX:  # such as /tmp, which must stay open to everyone
            raise PermissionError(0, "it is shared with other users")
        folder.chmod(0o700)
    except OSError as error:
        raise RowliftError(
            f"Rowlift cannot use its data folder, {folder}: {error.strerror}. Set ROWLIFT_HOME to a folder of your own."
        ) from error
    return folder

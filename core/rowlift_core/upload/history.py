"""Every upload made from this computer."""

import secrets
import shutil
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import pyarrow as pa

from rowlift_core.accounts import Account
from rowlift_core.clock import Clock
from rowlift_core.errors import RowliftError
from rowlift_core.reading.sheet import Sheet
from rowlift_core.upload.frozen import Frozen, freeze
from rowlift_core.upload.stored import Upload
from rowlift_core.upload.summary import Standing, Summary

KEEP_ROWS = timedelta(days=30)
_KEEP_SCRAPS = timedelta(days=1)


class History:
    def __init__(self, home: Path, clock: Clock) -> None:
        self._folder = home / "uploads"
        self._clock = clock

    def all(self) -> list[Upload]:
        """Newest first, without those that `unreadable` tells of."""
        return [upload for upload in map(self._open, self._folders()) if isinstance(upload, Upload)]

    def unreadable(self) -> list[str]:
        return [str(error) for error in map(self._open, self._folders()) if isinstance(error, RowliftError)]

    def of(self, account: Account) -> list[Upload]:
        return [upload for upload in self.all() if upload.summary.account.identity == account.identity]

    def create(self, summary: Summary, frozen: Frozen, source: Sheet, copy: pa.Table | None = None) -> Upload:
        # Numbered, so that their order does not depend on the clock.
        newest = next(iter(self._folders()), None)
        number = int(newest.name.partition("-")[0]) + 1 if newest else 1
        upload = Upload(self._folder / f"{number:06}-{secrets.token_hex(3)}", summary)
        try:
            upload.folder.mkdir(parents=True)
            freeze(upload.folder, frozen, source, copy)
            upload.update()  # the summary comes last: without one, a folder is no upload
        except (OSError, RowliftError) as error:
            shutil.rmtree(upload.folder, ignore_errors=True)
            raise RowliftError(
                f"Rowlift could not keep its safety copy of the rows in {self._folder}, so nothing was sent. "
                "Free some disk space and try again."
            ) from error
        return upload

    def expire(self) -> None:
        """Delete the rows of uploads that ended long ago, and what a crash left of any that never began."""
        now = self._clock.now()
        for folder in self._folders():
            with suppress(RowliftError, OSError):
                if (upload := Upload.open(folder)) is None:
                    if now.timestamp() - folder.stat().st_mtime > _KEEP_SCRAPS.total_seconds():
                        shutil.rmtree(folder)
                    continue
                summary = upload.summary
                over = summary.standing is not Standing.UNFINISHED or summary.label.practice
                if over and now - (summary.ended or summary.started) > KEEP_ROWS and upload.has_rows:
                    upload.delete_rows(now)

    def _folders(self) -> list[Path]:
        return sorted(self._folder.glob("[0-9]" * 6 + "-*"), reverse=True)

    @staticmethod
    def _open(folder: Path) -> Upload | RowliftError | None:
        try:
            return Upload.open(folder)
        except RowliftError as error:
            return error

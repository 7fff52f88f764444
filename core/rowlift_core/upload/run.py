"""One go at an upload, from claiming it to recording how it ended."""

from contextlib import ExitStack, closing, suppress

from rowlift_core.errors import RowliftError
from rowlift_core.services.batches import ROWS_AGREED, Done, Result
from rowlift_core.services.connector import Destination
from rowlift_core.upload.engine import Engine
from rowlift_core.upload.frozen import thaw
from rowlift_core.upload.journal import Journal
from rowlift_core.upload.progress import Ending, Halt
from rowlift_core.upload.stored import Upload, replay, results_of
from rowlift_core.upload.summary import Standing
from rowlift_core.watch import Watch


class Run:
    """Holds the upload from the moment it is made, so `go` or `settle` must follow. `engine` pauses and stops."""

    def __init__(self, upload: Upload, destination: Destination, *, look_again: bool = False) -> None:
        self.upload = upload
        self.destination = destination
        self.has_written = True  # false after a run that, like those before it, cannot have changed the service
        with ExitStack() as held:
            held.enter_context(upload.claimed())
            if upload.summary.standing is not Standing.UNFINISHED:
                raise RowliftError(f'"{upload.summary.name}" has already ended, so there is nothing to continue.')
            frozen = thaw(upload.folder)
            self.journal = held.enter_context(closing(Journal(upload.folder)))
            if destination.overwrites and ROWS_AGREED not in self.journal.notes():
                self.journal.advance(None, Done(notes={ROWS_AGREED: destination.rows_replaced}))
            self._ledger = replay(frozen.verdicts, self.journal)
            self._look_again = look_again and frozen.rows.compared and not frozen.rows.undoing
            self.engine = Engine(destination, upload.summary.recipe, frozen.rows, self._ledger, self.journal)
            if upload.summary.ended:
                upload.update(ended=None, message="")
            self._held = held.pop_all()

    def settle(self, watch: Watch) -> None:
        with self._held:
            self.engine.settle(watch)

    def go(self, first: int | None = None) -> Halt:
        """Block until the rows, or the `first` few, have gone or the run is halted."""
        with self._held:
            try:
                halt = self.engine.run(first, look_again=self._look_again)
            finally:
                self.destination.forget_reads()
            # On a full disk the journal still holds the truth, and continuing the upload reads it from there.
            with suppress(RowliftError):
                totals = results_of(self._ledger, self.journal).totals
                self.has_written = self.journal.has_written()
                if self.destination.overwrites:  # an overwrite's trial jobs may all have come to nothing
                    self.has_written = bool(totals[Result.UPLOADED] or totals[Result.UNKNOWN])
                self.upload.update(
                    standing=Standing.FINISHED if halt.ending is Ending.FINISHED else Standing.UNFINISHED,
                    ended=self.destination.api.clock.now(),
                    message=halt.message,
                    totals=totals,
                )
        return halt

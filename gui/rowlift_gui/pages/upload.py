"""Upload: a run as it goes, and the next step after each way in which it can end."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QTimer

from rowlift_core.errors import RowliftError
from rowlift_core.upload.frozen import thaw
from rowlift_core.upload.progress import Ending, Halt
from rowlift_core.upload.run import Run
from rowlift_core.upload.stored import Upload
from rowlift_core.watch import Watch
from rowlift_core.wizard.launching import account_for, resume
from rowlift_gui.accounts.secrets import ask_secret, signed_in
from rowlift_gui.desktop import notify, staying_awake
from rowlift_gui.page import Page
from rowlift_gui.pages.entries import local_time
from rowlift_gui.pages.progress_view import ProgressView
from rowlift_gui.session import Continue, Launch, Session, Step
from rowlift_gui.tasks import Lane
from rowlift_gui.theme import Tone
from rowlift_gui.widgets.buttons import Button
from rowlift_gui.widgets.layout import add
from rowlift_gui.widgets.notices import Banner, EmptyState

_TICK_MS = 200
_LONG_SECONDS = 30
_WITHDRAWN = " The bar went back because rows that were handed over, but not yet imported, have been withdrawn."


@dataclass(frozen=True)
class _State:
    title: str
    tone: Tone
    go_on: str
    leave: str = "See results so far"


_STATES: Mapping[Ending, _State] = {
    Ending.FINISHED: _State("The upload has finished", Tone.SUCCESS, "See results"),
    Ending.STOPPED: _State("The upload is stopped", Tone.INFO, "Continue the upload"),
    Ending.TRIAL: _State("Do the first rows look right?", Tone.INFO, "Send the rest", "Stop here"),
    Ending.NEEDS_KEY: _State("The service refused the key", Tone.WARNING, "Enter a new key…"),
    Ending.QUOTA: _State("Today's calls are used up", Tone.WARNING, "Try again now"),
    Ending.REFUSALS: _State("The service keeps refusing rows", Tone.WARNING, "Go on with the rest", "Stop here"),
    Ending.TROUBLE: _State("The upload ran into trouble", Tone.DANGER, "Try again"),
}


class UploadPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Uploading", "Continue the upload")
        self._upload: Upload | None = None
        self._halt: Halt | None = None
        self._fraction_at_stop = 0.0
        self._ending, self._view, self._waiting = Banner(), ProgressView(), EmptyState("upload", "")
        self._pause = Button("Pause", self._toggle_pause, icon="pause")
        self._stop = Button("Stop", self._stop_run, "danger", "stop")
        self._leave = Button("See results so far", self._see_results)
        add(self.body, self._ending, (self._view, 1), (self._waiting, 1))
        add(self.footer, self._pause, self._stop, self._leave)
        self._timer = QTimer(self)
        self._timer.setInterval(_TICK_MS)
        self._timer.timeout.connect(self._tick)

    @property
    def is_practice(self) -> bool:
        return self._upload is not None and self._upload.summary.label.practice

    def enter(self) -> None:
        match self.session.take_request():
            case Launch(run, _) if self.session.running:
                run.engine.stop()  # going is the only way to let go of a run
                self.start(self.work(lambda _: run.go(), lane=Lane.SIDE))
                self.banner.say("Another upload is running. Continue the new one from Home afterwards.", Tone.WARNING)
            case Launch(run, first):
                self._begin(run, first)
            case Continue(upload) if not self.session.running:
                self._introduce(upload)
                self._halt = None
                self._ending.clear()
                self._view.hide()
                self._waiting.show()
                self.proceed()
        self.session.upload = self._upload

    def proceed(self) -> None:
        self.banner.clear()
        if self._halt and self._halt.ending is Ending.FINISHED:
            self._see_results()
        else:
            self.start(self._continue())

    def _introduce(self, upload: Upload) -> None:
        summary, self._upload = upload.summary, upload
        self.subtitle.setText(f'{summary.name}, to {summary.title} in "{summary.label.name}"')

    async def _continue(self) -> None:
        context, upload, halt = self.session.context, self._upload, self._halt
        assert upload is not None
        self._draw_idle(_STATES[halt.ending] if halt else _State("Continuing the upload", Tone.INFO, "Try again"))
        self._waiting.say("Picking up where it stopped…", "Rows that have already gone are not sent again.")
        self.primary.setEnabled(False)
        try:
            if halt and halt.ending is Ending.NEEDS_KEY:
                refused = await self.work(lambda _: account_for(context, upload))
                renewed = await ask_secret(self, self.session, refused, halt.message)
                run = await self.work(lambda watch: resume(context, upload, renewed, watch), "Signing in")
            else:
                run = await signed_in(
                    self, upload, lambda one, watch: resume(context, upload, one, watch), "Signing in"
                )
        finally:
            self._waiting.say("The upload has not continued", "It is kept as it was, and you can try again.")
            self.primary.setEnabled(True)
        self.session.ask(Launch(run, None))

    def _begin(self, run: Run, first: int | None) -> None:
        self.session.running, self._halt, self._fraction_at_stop = run, None, 0.0
        self._introduce(run.upload)
        self.hint.setText("You can use other programs meanwhile. Keep Rowlift open.")
        self._ending.clear()
        self._waiting.hide()
        self._view.show()
        self._view.begin(run.destination.api.limiter.limits)
        self._show_buttons(running=True)
        self._pause.setFocus()
        self._tick()
        self._timer.start()
        self.start(self._see_through(run, first))

    async def _see_through(self, run: Run, first: int | None) -> None:
        def go(_: Watch) -> Halt:
            with staying_awake():
                return run.go(first)

        halt = Halt(Ending.TROUBLE, "The upload stopped on a fault in Rowlift. Its progress is saved.")
        try:
            halt = await self.session.runner.run(go, lane=Lane.SIDE)
        except RowliftError as error:
            halt = Halt(Ending.TROUBLE, str(error))
        finally:
            self._timer.stop()
            self.session.running = None
            self._end(run, halt)
        if halt.ending is Ending.TRIAL:
            upload = run.upload
            record, tried = await self.work(
                lambda _: (upload.record(), np.flatnonzero(thaw(upload.folder).verdicts.pending)[:first]),
                "Reading the results",
                lane=Lane.SIDE,
            )
            if self._halt is halt:
                self._view.show_trial(record, tried)

    def _end(self, run: Run, halt: Halt) -> None:
        self._halt, state, progress = halt, _STATES[halt.ending], run.engine.progress()
        self._view.draw(progress, ended=True)
        self._draw_idle(state)
        resets = f" On this computer's clock, that is {local_time(halt.resets)}." if halt.resets else ""
        withdrawn = _WITHDRAWN if progress.fraction < self._fraction_at_stop - 0.01 else ""
        self._ending.say(halt.message + resets + withdrawn, state.tone)
        if halt.ending is not Ending.STOPPED and progress.seconds >= _LONG_SECONDS:
            is_over = halt.ending is Ending.FINISHED
            notify(self.window(), "Your upload has finished." if is_over else "Your upload needs your attention.")
        if not self.isVisible():
            self.session.run_ended.emit()
        elif halt.ending is Ending.FINISHED:
            self._see_results()
        else:
            self.primary.setFocus()
        self.session.changed.emit()

    def _draw_idle(self, state: _State) -> None:
        self.title.setText(state.title)
        self.hint.setText("" if self.is_practice else "You can close Rowlift, and continue later from Home.")
        self.primary.setText(state.go_on)
        self._leave.setText(state.leave)
        self._show_buttons(running=False)

    def _show_buttons(self, *, running: bool) -> None:
        for button in (self._pause, self._stop):
            button.setVisible(running)
        for button in (self._leave, self.primary):
            button.setVisible(not running)

    def _tick(self) -> None:
        if run := self.session.running:
            progress = run.engine.progress()
            self._view.draw(progress)
            going = "Undoing" if run.upload.summary.undoes else "Uploading"
            self.title.setText("Stopping…" if progress.stopping else "Paused" if progress.paused else going)
            self._pause.setText("Resume" if progress.paused else "Pause")
            self._pause.set_icon("play" if progress.paused else "pause")
            for button in (self._pause, self._stop):
                button.setEnabled(not progress.stopping)

    def _toggle_pause(self) -> None:
        if run := self.session.running:
            if run.engine.progress().paused:
                run.engine.carry_on()
            else:
                run.engine.pause()
            self._tick()

    def _stop_run(self) -> None:
        if run := self.session.running:
            self._fraction_at_stop = run.engine.progress().fraction
            run.engine.stop()
            self._tick()

    def _see_results(self) -> None:
        if self._upload:
            self.session.open_upload(self._upload, Step.RESULTS)

"""Messages and progress bars, which go to standard error."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rowlift_core.cli.status import Exit
from rowlift_core.upload.progress import Halt
from rowlift_core.upload.run import Run
from rowlift_core.watch import Status, Watch
from rowlift_core.words import duration

_REFRESH_SECONDS = 0.2
# Text from a file or a service must not drive the terminal.
_CONTROLS = dict.fromkeys([*range(10), *range(11, 32), *range(127, 160)], " ")


def say(*lines: str) -> None:
    for line in lines:
        print(line.translate(_CONTROLS), file=sys.stderr)


@contextmanager
def watched() -> Iterator[Watch]:
    watch = Watch()
    try:
        with _showing(lambda: watch.status):
            yield watch
    except KeyboardInterrupt:
        watch.cancel()
        raise


def see_through(run: Run, first: int | None = None) -> Halt:
    """Run an upload. Ctrl-C stops it once the calls in flight are back, and a second one at once."""

    def status() -> Status:
        now = run.engine.progress()
        if not sys.stderr.isatty():
            return Status(now.doing)
        left = f", {duration(now.seconds_left)} left" if now.seconds_left else ""
        failed = f", {now.failure_count:,} failed" if now.failure_count else ""
        doing = "Stopping" if now.stopping else now.doing.rstrip(".")
        return Status(
            f"{now.done:,} of {now.rows:,} rows{failed}, {now.rate:,.1f} a second{left}. {doing}", now.fraction
        )

    def interrupt(*_: object) -> None:
        for number in earlier:
            signal.signal(number, lambda *_: os._exit(Exit.STOPPED))
        threading.Thread(target=run.engine.stop).start()  # a handler may have interrupted the holder of any lock

    on_main = threading.current_thread() is threading.main_thread()
    earlier = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM) if on_main}
    for number in earlier:
        signal.signal(number, interrupt)
    try:
        with _showing(status):
            return run.go(first)
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


@contextmanager
def _showing(status: Callable[[], Status]) -> Iterator[None]:
    done = threading.Event()
    painter = threading.Thread(
        target=_draw_bar if sys.stderr.isatty() else _tell_waits, args=(status, done), daemon=True
    )
    painter.start()
    try:
        yield
    finally:
        done.set()
        painter.join()


def _draw_bar(status: Callable[[], Status], done: threading.Event) -> None:
    from tqdm import tqdm

    with tqdm(total=1000, bar_format="{percentage:3.0f}%|{bar:20}| {desc}", leave=False, dynamic_ncols=True) as bar:
        while not done.wait(_REFRESH_SECONDS):
            now = status()
            bar.n = round((now.fraction or 0) * 1000)
            bar.set_description_str(now.text.translate(_CONTROLS))


def _tell_waits(status: Callable[[], Status], done: threading.Event) -> None:
    """In a log, say only what has lasted a while, and say it once."""
    before = told = ""
    while not done.wait(1):
        text = status().text
        if text and text == before != told:
            say(told := text)
        before = text

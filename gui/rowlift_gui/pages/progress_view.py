"""A running upload at a glance."""

from PySide6.QtWidgets import QWidget

from rowlift_core.columns import Positions
from rowlift_core.services.limiter import Limits
from rowlift_core.upload.progress import Progress
from rowlift_core.upload.stored import Record
from rowlift_core.words import counted, duration
from rowlift_gui.pages.entries import failed_in
from rowlift_gui.pages.rate_graph import RateGraph
from rowlift_gui.pages.result_rows import ResultRows
from rowlift_gui.theme import GAP, WIDE, Tone
from rowlift_gui.widgets.bars import Meter
from rowlift_gui.widgets.layout import Card, column, row
from rowlift_gui.widgets.notices import EmptyState
from rowlift_gui.widgets.text import Elided, Label

_NOTICEABLE_ROWS = 1000


class ProgressView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._meter, self._doing, self._percent = Meter(height=10), Elided(), Label(role="strong")
        self._done, self._rate, self._left, self._failed = figures = [Elided(role="figure") for _ in range(4)]
        self._of = Label(role="muted")
        captions = (
            self._of,
            *(Label(text, "muted") for text in ("rows a second", "time left", "rejected or not sent")),
        )
        numbers = row(*((column(*pair, gap=0), 1) for pair in zip(figures, captions, strict=True)), gap=WIDE)
        self._graph, self._rows = RateGraph(), ResultRows("Rows as they come back")
        self._heading = Label(role="strong")
        self._none = EmptyState("success", "No rows refused so far", tone=Tone.SUCCESS)
        self._graph_card = Card(Label("Calls to the service", "strong"), (self._graph, 1))
        lower = row((self._graph_card, 2), (Card(self._heading, (self._rows, 1), (self._none, 1)), 3), gap=GAP + 4)
        upper = Card(numbers, self._meter, row((self._doing, 1), self._percent), gap=GAP + 4)
        self.setLayout(column(upper, (lower, 1), gap=GAP + 4))
        self._failures_shown = 0

    def begin(self, limits: Limits) -> None:
        self._graph.reset(limits)
        self._graph_card.show()
        self._failures_shown = 0
        self._heading.setText("Rows that the service refuses")
        self._rows.hide()
        self._none.show()

    def draw(self, progress: Progress, *, ended: bool = False) -> None:
        failed, moving = failed_in(progress.counts), not (ended or progress.paused or progress.stopping)
        self._done.setText(f"{progress.done:,}")
        self._of.setText(f"of {progress.rows:,} rows done")
        self._rate.setText(f"{progress.rate:,.{0 if progress.rate >= 20 else 1}f}" if moving and progress.rate else "–")
        self._left.setText(duration(progress.seconds_left) if moving and progress.seconds_left else "–")
        self._failed.setText(f"{failed:,}")
        self._failed.set_tone(Tone.DANGER if failed else None)
        self._meter.set_fraction(progress.fraction, Tone.INFO if moving else Tone.NEUTRAL)
        self._percent.setText(f"{int(progress.fraction * 100)}%")
        self._doing.setText("Nothing is being sent." if ended else _doing(progress))
        self._none.text.setText(f"Results will list the {counted(failed, 'row')} held back earlier." if failed else "")
        self._graph.add(progress.seconds, progress.calls)
        if progress.failure_count != self._failures_shown:
            self._failures_shown = progress.failure_count
            self._rows.show_failures(progress.failures[::-1])
            self._show_rows()

    def show_trial(self, record: Record, positions: Positions) -> None:
        self._heading.setText("The first rows")
        self._graph_card.hide()
        self._rows.show_record(record, positions)
        self._show_rows()

    def _show_rows(self) -> None:
        self._none.hide()
        self._rows.show()


def _doing(progress: Progress) -> str:
    if progress.stopping:
        return "Stopping. The calls that are under way are finishing first."
    if progress.paused:
        return "Paused. Nothing more is sent until you resume."
    # In one long import the bar moves while the count stands still, which looks like a fault.
    if progress.fraction * progress.rows - progress.done > _NOTICEABLE_ROWS:
        return f"{progress.doing.removesuffix('.')}. Rows count as done once the service confirms them."
    return progress.doing

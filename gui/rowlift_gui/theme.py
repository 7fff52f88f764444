"""The one visual language: colour tokens for light and dark, the spacing scale and the type scale."""

from dataclasses import asdict, dataclass
from enum import StrEnum, auto
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from rowlift_resources import resource

TIGHT, GAP, WIDE, MARGIN = 4, 8, 16, 24
_LEAST_POINTS = 10
# The style sheet is written over Fusion. Asking for it as an argument spares PySide from building QStyle at start-up.
QT_ARGUMENTS = ("-style", "fusion")


class Tone(StrEnum):
    """What a colour means. Each has a strong token for text and icons, and a soft one to put behind them."""

    NEUTRAL = auto()
    INFO = auto()
    SUCCESS = auto()
    WARNING = auto()
    DANGER = auto()


@dataclass(frozen=True, kw_only=True)
class Colors:
    window: str
    surface: str  # cards, tables, inputs
    sunken: str  # table headers, hovering
    selection: str
    border: str  # decoration
    outline: str  # the edge of a control
    text: str
    muted: str
    disabled: str
    accent: str  # a fill, under `on_accent`
    accent_hover: str
    on_accent: str
    info: str  # also links and focus
    info_soft: str
    success: str
    success_soft: str
    warning: str
    warning_soft: str
    danger: str
    danger_soft: str
    violet: str  # one more series for charts

    def strong(self, tone: Tone) -> str:
        return self.muted if tone is Tone.NEUTRAL else str(getattr(self, tone))

    def soft(self, tone: Tone) -> str:
        return self.sunken if tone is Tone.NEUTRAL else str(getattr(self, f"{tone}_soft"))


LIGHT = Colors(
    window="#f5f6f9",
    surface="#ffffff",
    sunken="#eef0f5",
    selection="#dce6fd",
    border="#dde1e9",
    outline="#848d9e",
    text="#191e2b",
    muted="#565f72",
    disabled="#8a92a2",
    accent="#2d5bdb",
    accent_hover="#2249b8",
    on_accent="#ffffff",
    info="#2450c8",
    info_soft="#e8eefd",
    success="#13703f",
    success_soft="#e2f5ea",
    warning="#855400",
    warning_soft="#fdf1d6",
    danger="#b4232a",
    danger_soft="#fde9e9",
    violet="#7443c9",
)
DARK = Colors(
    window="#14171e",
    surface="#1c2029",
    sunken="#262b37",
    selection="#283759",
    border="#323846",
    outline="#6e788c",
    text="#e9ecf3",
    muted="#a6aebf",
    disabled="#717a8c",
    accent="#3a69e8",
    accent_hover="#2f59cf",
    on_accent="#ffffff",
    info="#8fb0ff",
    info_soft="#202c49",
    success="#62d196",
    success_soft="#173226",
    warning="#efbf5e",
    warning_soft="#392e15",
    danger="#ff9494",
    danger_soft="#3f2024",
    violet="#bda0f7",
)


def colors() -> Colors:
    """The tokens in force. Read them when painting, never earlier: the system may change its theme at any time."""
    return DARK if QGuiApplication.palette().window().color().lightness() < 128 else LIGHT


def follow_system(app: QApplication) -> None:
    def match_scheme() -> None:
        apply(app, DARK if app.styleHints().colorScheme() is Qt.ColorScheme.Dark else LIGHT)

    match_scheme()
    app.styleHints().colorSchemeChanged.connect(match_scheme)


def set_font(app: QApplication) -> None:
    """Before any widget is made: one that exists keeps its old font under a style sheet."""
    font = app.font()
    if font.pointSizeF() < _LEAST_POINTS:
        font.setPointSizeF(_LEAST_POINTS)
        app.setFont(font)


def apply(app: QApplication, tokens: Colors) -> None:
    set_font(app)
    app.setPalette(_palette(tokens))
    points = app.font().pointSizeF()
    sizes = {"title_size": points * 1.7, "heading_size": points * 1.15, "small_size": points * 0.9}
    sheet = Template(resource("style.qss").read_text(encoding="utf-8"))
    app.setStyleSheet(
        sheet.substitute(
            asdict(tokens), icons=resource("icons").as_posix(), **{name: f"{size:.1f}" for name, size in sizes.items()}
        )
    )


def _palette(tokens: Colors) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(tokens.surface), QColor(tokens.window))
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText)
    roles = {
        **dict.fromkeys(texts, tokens.text),
        role.Base: tokens.surface,
        role.ToolTipBase: tokens.surface,
        role.AlternateBase: tokens.window,
        role.Highlight: tokens.selection,
        role.Accent: tokens.accent,
        role.PlaceholderText: tokens.muted,
        role.Link: tokens.info,
    }
    for one, color in roles.items():
        palette.setColor(one, QColor(color))
    for one in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, one, QColor(tokens.disabled))
    return palette

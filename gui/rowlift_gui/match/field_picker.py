"""The searchable list of a destination's fields."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from rowlift_core.mapping.fields import Field, Holds
from rowlift_core.mapping.rules import Match
from rowlift_core.words import listed
from rowlift_gui.match.picker import Option, Picker
from rowlift_gui.match.wording import about_field, need
from rowlift_gui.theme import Tone
from rowlift_gui.widgets.entries import Entry

NOT_SENT = "Not sent"


def field_picker(
    parent: QWidget,
    title: str,
    fields: Sequence[Field],
    matches: Sequence[Match],
    *,
    current: Match | None = None,
    suggested: Sequence[Field] = (),
    added_id: Callable[[str], Field | None] = lambda _: None,
) -> Picker[Field | None]:
    """Suggested fields come first, then the empty ones, required first. With `current`, None takes it away."""
    sources: dict[str, list[str]] = {}
    for match in matches:
        if match != current:
            sources.setdefault(match.field, []).extend(match.rule.sources or ["a fixed value"])

    def option(field: Field) -> Option[Field | None]:
        detail, icon, tone = about_field(field), "", Tone.NEUTRAL
        if field.name in sources:
            verb = "Adds to" if field.holds is Holds.SEVERAL else "Takes the place of"
            detail, icon = f"{verb} {listed(sources[field.name])} · {detail}", "check"
        elif field in suggested:
            detail, icon, tone = f"Suggested · {detail}", "spark", Tone.INFO
        return Option(field, Entry(field.label, detail, icon, tone, need(field)), field.name)

    def typed(text: str) -> Option[Field | None] | None:
        field = added_id(text)
        about = "An ID prefix that your administrator added. Spell it exactly."
        return Option(field, Entry(f"The ID “{field.label}”", about, "plus")) if field else None

    ranked = sorted(fields, key=lambda one: (one not in suggested, one.name in sources, not need(one)))
    options = [option(field) for field in ranked]
    if current:
        options.insert(0, Option(None, Entry(NOT_SENT, "Leave this out of the upload", "skip")))
    chosen = next((field for field in fields if current and field.name == current.field), None)
    return Picker(parent, title, options, chosen, typed)

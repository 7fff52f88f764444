"""Fields and rules in plain words."""

from rowlift_core.mapping.fields import Field, Holds, Kind, Unit
from rowlift_core.mapping.rules import Rule
from rowlift_core.mapping.slots import ConnectionSlot, TagSlot, slot_of
from rowlift_core.wizard.fitting import can_clear
from rowlift_core.words import counted, listed

KINDS = {
    Kind.TEXT: "Text",
    Kind.EMAIL: "Email address",
    Kind.PHONE: "Phone number",
    Kind.INTEGER: "Whole number",
    Kind.DECIMAL: "Number",
    Kind.BOOLEAN: "Yes or no",
    Kind.DATE: "Date",
    Kind.DATETIME: "Date and time",
    Kind.STATE: "State or province",
    Kind.COUNTRY: "Country",
    Kind.LANGUAGE: "Language",
    Kind.LOCALE: "Language and country",
    Kind.CHOICE: "Choice",
}
PARTS = {
    "prefix": "The title, such as Dr",
    "first": "The first name",
    "middle": "The middle name",
    "last": "The last name",
    "suffix": "The suffix, such as Jr",
}
CASES = {"upper": "UPPER CASE", "lower": "lower case", "title": "Title Case"}
_WRITES = {
    "replace": "Replace it, unless the cell is blank",
    "fill-blanks": "Keep it, and fill only blanks",
    "clear": "Replace it, and clear it if the cell is blank",
}


def about_field(field: Field) -> str:
    """Its type, its length and what else sets it apart."""
    facts = [KINDS[field.kind]]
    if field.allowed:
        facts = [listed(field.allowed, "or", 4)]
    elif field.length:
        unit = "digit" if field.kind is Kind.DECIMAL else "byte" if field.unit is Unit.BYTES else "character"
        facts.append(f"up to {counted(field.length, unit)}")
    match slot_of(field.name):
        case ConnectionSlot():
            facts = ["Connection"]
        case TagSlot(connection=connection):
            facts.insert(0, "Tag on the connection" if connection else "Tag")
    if field.holds is Holds.SEVERAL:
        facts.append("takes several")
    if field.key:
        facts.append("identifies the record")
    return " · ".join(facts)


def need(field: Field) -> str:
    return "Required" if field.required else "Required for new records" if field.required_if_new else ""


def about_rule(rule: Rule) -> str:
    """Everything in a rule that is not as usual."""
    choices = {
        f"joins {listed(rule.columns)}": rule.columns,
        f"{PARTS.get(rule.part or '', '').partition(',')[0].lower()} only": rule.part,
        f"item {rule.item} of the list" if rule.item else "a list of values": rule.split,
        CASES.get(rule.case or "", ""): rule.case,
        f"{counted(len(rule.map), 'value')} matched": rule.map,
        "day first" if rule.day_first else "month first": rule.day_first is not None,
        "decimal comma" if rule.decimal == "," else "decimal point": rule.decimal,
        f"times in {rule.time_zone}": rule.time_zone,
        "made to fit": rule.shorten,
        "emoji removed": rule.remove_emoji,
        "skips what does not fit": rule.skip_invalid,
        "creates unknown values": rule.create,
        "fills only blanks": rule.write == "fill-blanks",
        "a blank cell clears it": rule.write == "clear",
        "lifts opt-outs": rule.lift_opt_out,
    }
    text = " · ".join(words for words, chosen in choices.items() if chosen)
    return text[:1].upper() + text[1:]


def write_options(field: Field) -> list[tuple[str, str]]:
    """What may become of a stored value. Empty where there is no choice."""
    if field.key or field.holds in (Holds.FIRST, Holds.MEMBERSHIP):
        return []
    words = _WRITES | ({"replace": "Keep it, and add the new one"} if field.holds is Holds.SEVERAL else {})
    return [(text, write) for write, text in words.items() if write != "clear" or can_clear(field)]

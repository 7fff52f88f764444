"""Marketo's words about a row, with what to do about them."""

from rowlift_core.services.marketo.api import Item

_ADVICE = (
    ("multiple lead", "Merge the duplicates in Marketo, or compare every row and choose the right person."),
    ("invalid data type", "Correct that value."),
    ("invalid value", "Correct that value."),
    ("lead not found", "Check that the person exists in Marketo."),
    ("object not found", "Check that the record still exists in Marketo."),
    ("already exists", "Match the row to that record, or give it another key."),
    ("partition", "Choose another partition, or ask an administrator for access to this one."),
    ("company update", "Leave out the company's fields, or change them in your CRM."),
)


def refusal(said: str) -> str:
    advice = next((advice for words, advice in _ADVICE if words in said.lower()), "Correct the row and send it again.")
    return f"Marketo refused this row: {said.rstrip('.') or 'it gave no reason'}. {advice}"


def warning(said: str) -> str:
    return f"Marketo took this row with a warning: {said.rstrip('.')}. Check the record in Marketo."


def skip_codes(answer: Item) -> set[str]:
    return {str(reason.get("code")) for reason in answer.get("reasons") or ()}


def skip_words(answer: Item) -> str:
    return "; ".join(str(reason.get("message") or "") for reason in answer.get("reasons") or ())

"""Small pieces of wording that many messages share."""

from collections.abc import Iterable


def counted(number: int, one: str, many: str = "") -> str:
    """`1 row`, `1,200 rows`."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def listed(items: Iterable[str], last: str = "and", most: int = 8) -> str:
    """`a, b and c`, ending `and 4 more` past `most` items."""
    names = list(items)
    if len(names) > most:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return f"{', '.join(names[:-1])} {last} {names[-1]}" if len(names) > 1 else "".join(names)


def duration(seconds: float) -> str:
    """A length of time, as roughly as a person would say it."""
    if seconds < 55:
        return counted(max(1, round(seconds)), "second")
    minutes = round(seconds / 60)
    if minutes < 90:
        return counted(minutes, "minute")
    return counted(round(minutes / 60), "hour")


def loose(name: str) -> str:
    """A name with its case and spacing forgiven."""
    return "".join(name.casefold().split())

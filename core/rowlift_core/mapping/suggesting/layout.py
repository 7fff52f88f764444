"""How a file's columns differ from those of an earlier file."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rowlift_core.mapping.suggesting.meaning import Meaning, meanings
from rowlift_core.mapping.suggesting.wording import gist, spelling

_RENAME_WORTH = 0.8  # of a column that kept its name
_ID_ENDING = re.compile(r"(?:[\s_-](?:id|no|nr|num|number)\.?|#)$", re.IGNORECASE)


@dataclass(frozen=True)
class LayoutChange:
    new: tuple[str, ...]
    gone: tuple[str, ...]
    renamed: Mapping[str, str]  # the earlier header -> today's; neither is in `new` or `gone`
    likeness: float  # 1 for the same columns in any order, 0 for none in common


def compare_layouts(before: Sequence[str], now: Sequence[str]) -> LayoutChange:
    earlier, current = dict.fromkeys(before), dict.fromkeys(now)
    gone = [header for header in earlier if header not in current]
    new = [header for header in current if header not in earlier]
    shared: float = len(earlier) - len(gone)
    renamed: dict[str, str] = {}
    for key, worth in (
        (spelling, 1),
        (gist, _RENAME_WORTH),
        (_meaning, _RENAME_WORTH),
        (_numbered_thing, _RENAME_WORTH),
    ):
        pairs = _only_pairs({old: key(old) for old in gone}, {header: key(header) for header in new})
        renamed |= pairs
        shared += worth * len(pairs)
        gone = [header for header in gone if header not in pairs]
        new = [header for header in new if header not in pairs.values()]
    total = len(earlier) + len(current)
    return LayoutChange(tuple(new), tuple(gone), renamed, 2 * shared / total if total else 0.0)


def _meaning(header: str) -> Meaning | None:
    found = meanings(header)
    return replace(found[-1], distance=0, is_hint=False) if found and found[-1].is_clear else None


def _numbered_thing(header: str) -> str:
    """The same for "Badge ID", "Badge No." and "Badge #"."""
    return spelling(_ID_ENDING.sub("", header)) if _ID_ENDING.search(header) else ""


def _only_pairs(gone: Mapping[str, object], new: Mapping[str, object]) -> dict[str, str]:
    """Headers with equal keys, where no third header has that key: a guess could move data to the wrong field."""
    counts = Counter(gone.values()), Counter(new.values())
    by_key = {key: header for header, key in new.items()}
    return {old: by_key[key] for old, key in gone.items() if key and counts[0][key] == counts[1][key] == 1}

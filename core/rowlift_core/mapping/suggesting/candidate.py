"""A possible match, and how strong its claim is."""

from dataclasses import dataclass
from enum import IntEnum, auto

from rowlift_core.mapping.rules import Rule


class Ground(IntEnum):
    """Strongest first."""

    REMEMBERED = auto()
    MEANING = auto()
    NAME = auto()
    VALUES = auto()
    SHORT_NAME = auto()
    RESHAPED = auto()
    LIKENESS = auto()


@dataclass(frozen=True)
class Candidate:
    field: str
    rule: Rule
    reason: str
    sure: bool
    ground: Ground
    cost: float = 0  # orders the candidates of one ground
    shares: bool = False  # its column may fill another field too

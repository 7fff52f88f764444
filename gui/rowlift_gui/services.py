"""How each service is presented. Keyed by `Service` value, so that Home can paint before the core is imported."""

from dataclasses import dataclass
from types import MappingProxyType


@dataclass(frozen=True)
class Look:
    name: str
    icon: str
    holds: str


LOOKS = MappingProxyType(
    {
        "marketo": Look("Marketo", "mail", "People, lists, programs, custom objects"),
        "marketing-cloud": Look("Marketing Cloud", "cloud", "Data extensions"),
        "action-builder": Look("Action Builder", "people", "People, tags and connections"),
    }
)

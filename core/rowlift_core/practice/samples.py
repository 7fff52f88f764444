"""A sample file for each practice service, with the recipe that uploads it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType

from rowlift_resources import resource


@dataclass(frozen=True, slots=True)
class Sample:
    title: str
    file: Path
    recipe: Path


SAMPLES: Mapping[str, Sample] = MappingProxyType(
    {
        service: Sample(title, resource("samples", file), resource("samples", f"{service}.toml"))
        for service, title, file in (
            ("marketo", "Spring expo badge scans", "spring-expo-leads.csv"),
            ("marketing-cloud", "Concert sign-ups", "concert-signups.xlsx"),
            ("action-builder", "Northside hospitals roster", "northside-roster.csv"),
        )
    }
)

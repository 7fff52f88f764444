"""A recipe: a destination and a mapping, with no secret and no address."""

from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from rowlift_core.mapping.rules import Rule, Strict, Text
from rowlift_core.reading.options import ReadOptions

RECIPE_VERSION = 1


class Service(StrEnum):
    MARKETO = "marketo"
    MARKETING_CLOUD = "marketing-cloud"
    ACTION_BUILDER = "action-builder"

    @property
    def label(self) -> str:
        return self.replace("-", " ").title()


type Mode = Literal["add-and-update", "add-only", "update-only", "overwrite"]
type NewFieldType = Literal["Text", "Number", "Decimal", "Date", "Boolean", "EmailAddress", "Phone", "Locale"]


class NewField(Strict):
    """One field of a data extension that the upload will create."""

    name: str
    type: NewFieldType = "Text"
    length: Annotated[int, Field(ge=1)] | None = None
    scale: Annotated[int, Field(ge=0)] | None = None
    primary_key: bool = False


class Target(Strict):
    """Where in the account the rows go. Things are given by name or by ID."""

    lookup_field: str | None = None
    list: Text | None = None
    create_list: bool = False
    partition: Text | None = None
    program: Text | None = None
    status: Rule | str | None = None
    custom_object: str | None = None

    folder: Text | None = None  # for a new list or data extension

    data_extension: Text | None = None
    mode: Mode = "add-and-update"
    new_fields: tuple[NewField, ...] = ()  # when given, the data extension is created if it is missing

    campaign: Text | None = None
    entity_type: str | None = None
    subdomain: str | None = None  # only ever compared with the account's


_TARGET_KEYS = {
    Service.MARKETO: {
        *("lookup_field", "list", "create_list", "folder", "partition", "program", "status", "custom_object")
    },
    Service.MARKETING_CLOUD: {"data_extension", "mode", "new_fields", "folder"},
    Service.ACTION_BUILDER: {"campaign", "entity_type", "subdomain"},
}


class TagRule(Rule):
    section: str
    field: str
    name: str | None = None  # the label of a number, date or notes field, where it has several


class ConnectionRule(Rule):
    entity_type: str
    match: str = "name"
    tags: tuple[TagRule, ...] = ()


class Advanced(Strict):
    format: Literal["csv", "tsv"] = "csv"
    time_limit_minutes: Annotated[float, Field(ge=0)] = 0  # for one import; 0 means none
    retries: Annotated[int, Field(ge=0)] = 8
    retry_wait_seconds: Annotated[float, Field(ge=0)] = 1
    pause_after_refusals: Annotated[int, Field(ge=0)] = 20  # 0 means never


class Recipe(Strict):
    version: Literal[1] = 1
    service: Service
    name: str | None = None  # the job's name in History
    duplicates: Literal["first", "last"] | None = None
    only: Literal["create", "update"] | None = None
    compare: Literal["auto", "all"] = "auto"
    phone_country: Annotated[str, Field(pattern="^[A-Za-z]{2}$")] = "US"
    file: ReadOptions = ReadOptions()
    target: Target = Target()
    advanced: Advanced = Advanced()
    fields: dict[str, Rule | tuple[Rule, ...]] = {}
    tags: tuple[TagRule, ...] = ()
    connections: tuple[ConnectionRule, ...] = ()

    @model_validator(mode="after")
    def _fits_its_service(self) -> Self:
        foreign = set(self.target.model_dump(exclude_defaults=True)) - _TARGET_KEYS[self.service]
        if self.service is not Service.ACTION_BUILDER:
            foreign |= {key for key in ("tags", "connections") if getattr(self, key)}
        if foreign:
            raise ValueError(f"{self.service.label} has no use for {', '.join(sorted(foreign))}")
        return self

    def with_target(self, **changes: object) -> Self:
        return self.changed(target=self.target.changed(**changes))

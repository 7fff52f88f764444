"""A signed-in REST call, and the two shapes in which one is refused."""

from dataclasses import dataclass
from typing import TypeIs

from rowlift_core.practice.marketing_cloud.account import MarketingCloud
from rowlift_core.practice.marketing_cloud.tables import DataExtension
from rowlift_core.practice.wire import Json, Refusal, Reply, Request, json_reply


def error(status: int, code: int, message: str, **extra: object) -> Reply:
    return json_reply({"message": message, "errorcode": code, "documentation": "", **extra}, status)


def bad_request(code: int, message: str) -> Refusal:
    return Refusal(error(400, code, message))


def not_found() -> Refusal:
    return Refusal(error(404, 404, "Not Found"))


def are_rows(content: object) -> TypeIs[list[Json]]:
    return isinstance(content, list) and set(map(type, content)) <= {dict}


@dataclass(frozen=True, slots=True)
class Visit:
    account: MarketingCloud
    request: Request
    unit: int

    @property
    def tables(self) -> list[DataExtension]:
        return [table for table in self.account.tables if table.folder.unit == self.unit]

    def find(self, reference: str) -> DataExtension | None:
        """The data extension that `key:KEY` or an ID names in this business unit."""
        wanted = reference.lower()
        return next((each for each in self.tables if wanted in (each.id, f"key:{each.key.lower()}")), None)

    def table(self, reference: str) -> DataExtension:
        if (table := self.find(reference)) is None:
            raise not_found()
        return table

    def job_table(self, reference: str) -> DataExtension:
        """The data extension that a job is to write to."""
        if (table := self.find(reference)) is None:
            raise self.refuse_job("CustomObjectNotFound", f"Custom object {reference} was not found.")
        if table.synchronized:
            raise self.refuse_job("CustomObjectReadOnly", "A synchronized data extension cannot be changed.")
        return table

    def body(self) -> object:
        if self.request.mimetype != "application/json":
            raise bad_request(10003, "Content type must be application/json")
        if (content := self.request.parsed()) is None:
            raise bad_request(10004, "JSON Deserialization Exception: Location Unknown")
        return content

    def object_body(self) -> Json:
        if not isinstance(content := self.body(), dict):
            raise bad_request(10001, "JSON Deserialization Exception: an object was expected")
        return content

    def number(self, name: str, default: int) -> int:
        """A query parameter, whose name may be in any letter case."""
        text = self.option(name)
        if text and not text.isdecimal():
            raise bad_request(10005, f"{name} is not a valid number")
        return int(text or 0) or default

    def option(self, name: str) -> str:
        return next((text for key, text in self.request.args.items() if key.lower() == name.lower()), "")

    def job_reply(self, status: int = 200, /, **content: object) -> Reply:
        return json_reply({"requestId": self.account.guid(), "resultMessages": [], **content}, status)

    def refuse_job(self, code: str, message: str, status: int = 400) -> Refusal:
        result = {"resultType": "Validation", "resultClass": "Error", "resultCode": code, "message": message}
        return Refusal(self.job_reply(status, resultMessages=[result]))

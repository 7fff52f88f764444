"""What people can be members of: a static list, or a program."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import batched, islice

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from rowlift_core.columns import Column, text_column
from rowlift_core.mapping.fields import Field, Holds, Kind, Reversal
from rowlift_core.mapping.slots import PROGRAM_STATUS
from rowlift_core.services.api import Call
from rowlift_core.services.batches import REMARK, Done, State
from rowlift_core.services.connector import Choice
from rowlift_core.services.marketo import catalog
from rowlift_core.services.marketo.api import PER_CALL, Declined, MarketoApi, results, understood
from rowlift_core.services.marketo.stores import Route

LIST_MEMBER = "list/member"
_LIST_ID = "list_id"
_SHORT_LIST_PAGES = 2


class Group(ABC):
    field: Field
    title: str

    def __init__(self, api: MarketoApi) -> None:
        self._api = api
        self._standing: dict[str, str | None] = {}

    def standing(self, ids: Column, wanted: Column) -> Column:
        """What each of these people has in `field`."""
        people = ids.to_pylist()
        known = self._standing
        if missing := list({one for one in people if one and one not in known}):
            known.update(dict.fromkeys(missing) | self._read(missing))
        return text_column([known.get(one) for one in people])

    def calls_with(self, lookups: int) -> int:
        """The most calls that so many lookups come to, with reading the standing of the people found."""
        return 2 * lookups

    def forget(self) -> None:
        self._standing = {}

    @abstractmethod
    def route(self, plain: Route, value: str, notes: State) -> Route:
        """The import that also gives its people this value of `field`."""

    @abstractmethod
    def move(self, ids: Sequence[str], value: str, notes: State) -> Call:
        """The call that gives these people this value of `field`. It is safe to repeat."""

    @abstractmethod
    def _read_some(self, ids: Sequence[str]) -> dict[str, str]: ...

    def _read(self, ids: Sequence[str]) -> dict[str, str]:
        chunks = list(batched(ids, PER_CALL, strict=False))
        pages = self._api.in_parallel(self._read_some, chunks, f"Reading who is in {self.title}")
        return {person: value for page in pages for person, value in page.items()}


class StaticList(Group):
    def __init__(self, api: MarketoApi, name: str, list_id: str | None, folder: Choice | None = None) -> None:
        """A list with no ID has yet to be made, in `folder`."""
        super().__init__(api)
        self.name = name
        self.folder = folder
        self.title = f'the list "{name}"'
        self.field = Field(
            name=LIST_MEMBER,
            label=f'On the list "{name}"',
            kind=Kind.BOOLEAN,
            holds=Holds.MEMBERSHIP,
            reversal=Reversal.UNLINK,
            hidden=True,
        )
        self._id = list_id
        self._is_short: bool | None = None
        self._members: dict[str, str] = {}

    def id(self, notes: State) -> str | None:
        return self._id or notes.get(_LIST_ID)

    def calls_with(self, lookups: int) -> int:
        return super().calls_with(lookups) if self._everyone(calls_otherwise=lookups) is None else lookups

    def forget(self) -> None:
        super().forget()
        self._is_short = None

    def create(self) -> Done:
        """Make the list, unless an earlier try or someone else has."""
        done = self._find_or_make()
        self._id = done.notes[_LIST_ID]
        return done

    def _find_or_make(self) -> Done:
        assert self.folder
        if existing := catalog.list_named(self._api, self.name):
            return Done(notes={_LIST_ID: existing.id})
        form = {"name": self.name, "folder": orjson.dumps(catalog.folder_reference(self.folder)).decode()}
        try:
            reply = self._api.write(Call("POST", "/rest/asset/v1/staticLists.json", data=form))
        except Declined as refusal:
            if refusal.code == "709" and (existing := catalog.list_named(self._api, self.name)):
                return Done(notes={_LIST_ID: existing.id})
            raise
        with understood():
            made = str(results(reply)[0]["id"])
        remark = f'Rowlift created {self.title} in the folder "{self.folder.name}".'
        return Done(notes={_LIST_ID: made, f"{REMARK}list": remark})

    def route(self, plain: Route, value: str, notes: State) -> Route:
        return replace(plain, params={**plain.params, "listId": str(self.id(notes))})

    def move(self, ids: Sequence[str], value: str, notes: State) -> Call:
        path = self._members_path(notes)
        if value == "true":
            return Call("POST", path, json={"input": [{"id": int(one)} for one in ids]})
        return Call("DELETE", path, {"id": list(ids)}, headers={"Content-Type": "application/json"})

    def _read(self, ids: Sequence[str]) -> dict[str, str]:
        everyone = self._everyone(calls_otherwise=len(ids) // PER_CALL)
        return super()._read(ids) if everyone is None else everyone

    def _everyone(self, calls_otherwise: int) -> dict[str, str] | None:
        """The members, where reading a short list whole is cheaper than asking about each person."""
        if self._id is None:
            return {}
        if self._is_short is None and calls_otherwise > _SHORT_LIST_PAGES:
            self._is_short = False
            with suppress(Declined), understood():
                pages = self._api.each_page(
                    lambda token: Call("GET", self._members_path({}), {"fields": "id", **token})
                )
                first = list(islice(pages, _SHORT_LIST_PAGES + 1))
                if len(first) <= _SHORT_LIST_PAGES:
                    self._is_short, self._members = True, {str(one["id"]): "true" for page in first for one in page}
        return self._members if self._is_short else None

    def _members_path(self, notes: State) -> str:
        return f"/rest/v1/lists/{self.id(notes)}/leads.json"

    def _read_some(self, ids: Sequence[str]) -> dict[str, str]:
        answers = self._api.get(f"/rest/v1/lists/{self._id}/leads/ismember.json", id=list(ids))
        with understood():
            return {str(one["id"]): "true" for one in answers if one["status"] == "memberof"}


class Program(Group):
    def __init__(self, api: MarketoApi, program: Choice, steps: Mapping[str, int]) -> None:
        super().__init__(api)
        self.title = f'the program "{program.name}"'
        self.field = Field(
            name=PROGRAM_STATUS,
            label="Program status",
            kind=Kind.CHOICE,
            allowed=tuple(steps),
            required=True,
            can_clear=False,
            holds=Holds.MEMBERSHIP,
            reversal=Reversal.NONE,
        )
        self._id = program.id
        self._steps = steps

    def standing(self, ids: Column, wanted: Column) -> Column:
        """Someone at or past the wanted step counts as having it, so nothing is sent that could move them back."""
        held = super().standing(ids, wanted)
        has_reached = pc.fill_null(pc.greater_equal(self._step(held), self._step(wanted)), False)
        return pc.if_else(has_reached, wanted, held)

    def route(self, plain: Route, value: str, notes: State) -> Route:
        upload = f"/bulk/v1/program/{self._id}/members/import.json"
        return Route(upload, {"programMemberStatus": value}, "/bulk/v1/program/members/import/")

    def move(self, ids: Sequence[str], value: str, notes: State) -> Call:
        body = {"statusName": value, "input": [{"leadId": int(one)} for one in ids]}
        return Call("POST", f"/rest/v1/programs/{self._id}/members/status.json", json=body)

    def _step(self, statuses: Column) -> Column:
        return pc.take(pa.array(self._steps.values()), pc.index_in(statuses, pa.array(self._steps.keys())))

    def _read_some(self, ids: Sequence[str]) -> dict[str, str]:
        members = self._api.pages(
            f"/rest/v1/programs/{self._id}/members.json",
            filterType="leadId",
            filterValues=",".join(ids),
            fields="leadId,statusName",
        )
        with understood():
            return {str(one["leadId"]): str(one["statusName"]) for one in members}

"""Creates, first and once, the tag responses and the records that the rows need and the user agreed to."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Literal

import pyarrow.compute as pc

from rowlift_core.columns import distinct
from rowlift_core.errors import RowliftError
from rowlift_core.services.action_builder import calls
from rowlift_core.services.action_builder.catalogue import Catalogue, TagField
from rowlift_core.services.action_builder.finding_again import Search, clock_note, wait_until_settled
from rowlift_core.services.action_builder.identity import Identity
from rowlift_core.services.action_builder.memo import TO_CREATE, Memo
from rowlift_core.services.action_builder.pages import read_list
from rowlift_core.services.action_builder.parts import Detail
from rowlift_core.services.action_builder.person_fields import EntityType, items_of
from rowlift_core.services.action_builder.records import Entity, Tag, unwrapped
from rowlift_core.services.action_builder.refusals import count_faults, keeps_failing, refusal
from rowlift_core.services.api import Api, Call
from rowlift_core.services.batches import REMARK, Done, Next, Rows, Work
from rowlift_core.words import loose


@dataclass(frozen=True)
class Need:
    """The state of a batch that creates one thing. Its note says "id" or "refused" once it has been tried."""

    creates: Literal["response", "record"]
    note: str
    field: str
    name: str
    faults: int = 0


class Groundwork:
    def __init__(self, api: Api, catalogue: Catalogue) -> None:
        self._api = api
        self._catalogue = catalogue

    def needs(self, rows: Rows) -> list[Need]:
        unique: dict[str, Need] = {}
        for need in () if rows.undoing else (*self._responses(rows), *self._records(rows)):
            unique.setdefault(need.note, need)
        return list(unique.values())

    def describe(self, need: Need) -> str:
        if need.creates == "record":
            return f'the {self._kind(need).singular} "{need.name}"'
        return f'the response "{need.name}" in {self._field(need).title}'

    def step(self, work: Work) -> Done:
        need = Need(**work.state)
        if need.creates == "record":
            call = calls.signup(self._catalogue.campaign, self._kind(need), None, [Detail("name", need.name)])
            reply = self._api.write(call)
            if not reply.ok:
                return self._refused(need, refusal(reply))
            record = Entity.read(unwrapped(reply.json, "person"))
            return self._made(need, record.id, **clock_note(self._api, work, record))
        field = self._field(need)
        body = {"name": need.name, "action_builder:section": field.section, "action_builder:field": field.name}
        reply = self._api.write(Call("POST", self._catalogue.campaign.path("tags"), json=body))
        if not reply.ok:  # it may exist outside this campaign, and a row can still switch it on
            return self._refused(need, refusal(reply))
        return self._adopt(need, Tag.read(unwrapped(reply.json, "tag")))

    def recover(self, work: Work, retries: int) -> Next | Done:
        need = Need(**work.state)
        if need.creates == "record":
            sent = Identity.of_row({"name": need.name}, is_person=False)
            sighting = Search(self._api, self._catalogue, work, self._kind(need), sent).after_loss()
            if sighting.record:
                return self._made(need, sighting.record.id)
            if sighting.unsure:
                return self._refused(need, "Action Builder now has more than one record of that name.")
        elif tag := self._find_response(need) or (wait_until_settled(self._api, work) and self._find_response(need)):
            return self._adopt(need, tag)
        need = replace(need, faults=count_faults(work, need.faults))
        return self._refused(need, work.loss) if keeps_failing(need.faults, retries) else Next(asdict(need))

    def _responses(self, rows: Rows) -> Iterator[Need]:
        for name, column in self._catalogue.tag_columns(rows.changes.column_names).items():
            if not column.label:
                for cell in distinct(rows.changes[name])[0].to_pylist():
                    for item in items_of(cell):
                        if not column.response(item):
                            note = f"{replace(column, connection=None).name}:{loose(item)}"
                            yield Need("response", note, name, item)

    def _records(self, rows: Rows) -> Iterator[Need]:
        for memo in distinct(rows.memos.filter(pc.match_substring(rows.memos, TO_CREATE)))[0].to_pylist():
            for end in Memo.loads(memo).ends:
                if end.record_id.startswith(TO_CREATE):
                    yield Need("record", end.record_id, end.field, end.item)

    def _find_response(self, need: Need) -> Tag | None:
        field = self._field(need)
        tags = map(Tag.read, read_list(self._api, self._catalogue.campaign.path("tags")))
        wanted = field.section, field.name, loose(need.name)
        return next((tag for tag in tags if (tag.section, tag.field, loose(tag.name)) == wanted), None)

    def _adopt(self, need: Need, tag: Tag) -> Done:
        field = self._field(need)
        field.add(replace(tag, name=tag.name or need.name))
        field.added.add(tag.id)
        return self._made(need, tag.id)

    def _made(self, need: Need, made: str, **notes: object) -> Done:
        return Done(notes={need.note: {"id": made}, REMARK + need.note: f"Created {self.describe(need)}.", **notes})

    def _refused(self, need: Need, why: str) -> Done:
        return Done(notes={need.note: {"refused": f"Rowlift could not create {self.describe(need)}. {why}"}})

    def _field(self, need: Need) -> TagField:
        return self._catalogue.tag_columns([need.field])[need.field].field

    def _kind(self, need: Need) -> EntityType:
        name = self._catalogue.connection_columns([need.field])[need.field].entity_type
        if kind := self._catalogue.type_named(name):
            return kind
        raise RowliftError(f'The campaign no longer has the entity type "{name}". Add it again, then resume.')

"""The campaign's records, found by whichever takes fewer calls: asking for each, or listing them all."""

from collections.abc import Iterable, Sequence

from rowlift_core.services.action_builder.catalogue import Catalogue
from rowlift_core.services.action_builder.identity import By, Clue, Identity, folded, id_clue
from rowlift_core.services.action_builder.pages import Lists, Unlisted, read_page
from rowlift_core.services.action_builder.records import Entity, Node, unwrapped
from rowlift_core.services.api import Api, Call
from rowlift_core.services.failures import Lost

_MISSED = "Action Builder's search missed a record."


class Directory:
    """Remembers what it has read, so each moment that needs fresh facts makes its own."""

    def __init__(self, api: Api, catalogue: Catalogue) -> None:
        self._api = api
        self._catalogue = catalogue
        self._path = catalogue.campaign.path("people")
        self._listing = Lists(api, lambda _, page: self._keep(page), "Reading the campaign")
        self._records: dict[str, tuple[Entity, Identity]] = {}
        self._index: dict[Clue, list[str]] = {}
        self._asked: set[Clue] = set()
        self._missed_ids: list[Clue] = []
        self._id_filter_is_tested = False
        self.is_complete = False

    def holding(self, clues: Iterable[Clue]) -> list[Entity]:
        """The records read so far that have any of the clues."""
        found = dict.fromkeys(one for clue in clues for one in self._index.get(folded(clue), ()))
        return [self._records[one][0] for one in found]

    def identity(self, entity: Entity) -> Identity:
        return self._records[entity.id][1]

    def everyone(self) -> list[Entity]:
        return [entity for entity, _ in self._records.values()]

    def unanswered(self, clues: Iterable[Clue]) -> list[Clue]:
        if self.is_complete:
            return []
        return [
            clue
            for clue in dict.fromkeys(clues)
            if clue not in self._asked and not (clue[0] is By.OWN_ID and folded(clue) in self._index)
        ]

    def calls_to_list(self) -> int:
        self._listing.begin([self._path])
        calls = self._listing.calls_left(self._path)
        self.is_complete = not calls
        return calls

    def list_all(self) -> None:
        self._listing.finish([self._path])
        self.is_complete = True

    def list_if_cheaper(self, clues: Sequence[Clue], calls: float) -> None:
        if clues and (self.calls_to_list() <= calls or any(by is By.NAME for by, _ in clues)):
            self.list_all()

    def answer(self, clues: Iterable[Clue]) -> None:
        """Afterwards, `holding` knows every record that has one of the clues."""
        wanted = self.unanswered(clues)
        self.list_if_cheaper(wanted, len(wanted))
        if wanted := self.unanswered(wanted):
            try:
                self.search(wanted)
                self._test_id_filter()
            except Lost, Unlisted:  # a failed search is never "no match"
                self.list_all()

    def search(self, clues: Sequence[Clue]) -> None:
        for clue, hits in zip(clues, self._api.in_parallel(self._search, clues, "Looking records up"), strict=True):
            self._keep(hits)
            if clue[0] is By.CUSTOM_ID and not hits:
                self._missed_ids.append(clue)
        self._asked.update(clues)

    def list_changed(self, since: str) -> None:
        try:
            Lists(self._api, lambda _, page: self._keep(page), condition=f"modified_date gt '{since}'").finish(
                [self._path]
            )
        except Lost, Unlisted:
            self.list_all()

    def _search(self, clue: Clue) -> list[Node]:
        by, value = clue
        if by is By.OWN_ID:
            reply = self._api.read(Call("GET", self._catalogue.campaign.path("people", value)))
            if not reply.ok and reply.status != 404:
                raise Unlisted(f"Action Builder would not show the record {value}. Try again.", reply.status)
            return [unwrapped(reply.json, "person")] if reply.ok else []
        # Whether the filter minds case is not known, and addresses are mostly stored in lower case.
        spellings = dict.fromkeys((value, value.lower()) if by is By.EMAIL else (value,))
        return [hit for spelling in spellings for hit in self._filter((by, spelling))]

    def _filter(self, clue: Clue) -> list[Node]:
        by, value = clue
        condition = f"{by} eq '{value.replace("'", "''")}'"
        hits: list[Node] = []
        number = last = 1
        while number <= last:
            page = read_page(self._api, self._path, number, condition)
            if any(folded(clue) not in self._identify(Entity.read(hit)).marks for hit in page.items):
                raise Lost("Action Builder ignored a search.")
            hits += page.items
            number, last = number + 1, page.last
        return hits

    def _test_id_filter(self) -> None:
        """Before believing that an ID is new, see the filter find the IDs that are known to be there."""
        if self.holding(self._missed_ids):
            raise Lost(_MISSED)
        if self._missed_ids and not self._id_filter_is_tested:
            # It is said to miss records that were not made through the API, so one of those is the better test.
            known = [entity for entity, _ in self._records.values() if entity.ids]
            test = min(known, key=lambda one: one.from_api, default=None)
            if test and not self._filter(id_clue(*test.ids[0])):
                raise Lost(_MISSED)
            self._id_filter_is_tested = True

    def _keep(self, page: Sequence[Node]) -> None:
        for entity in map(Entity.read, page):
            if entity.id not in self._records:
                identity = self._identify(entity)
                self._records[entity.id] = entity, identity
                for clue in (folded((By.OWN_ID, entity.id)), *identity.marks, *identity.name.clues):
                    self._index.setdefault(clue, []).append(entity.id)

    def _identify(self, entity: Entity) -> Identity:
        kind = self._catalogue.type_of(entity)
        return Identity.of_entity(entity, is_person=kind is None or kind.is_person)

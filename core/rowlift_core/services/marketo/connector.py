"""One Marketo account: what can be picked in it, and the opening of a target."""

from contextlib import suppress

from rowlift_core.errors import RowliftError
from rowlift_core.mapping.recipe import Target
from rowlift_core.services.connector import Choice, Connector, Destination, pick
from rowlift_core.services.marketo import catalog
from rowlift_core.services.marketo.api import Declined, MarketoApi
from rowlift_core.services.marketo.destination import MarketoDestination
from rowlift_core.services.marketo.groups import Program, StaticList
from rowlift_core.services.marketo.stores import CustomObjects, People
from rowlift_core.words import counted, listed, loose


class MarketoConnector(Connector[MarketoApi]):
    api_type = MarketoApi

    def test(self) -> str:
        fields = People(self.api, None).fields
        user = f" as {self.api.user}" if self.api.user else ""
        return f"Signed in to Marketo{user}. People there have {counted(len(fields), 'field')} that Rowlift can fill."

    def choices(self, key: str, target: Target, search: str = "") -> list[Choice]:
        return [one for one in self._choices(key, target) if loose(search) in loose(f"{one.name} {one.detail}")]

    def open(self, target: Target) -> Destination:
        _check_keys(target)
        if target.custom_object:
            return self._open_custom_object(target.custom_object)
        if target.program:
            return self._open_program(target.program, target)
        return self._open_people(target)

    def _choices(self, key: str, target: Target) -> list[Choice]:
        match key:
            case "lookup_field":
                return People(self.api, None).lookup_fields()
            case "list":
                return catalog.lists(self.api)
            case "folder":
                return catalog.folders(self.api)
            case "partition":
                return catalog.partitions(self.api)
            case "program":
                return list(catalog.programs(self.api))
            case "status" if target.program:
                return [Choice(name, name) for name in catalog.program_steps(self.api, target.program)[1]]
            case "custom_object":
                return catalog.custom_objects(self.api)
        return []

    def _open_people(self, target: Target) -> Destination:
        partition = self._partition(target.partition)
        people = People(self.api, target.lookup_field, partition.name if partition else None)
        pinned = Target(lookup_field=people.keys[0].name, partition=partition.id if partition else None)
        where = f' in the partition "{partition.name}"' if partition else ""
        if not target.list:
            return MarketoDestination(f"the people database{where}", pinned, people)
        found = (
            catalog.list_named(self.api, target.list)
            if target.create_list
            else catalog.find_list(self.api, target.list)
        )
        if found:
            joined, pinned = StaticList(self.api, found.name, found.id), pinned.changed(list=found.id)
        else:
            folder = catalog.find_folder(self.api, target.folder)
            joined = StaticList(self.api, target.list.strip(), None, folder)
            pinned = pinned.changed(list=joined.name, create_list=True, folder=folder.id)
        return MarketoDestination(joined.title + where, pinned, people, joined)

    def _partition(self, wanted: str | None) -> Choice | None:
        if wanted:
            return pick(catalog.partitions(self.api), wanted, "partition")
        known = []
        with suppress(Declined):  # if there are several after all, Marketo refuses the import and says so
            known = catalog.partitions(self.api)
        if len(known) > 1:
            names = listed((f'"{one.name}"' for one in known), "or")
            raise RowliftError(
                f"This account has several partitions. Choose the one for new people (partition, in a recipe): {names}."
            )
        return None

    def _open_program(self, wanted: str, target: Target) -> Destination:
        choice, steps = catalog.program_steps(self.api, wanted)
        if isinstance(target.status, str) and loose(target.status) not in map(loose, steps):
            raise RowliftError(
                f'"{target.status}" is not a status that people can be given in "{choice.name}". '
                f"Choose from {listed(steps, 'or')}."
            )
        program = Program(self.api, choice, steps)
        notice = "People who are already at or past their row's status keep the status that they have."
        pinned = Target(program=choice.id, status=target.status)
        return MarketoDestination(program.title, pinned, People(self.api, None), program, [notice])

    def _open_custom_object(self, wanted: str) -> Destination:
        choice = pick(catalog.custom_objects(self.api), wanted, "custom object")
        records, notices = CustomObjects(self.api, choice.id), []
        if links := [records.fields[name].label for name in records.links]:
            notices.append(f"These records are linked by {listed(links)}. Upload the people that they belong to first.")
        if not records.answers_queries:
            notices.append(
                "Marketo does not let Rowlift read these records, so every row is counted as new. A row with the key "
                "of an existing record updates it, and that cannot be undone."
            )
        title = f'the custom object "{choice.name}"'
        return MarketoDestination(title, Target(custom_object=choice.id), records, notices=notices)


def _check_keys(target: Target) -> None:
    given = target.model_dump(exclude_defaults=True).keys()
    if target.custom_object and (others := sorted(given - {"custom_object"})):
        raise RowliftError(
            f"A custom object is matched by its own keys and joins nothing. Choose either it or {listed(others)}."
        )
    if target.program and target.list:
        raise RowliftError("One upload can fill a program or a list, not both. Choose one, then upload to the other.")
    if target.program and (target.partition or loose(target.lookup_field or "email") != "email"):
        raise RowliftError(
            "Marketo finds a program's members by email alone, and chooses their partition itself. Leave out "
            "lookup_field and partition, or upload the people first and then add them to the program."
        )
    if target.status is not None and not target.program:
        raise RowliftError("A status belongs to a program. Choose the program, or leave the status out.")
    if target.create_list and not (target.list or "").strip():
        raise RowliftError("Give the new list a name (list, in a recipe).")

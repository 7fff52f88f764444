"""The practice Marketo account, with the methods by which tests seed, edit and inspect it."""

from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from itertools import count

from rowlift_core.practice.marketo import sample
from rowlift_core.practice.marketo.fields import Field, Record, Value, stamp
from rowlift_core.practice.marketo.jobs import ImportJob
from rowlift_core.practice.marketo.records import Channel, CustomObject, Folder, Leads, Program, StaticList
from rowlift_core.practice.marketo.switches import Switches
from rowlift_core.practice.service import Account, settled


class Marketo(Switches, Account):
    def seed(self) -> None:
        self.ids = count(2001)
        self.tokens: dict[str, float] = {}
        """Each token that was issued, oldest first, with the time at which it expires."""
        self.people = Leads(sample.LEAD_FIELDS)
        self.member_fields = {field.name: field for field in sample.MEMBER_FIELDS}
        self.partitions = {"Default": 1}
        self.folders: dict[int, Folder] = {}
        self.channels: dict[str, Channel] = {}
        self.programs: dict[int, Program] = {}
        self.lists: dict[int, StaticList] = {}
        self.custom_objects: dict[str, CustomObject] = {}
        self.imports: dict[int, ImportJob] = {}
        self.unfinished: list[ImportJob] = []
        self.lanes = [float("-inf")] * 2
        """When each lane is next free."""
        self.calls_today = 0
        self.quota_day = self._today()
        self._seed_records()

    def _seed_records(self) -> None:
        last_month = stamp(self.clock.now() - timedelta(days=30))
        ids = [self.people.create(person, last_month) for person in sample.people()]
        activities = self.add_folder("Marketing Activities", kind="Zone")
        self.add_folder("Events", activities)
        self.add_folder("Group Lists", self.add_folder("Lead Database", kind="Zone"), kind="List")
        self.add_list("Spring expo", ids[:2])
        self.add_list("Newsletter", ids[2:8])
        self.add_program("Spring expo 2027")
        self.set_member_status("Spring expo 2027", ids[0], "Attended")
        self.set_member_status("Spring expo 2027", ids[1], "Invited")
        keys, link = ("eventCode", "ticketNo"), ("holderEmail", "email")
        self.add_custom_object("ticket_c", "Ticket", sample.TICKET_FIELDS, keys, link)
        holder = self.people[ids[0]]["email"]
        self.put_object("ticket_c", eventCode="EXPO26", ticketNo="00417", holderEmail=holder, price=45.0)

    def settle(self) -> None:
        if self.quota_day != (today := self._today()):
            self.quota_day, self.calls_today = today, 0
        now = self.clock.monotonic()
        for job in sorted(self.unfinished, key=lambda job: job.ends):
            job.advance(now, stamp(self.date_at(min(now, job.ends))))
        self.unfinished = [job for job in self.unfinished if job.ends > now]

    def _today(self) -> date:
        return (self.clock.now() - timedelta(hours=6)).date()

    def now(self) -> str:
        return stamp(self.clock.now())

    @settled
    def counts(self) -> dict[str, int]:
        return {
            "leads": len(self.people),
            "list_members": sum(len(each.members) for each in self.lists.values()),
            "program_members": sum(len(each.members) for each in self.programs.values()),
            "custom_object_rows": sum(len(each.rows) for each in self.custom_objects.values()),
            "imports": len(self.imports),
        }

    # Signing in

    @settled
    def expire_tokens(self) -> None:
        self.tokens = dict.fromkeys(self.tokens, float("-inf"))

    @settled
    def revoke(self) -> str:
        """Make the secret and its tokens useless, and return the secret that replaces it."""
        self.tokens.clear()
        self.client_secret = f"practice-{self.guid()}"
        return self.client_secret

    @settled
    def deny(self, *permissions: str) -> None:
        self.permissions -= set(permissions)

    @settled
    def spend_quota(self, leaving: int = 0) -> None:
        """Use up today's calls, as another integration might."""
        self.calls_today = self.daily_quota - leaving

    # People

    @settled
    def leads(self) -> list[Record]:
        """Everyone, oldest first. Empty fields are left out."""
        return [self.people[lead_id] for lead_id in self.people]

    @settled
    def find_leads(self, value: Value, field: str = "email") -> list[Record]:
        return [self.people[lead_id] for lead_id in self.people.find(field, value)]

    @settled
    def lead(self, who: str | int) -> Record:
        """The one person with this email address or ID."""
        return self.people[self._lead_id(who)]

    @settled
    def add_lead(self, /, **values: Value) -> int:
        """Add a person, even if the address is taken, and return the ID."""
        return self.people.create(self._known(values), self.now())

    @settled
    def edit_lead(self, who: str | int, /, **values: Value) -> None:
        self.people.update(self._lead_id(who), self._known(values), self.now(), by_hand=True)

    @settled
    def delete_lead(self, who: str | int) -> None:
        lead_id = self._lead_id(who)
        self.people.delete(lead_id)
        for each in self.lists.values():
            each.members.discard(lead_id)
        for program in self.programs.values():
            program.members.pop(lead_id, None)

    @settled
    def add_field(self, field: Field) -> None:
        """Add a lead field, or replace the one of that name."""
        self.people.fields[field.name] = field

    @settled
    def add_partition(self, name: str) -> int:
        return self.partitions.setdefault(name, len(self.partitions) + 1)

    def _known(self, values: Record) -> Record:
        if unknown := values.keys() - self.people.fields.keys():
            raise KeyError(f"No such lead fields: {sorted(unknown)}")
        return values

    def _lead_id(self, who: str | int) -> int:
        found = self.people.find("id" if isinstance(who, int) else "email", who)
        if len(found) != 1:
            raise KeyError(f"{len(found)} people match {who!r}")
        return found[0]

    # Folders, lists and programs

    @settled
    def add_folder(self, name: str, parent: int | None = None, kind: str = "Marketing Folder") -> int:
        path = f"{self.folders[parent].path if parent else ''}/{name}"
        folder = Folder(next(self.ids), name, path, parent, kind)
        self.folders[folder.id] = folder
        return folder.id

    @settled
    def add_list(self, name: str, members: Iterable[str | int] = (), program: str | int | None = None) -> int:
        parent = _named(self.programs, program) if program else _named(self.folders, "Group Lists")
        made = StaticList(next(self.ids), name, parent, self.now(), set(map(self._lead_id, members)))
        self.lists[made.id] = made
        return made.id

    @settled
    def add_to_list(self, name: str | int, who: str | int) -> None:
        _named(self.lists, name).members.add(self._lead_id(who))

    @settled
    def remove_from_list(self, name: str | int, who: str | int) -> None:
        _named(self.lists, name).members.remove(self._lead_id(who))

    @settled
    def list_members(self, name: str | int) -> list[Record]:
        return [self.people[lead_id] for lead_id in sorted(_named(self.lists, name).members)]

    @settled
    def add_program(self, name: str, channel: str = "Tradeshow", statuses: Mapping[str, int] = sample.STATUSES) -> int:
        """Add a program. `statuses` gives each status its step, if the channel is new."""
        self.channels.setdefault(channel, Channel(len(self.channels) + 1, channel, statuses))
        program = Program(next(self.ids), name, self.channels[channel], _named(self.folders, "Events"))
        self.programs[program.id] = program
        return program.id

    @settled
    def set_member_status(self, program: str | int, who: str | int, status: str) -> None:
        _named(self.programs, program).set_status(self._lead_id(who), status, self.now())

    @settled
    def program_members(self, program: str | int) -> list[Record]:
        """Each member's lead fields together with `statusName` and the other member fields."""
        members = _named(self.programs, program).members
        return [self.people[lead_id] | member for lead_id, member in members.items()]

    # Custom objects

    @settled
    def add_custom_object(
        self,
        name: str,
        label: str,
        fields: Iterable[Field],
        keys: Iterable[str],
        link: tuple[str, str] | None = None,
    ) -> None:
        every = {field.name: field for field in (*sample.OBJECT_SYSTEM_FIELDS, *fields)}
        self.custom_objects[name] = CustomObject(name, label, every, tuple(keys), link)

    @settled
    def put_object(self, name: str, /, **values: Value) -> None:
        """Add or edit the row of a custom object that has these key values."""
        self.custom_objects[name].write(values, self.now(), self.guid())

    @settled
    def object_rows(self, name: str) -> list[Record]:
        return [dict(row) for row in self.custom_objects[name].rows.values()]


def _named[T: (Folder, Program, StaticList)](assets: Mapping[int, T], name: str | int) -> T:
    for asset in assets.values():
        if name in (asset.id, asset.name):
            return asset
    raise KeyError(name)

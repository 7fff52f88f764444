"""Seeded uploads that meet faults, stops and crashes, and what must be true of each."""

from collections import Counter
from random import Random

from rowlift_core.practice.server import Fault, FaultKind
from rowlift_core.services.marketing_cloud.destination import DataExtensionDestination
from rowlift_core.upload.progress import Ending
from rowlift_core.wizard import launching
from tests.support.lab import Ended
from tests.support.sites import SITES

PEOPLE = 4
_MOST_RUNS = 12


class Scenario:
    """Person 0 exists and changes. The others are new."""

    def __init__(self, site, recipe=None, **confirmations):
        self.site, self.recipe, self.confirmations = site, recipe or site.recipe(), confirmations
        self.rows = [site.row(number, 1) for number in range(PEOPLE)]
        self.most_async_rows = DataExtensionDestination.most_async_rows
        site.seed(0)

    def copies(self, number):
        """How many times the service holds the row as the file has it."""
        records = self.site.records(number)
        assert len(records) <= 1, f"person {number} was duplicated"
        return sum(record["trait"] == self.site.traits[1] for record in records)

    def check_set_up(self):
        """Whatever else must be true once every row is uploaded."""


def _marketo(site, variant):
    account = site.account
    target = ["", 'list = "Fresh"\ncreate_list = true', 'program = "Spring expo 2027"\nstatus = "Registered"'][
        variant % 3
    ]
    scenario = Scenario(site, site.recipe(target=target))
    scenario.rows[2][4] = "Null"  # goes by the other route

    def check_set_up():
        members = [
            account.leads,
            lambda: account.list_members("Fresh"),
            lambda: account.program_members("Spring expo 2027"),
        ]
        assert sum(one["email"].startswith("person") for one in members[variant % 3]()) == PEOPLE
        assert [one.name for one in account.lists.values()].count("Fresh") == (variant % 3 == 1)

    scenario.check_set_up = check_set_up
    return scenario


def _marketing_cloud(site, variant):
    account, head = site.account, 'version = 1\nservice = "marketing-cloud"\n[target]\n'
    scenario = Scenario(site)

    def copies_in(extension, key):
        def copies(number):
            rows = account.rows(extension) if any(table.name == extension for table in account.tables) else []
            return sum(row[key] == f"K{number:04}" for row in rows)

        return copies

    match variant % 5:
        case 1:
            scenario.most_async_rows = 2
        case 2:
            scenario.recipe = site.recipe(target='mode = "overwrite"')
            scenario.confirmations = {"rows_replaced": account.row_count("concert-signups")}
        case 3:
            scenario.recipe = head + 'data_extension = "door-scans"\n[fields]\nSubscriberKey = { column = "Key" }'
            scenario.copies = copies_in("Door scans", "SubscriberKey")
        case 4:
            made = 'data_extension = "Fresh"\nnew_fields = [{ name = "Id", length = 20, primary_key = true }]\n'
            scenario.recipe = head + made + '[fields]\nId = { column = "Key" }'
            scenario.copies = copies_in("Fresh", "Id")

    def check_set_up():
        assert [table.name for table in account.tables].count("Fresh") == (variant % 5 == 4)
        assert variant % 5 != 2 or account.row_count("concert-signups") == PEOPLE

    scenario.check_set_up = check_set_up
    return scenario


def _action_builder(site, variant):
    account = site.account
    more = """
[[tags]]
section = "Organizing"
field = "Issues"
value = "Safety"
[[tags]]
section = "Organizing"
field = "Notes"
value = "Met at the gate"
"""
    if variant % 2:
        more += '[[connections]]\nentity_type = "Worksite"\nvalue = "Elm Annex"\ncreate = true\n'
    scenario = Scenario(site, site.recipe() + more)
    scenario.rows[2][0] = ""  # known by email and name
    scenario.rows[3][:2] = "", ""  # known by name alone

    def check_set_up():
        assert len(account.find("Elm Annex")) == variant % 2
        for number in range(PEOPLE):
            fields = Counter(tag.field for tag in account.tags(f"Ana{number}"))
            assert fields == {"Rota": 1, "Issues": 1, "Notes": 1}, f"person {number} has {fields}"
            assert len(account.connections(f"Ana{number}")) == variant % 2

    scenario.check_set_up = check_set_up
    return scenario


_SCENARIOS = {"marketo": _marketo, "marketing-cloud": _marketing_cloud, "action-builder": _action_builder}


class Mischief:
    """Strikes calls at random until its budget is spent. Writes are struck more often than reads."""

    def __init__(self, server, random):
        self.random, self.budget, self.run = random, random.randint(1, 4), None
        self.struck = Counter()
        self._crash_after = None
        server.interfere, server.after = self._before, self._after

    def _before(self, call):
        random = self.random
        if self.run is None or not self.budget or random.random() > (0.45 if call.write else 0.08):
            return None
        self.budget -= 1
        after, kind = random.random() < 0.6, random.choice([*FaultKind, *["crash"] * 5, *["stop"] * 2])
        self.struck[kind if isinstance(kind, str) else kind.value, call.write, after] += 1
        if kind == "stop":
            self.run.engine.stop()
            return None
        if kind == "crash":
            self._crash_after = call if after else self._crash()
            return None if after else Fault(FaultKind.RESET)
        return Fault(kind, after=after, seconds=0)

    def _after(self, call):
        if call is self._crash_after:
            self._crash()

    def _crash(self):
        """From here on the run can neither record nor write anything, which is all that a kill leaves behind."""
        self.run.engine.stop()
        self.run.journal.close()
        self.run.destination.abandon = lambda work: None


def play(lab, service, seed, monkeypatch):
    """Upload under one seeded schedule, resuming until it finishes. Returns the last results and the strikes."""
    lab.server.reset()
    lab.clock.advance(100)
    site = SITES[service](lab.server)
    scenario = _SCENARIOS[service](site, seed)
    with monkeypatch.context() as patch:
        patch.setattr(DataExtensionDestination, "most_async_rows", scenario.most_async_rows)
        mischief = Mischief(lab.server, Random(f"{service} {seed}"))
        run = lab.start(site.file(*scenario.rows), scenario.recipe, **scenario.confirmations)
        for _ in range(_MOST_RUNS):
            mischief.run = run
            ended = Ended(run, run.go())
            mischief.run = None
            lab.clock.advance(30)  # whatever was queued has now landed
            _check(ended, scenario, seed)
            if ended.halt.ending is Ending.FINISHED:
                break
            lab.restart()
            run = launching.resume(lab.context, ended.upload, lab.account(service))
    assert ended.halt.ending is Ending.FINISHED, f"seed {seed}: {ended.halt}"
    if ended.totals == {"uploaded": PEOPLE}:
        scenario.check_set_up()
    site.assert_within_limits()
    ended.upload.delete()
    return ended, mischief.struck


def _check(ended, scenario, seed):
    assert sum(ended.totals.values()) == PEOPLE
    for number, result in enumerate(ended.results.values()):
        allowed = {"uploaded": {1}, "unknown": {0, 1}}.get(result, {0})
        copies = scenario.copies(number)
        assert copies in allowed, f"seed {seed}: person {number} is {result}, and held {copies} times: {ended.reasons}"

"""Small jobs for the window's tests, and a way to hold an upload still."""

import threading

from rowlift_gui.session import Step

ROSTER_RECIPE = """
service = "action-builder"
[target]
campaign = "Northside hospitals"
[fields]
custom_id_1 = { column = "Badge" }
given_name = { column = "First" }
family_name = { column = "Last" }
"""
LEADS_RECIPE = """
service = "marketo"
[fields]
email = { column = "Email" }
title = { column = "Job title" }
"""


def roster(count):
    return [{"Badge": f"NEW-{n}", "First": f"Pat{'abcdefghijkl'[n]}", "Last": "Newhire"} for n in range(count)]


def leads(count):
    return [{"Email": f"person{n}@example.org", "Job title": "Buyer"} for n in range(count)]


def hires(lab):
    """How many people the roster has added. A duplicate would count twice."""
    return len(lab.server.action_builder.people()) - 6


def save_account(lab, service):
    lab.context.accounts.save(lab.account(service))


def upload(ui, rows, recipe):
    ui.start_at(Step.REVIEW, rows, recipe)
    ui.proceed()
    assert ui.step is Step.RESULTS


class Gate:
    """Holds back the reply to the next write, or to the one `after` so many more, until it is opened."""

    def __init__(self, server, after=0):
        self._passing = iter(range(after))
        self.reached, self._open = threading.Event(), threading.Event()
        server.after = self._hold

    def open(self):
        self._open.set()

    def _hold(self, call):
        if call.write and next(self._passing, None) is None:
            self.reached.set()
            self._open.wait(60)


def held_upload(ui, rows=8):
    """An Action Builder upload with its first write under way."""
    save_account(ui.lab, "action-builder")
    ui.start_at(Step.REVIEW, roster(rows), ROSTER_RECIPE)
    gate = Gate(ui.lab.server)
    ui.proceed(wait=False)
    ui.until(lambda: gate.reached.is_set() and ui.step is Step.UPLOAD)
    return gate


def stopped_upload(ui, rows=8):
    gate = held_upload(ui, rows)
    ui.click("Stop", wait=False)
    gate.open()
    ui.settle()

"""Recipes, rows and mischief for the Marketo connector's tests."""

from collections import Counter
from dataclasses import replace

from rowlift_core.practice.marketo.api import MarketoApi
from rowlift_core.wizard import launching

MARISOL = "marisol.achterberg@example.org"  # on Spring expo, and Attended in the program
TOBIAS = "tobias.nakagawa@example.org"  # on Spring expo, and Invited
PRIYANKA = "priyanka.oyelaran@example.org"
DECLAN = "declan.varga@example.org"  # unsubscribed
IMPORT = "/bulk/v1/leads.json"
SYNC = "/rest/v1/leads.json"


def recipe(*fields, target="", top="", advanced="", **rules):
    """Each field is filled from the column of its own name; `rules` adds keys to a field's rule."""
    lines = [f'{name} = {{ column = "{name}" }}' for name in fields]
    lines += [f'{name} = {{ column = "{name}", {rule} }}' for name, rule in rules.items()]
    head = f'version = 1\nservice = "marketo"\n{top}\n[target]\n{target}\n[advanced]\n{advanced}\n[fields]\n'
    return head + "\n".join(lines)


def people(count, **values):
    return [{"email": f"person{n}@example.com", "lastName": f"Name{n}", **values} for n in range(count)]


def copies(lab):
    """How many records each of `people` has."""
    emails = (lead.get("email", "") for lead in lab.server.marketo.leads())
    return Counter(email for email in emails if email.endswith("@example.com"))


def held_once(lab, rows):
    return copies(lab) == Counter(row["email"] for row in rows)


def members(lab, name):
    return {lead["email"] for lead in lab.server.marketo.list_members(name)}


def writes(lab):
    return [call.path for call in lab.server.calls.writes()]


def strike(lab, fault, path, times=1):
    """Spoil the next so many writes to a path that ends like this."""
    left = iter(range(times))

    def interfere(call):
        return fault if call.write and call.path.endswith(path) and next(left, None) is not None else None

    lab.server.interfere = interfere


def rewrite(monkeypatch, change):
    """Pass each of the practice service's replies through `change(request, reply)`, which may return a new one."""
    answer = MarketoApi.answer

    def changed(self, request, *rest):
        reply = answer(self, request, *rest)
        return change(request, reply) or reply

    monkeypatch.setattr(MarketoApi, "answer", changed)


def intercept(monkeypatch, reply_to):
    """Answer in the practice service's place whenever `reply_to(request)` gives a reply."""
    answer = MarketoApi.answer
    monkeypatch.setattr(
        MarketoApi, "answer", lambda self, request, *rest: reply_to(request) or answer(self, request, *rest)
    )


def start_deciding(lab, wizard, decisions):
    answers = wizard.answers
    wizard.change(replace(answers, edits=replace(answers.edits, decisions=decisions)))
    return launching.start(wizard)

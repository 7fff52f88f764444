"""The whole product, short of the window, against the practice services on a fake clock."""

import csv
import io
import json
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, replace
from itertools import count

from rowlift_core.accounts import Keychain
from rowlift_core.cli.main import main
from rowlift_core.mapping.recipe import Service
from rowlift_core.mapping.recipe_file import parse_recipe
from rowlift_core.wizard import launching, undoing
from rowlift_core.wizard.context import Context
from rowlift_core.wizard.wizard import Wizard
from tests.support.clock import FakeTimeLimiter
from tests.support.keychain import MemoryBackend


class Ended:
    """An upload after a run. `results` and `reasons` are keyed by row number."""

    def __init__(self, run, halt):
        self.upload, self.halt, self.record = run.upload, halt, run.upload.record()
        results = self.record.results
        numbers = results.numbers.tolist()
        self.totals = {result.value: n for result, n in results.totals.items() if n}
        self.results = {number: results.result(at).value for at, number in enumerate(numbers)}
        self.reasons = dict(zip(numbers, results.reasons.to_pylist(), strict=True))

    def rows(self, result):
        return [number for number, its in self.results.items() if its == result]


@dataclass
class Printed:
    status: int
    out: str
    err: str

    @property
    def objects(self):
        return [json.loads(line) for line in self.out.splitlines()]


class Lab:
    """`rows` is a path, CSV text, or a list of dicts or of lists; `recipe` is TOML text."""

    def __init__(self, folder, server):
        self.folder, self.server, self.clock = folder, server, server.clock
        self.keychain = MemoryBackend()
        self.business_unit = ""
        self.context = self._new_context()
        self._names = count(1)

    def restart(self):
        """Forget all that is not on disk."""
        self.context.close()
        self.context = self._new_context()

    def account(self, service):
        """A practice account, treated like a real one."""
        account = self.context.practice_account(Service(service))
        return replace(account, name="Test account", practice=False, business_unit=self.business_unit)

    def file(self, rows, name=None):
        if not isinstance(rows, str | list):
            return rows
        path = self.folder / (name or f"file-{next(self._names)}.csv")
        with path.open("w", encoding="utf-8", newline="") as stream:
            if isinstance(rows, str):
                stream.write(rows)
            elif isinstance(rows[0], dict):
                writer = csv.DictWriter(stream, list(dict.fromkeys(key for row in rows for key in row)))
                writer.writeheader()
                writer.writerows(rows)
            else:
                csv.writer(stream).writerows(rows)
        return path

    def wizard(self, rows, recipe):
        """Ready for `check()` and `compare()`."""
        parsed, wizard = parse_recipe(recipe, "test.toml"), Wizard(self.context)
        wizard.open_file(self.file(rows), options=parsed.file)
        assert wizard.use_recipe(parsed) == []
        wizard.use_account(self.account(parsed.service))
        assert wizard.set_target(wizard.recipe.target) == []
        return wizard

    def start(self, rows, recipe, **confirmations):
        return launching.start(self.wizard(rows, recipe), **confirmations)

    def finish(self, run, first=None):
        return Ended(run, run.go(first))

    def upload(self, rows, recipe, first=None, **confirmations):
        return self.finish(self.start(rows, recipe, **confirmations), first)

    def resume(self):
        """Continue the latest upload, as after a restart."""
        self.restart()
        upload = self.context.history.all()[0]
        return self.finish(launching.resume(self.context, upload, self.account(upload.summary.recipe.service)))

    def preview_undo(self):
        upload = next(one for one in self.context.history.all() if not one.summary.undoes)
        return undoing.preview_undo(self.context, upload, self.account(upload.summary.recipe.service))

    def undo(self):
        return self.finish(undoing.start_undo(self.context, self.preview_undo()))

    def environment(self, service):
        account = self.account(service)
        secret = "ROWLIFT_API_KEY" if service == "action-builder" else "ROWLIFT_CLIENT_SECRET"
        return {"ROWLIFT_URL": account.url, "ROWLIFT_CLIENT_ID": account.client_id, secret: account.secret}

    def cli(self, *arguments, recipe=None, service=None, environ=None):
        """Run `rowlift-cli` in this process, with the account of the recipe's service in its environment."""
        if recipe is not None:
            service = service or next((one.value for one in Service if f'"{one.value}"' in recipe), None)
            arguments += ("--recipe", self.file(recipe, "recipe.toml"))
        environ = {**(self.environment(service) if service else {}), **(environ or {})}
        out, err = io.TextIOWrapper(io.BytesIO(), encoding="utf-8"), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err):
            status = main([str(argument) for argument in arguments], self.context, environ)
        out.seek(0)
        return Printed(status, out.read(), err.getvalue())

    def _new_context(self):
        return Context(self.folder / "home", self.clock, Keychain(self.keychain), self.server, FakeTimeLimiter)

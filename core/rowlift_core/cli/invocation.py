"""One command's arguments, turned into an account and a wizard."""

from argparse import Namespace
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Self

from rowlift_core.accounts import Account, make_account
from rowlift_core.checking.checked import Checked
from rowlift_core.checking.filling import Query
from rowlift_core.cli.status import Exit
from rowlift_core.cli.terminal import say, watched
from rowlift_core.errors import RowliftError
from rowlift_core.mapping.recipe import Recipe, Service
from rowlift_core.mapping.recipe_file import load_recipe
from rowlift_core.reading.options import ReadOptions
from rowlift_core.upload.report import check_export_path
from rowlift_core.upload.stored import Upload
from rowlift_core.wizard.context import Context
from rowlift_core.wizard.wizard import Wizard
from rowlift_core.words import listed


class Invocation:
    def __init__(self, arguments: Namespace, context: Context | None, environ: Mapping[str, str]) -> None:
        self.arguments = arguments
        self.failure = Exit.DID_NOT_START  # what an error means from here on
        self._given = context
        self._environ = environ

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if "context" in vars(self) and not self._given:
            self.context.close()

    @cached_property
    def context(self) -> Context:
        context = self._given or Context()
        context.history.expire()
        return context

    def read_options(self, recipe: Recipe | None) -> ReadOptions:
        options = recipe.file if recipe else ReadOptions()
        return options.model_copy(update={"sheet": self.arguments.sheet}) if self.arguments.sheet else options

    def report_path(self, *inputs: Path | None) -> Path | None:
        report: Path | None = self.arguments.report
        if report:
            check_export_path(report, inputs)
        return report

    def account(self, service: Service) -> Account:
        if self.arguments.practice:
            return self.context.practice_account(service)
        if name := self.arguments.account:
            account = self.context.accounts.named(name)
            if account.service is not service:
                raise RowliftError(f'"{name}" is for {account.service.label}, but the recipe is for {service.label}.')
            return account
        keyed = service is Service.ACTION_BUILDER
        secret = "ROWLIFT_API_KEY" if keyed else "ROWLIFT_CLIENT_SECRET"
        needed = ["ROWLIFT_URL", *([] if keyed else ["ROWLIFT_CLIENT_ID"]), secret]
        if missing := [name for name in needed if not self._environ.get(name, "").strip()]:
            raise RowliftError(
                f"Say which account to use: give --account NAME or --practice, or set {listed(missing)}."
            )
        ids = (self._environ.get(name, "") for name in ("ROWLIFT_CLIENT_ID", "ROWLIFT_ACCOUNT_ID"))
        return make_account("", service, self._environ["ROWLIFT_URL"], self._environ[secret], *ids)

    def uploads(self) -> list[tuple[Upload, Account]]:
        """The uploads made to the account that the command names, newest first."""
        accounts, errors = {}, []
        for service in Service:
            try:
                account = self.account(service)
                accounts[account.identity] = account
            except RowliftError as error:
                errors.append(error)
        if not accounts:
            raise errors[-1 if "ROWLIFT_API_KEY" in self._environ else 0]
        history = self.context.history
        if unreadable := history.unreadable():
            say(*unreadable)
        return [(one, accounts[key]) for one in history.all() if (key := one.summary.account.identity) in accounts]

    def wizard(self) -> Wizard:
        """The file read, the target open, and the recipe fitted to both."""
        recipe = load_recipe(self.arguments.recipe)
        recipe = recipe.changed(file=self.read_options(recipe))
        if getattr(self.arguments, "compare_all", False):
            recipe = recipe.changed(compare="all")
        account, wizard = self.account(recipe.service), Wizard(self.context)
        with watched() as watch:
            wizard.open_file(self.arguments.file, watch, options=recipe.file)
            complaints = wizard.use_recipe(recipe, watch)
            if not complaints:
                wizard.use_account(account)
                complaints = wizard.set_target(wizard.recipe.target, watch)
        if complaints:
            raise RowliftError(" ".join(complaints))
        if recipe.target.mode != wizard.recipe.target.mode:
            say("This file is an error report, so its rows are added and updated. Nothing is overwritten.")
        return wizard


def checked_rows(wizard: Wizard) -> Checked:
    """Check the rows, and stop where the window would ask a question."""
    if reason := wizard.unmatched():
        raise RowliftError(reason)
    with watched() as watch:
        checked = wizard.check(watch)
    if checked.queries:
        raise RowliftError("\n".join(map(_asking, checked.queries)))
    return checked


def _asking(query: Query) -> str:
    def spelt(value: bool | str) -> str:
        return str(value).lower() if isinstance(value, bool) else f'"{value}"'

    question = query.question
    options = listed((f"{question.key} = {spelt(value)} ({label})" for label, value in question.answers), "or")
    place = f"to the recipe's entry for {query.field}" if query.field else "under [file] in the recipe"
    return f"{query.text} Add {options} {place}."

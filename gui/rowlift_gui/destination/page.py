"""Destination: the service, the account and the target. The wizard hears of them only on Next."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtWidgets import QButtonGroup, QWidget

from rowlift_core.accounts import Account
from rowlift_core.errors import Cancelled, RowliftError
from rowlift_core.mapping.recipe import Service, Target
from rowlift_core.services.failures import KeyRefused
from rowlift_core.watch import Watch
from rowlift_core.wizard.answers import Answers
from rowlift_core.wizard.outlook import earlier_uploads, went_before
from rowlift_core.wizard.wizard import Wizard
from rowlift_core.words import counted
from rowlift_gui.accounts.editor import NO_KEYCHAIN, AccountDialog
from rowlift_gui.accounts.secrets import ask_secret, why_refused
from rowlift_gui.destination.action_builder import ActionBuilderForm
from rowlift_gui.destination.form import TargetForm, needed
from rowlift_gui.destination.marketing_cloud import MarketingCloudForm
from rowlift_gui.destination.marketo import MarketoForm
from rowlift_gui.destination.settings import Settings
from rowlift_gui.page import Page
from rowlift_gui.services import LOOKS
from rowlift_gui.session import Session, Step
from rowlift_gui.tasks import Lane
from rowlift_gui.theme import GAP, Tone
from rowlift_gui.widgets.buttons import Button, Tile
from rowlift_gui.widgets.inputs import Select
from rowlift_gui.widgets.layout import Card, add, clear, column, labelled, row, scrolled
from rowlift_gui.widgets.notices import EmptyState
from rowlift_gui.widgets.text import Label

_FORMS: Mapping[Service, type[TargetForm]] = {
    Service.MARKETO: MarketoForm,
    Service.MARKETING_CLOUD: MarketingCloudForm,
    Service.ACTION_BUILDER: ActionBuilderForm,
}


class DestinationPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Where should the rows go?", "Next: match", Step.FILE)
        self.subtitle.setText("Rowlift only reads from the service until you press Upload.")
        self._service = Service.MARKETO
        self._account: Account | None = None  # set once it has answered
        self._form: TargetForm | None = None
        self._dirty = self._settled = self._warned = False
        self._has_keychain = True
        self._left_with: tuple[object, ...] = ()
        self._tiles: dict[Service, Tile] = {}
        group = QButtonGroup(self)
        for service in Service:
            tile = self._tiles[service] = Tile(service.label, LOOKS[service].holds, LOOKS[service].icon)
            tile.setCheckable(True)
            tile.clicked.connect(partial(self._switch, service))
            group.addButton(tile)
        self._accounts = Select[Account]("", (), lambda _: self._choose_account())
        self._accounts.setPlaceholderText("None chosen")
        self._status, self._keychain = Label(role="small", wrap=True), Label("", "small", Tone.WARNING, wrap=True)
        adding = Button("Add an account…", lambda: self.start(self._add_account()), "quiet", "plus")
        self._settings, self._target = Settings(), Card()
        account = Card(labelled("Account", self._accounts), self._status, self._keychain, adding)
        side = scrolled(column(account, self._settings, None, gap=GAP + 4))
        add(self.body, row(*self._tiles.values(), gap=GAP + 4), (row((side, 1), (self._target, 2), gap=GAP + 4), 1))
        self._keychain.hide()
        self._settings.edited.connect(self._edited)
        session.accounts_changed.connect(self._reload_accounts)

    @property
    def holds_back(self) -> bool:
        return self._dirty and (self.isVisible() or self._left_with == self._state())

    @property
    def is_practice(self) -> bool:
        return self._accounts.value is not None and self._accounts.value.practice

    def enter(self) -> None:
        if self._left_with != self._state() or not self._settled:
            self.start(self._load())
        elif (chosen := self._accounts.value) and not chosen.practice:
            self.start(self._notice_new_secret(chosen))

    def leave(self) -> None:
        self._settled = self._settled and not self.activity.busy
        self._left_with = self._state()
        super().leave()

    def proceed(self) -> None:
        self.banner.clear()
        self.start(self._commit())

    def _state(self) -> tuple[object, ...]:
        """While this stays the same, nothing outside the page has made its form out of date."""
        wizard = self.session.wizard
        recipe = wizard.recipe
        return wizard, wizard.sheet, wizard.destination, recipe.service, recipe.target, recipe.name, recipe.advanced

    async def _load(self) -> None:
        session, wizard = self.session, self.session.wizard
        self._dirty = False
        self._settings.show_recipe(wizard.recipe, wizard.sheet.name if wizard.sheet is not None else "")
        service = wizard.recipe.service
        if not (wizard.account or wizard.answers.matches or wizard.recipe.target != Target()):
            saved = await self.work(lambda _: session.context.accounts.all(), lane=Lane.SIDE)
            service = saved[-1].service if saved else service
        await self._list_accounts(service, session.account_hint or (wizard.account.name if wizard.account else ""))

    async def _notice_new_secret(self, chosen: Account) -> None:
        """Someone who comes back because a later page was refused must be able to sign in again here."""
        scout, form = Wizard(self.session.context), self._form
        try:
            await self.session.runner.run(partial(scout.connect, chosen), lane=Lane.SIDE)
            is_stale = scout.account != self._account
        except RowliftError as error:
            is_stale = isinstance(error, KeyRefused)
        if is_stale and self._form is form and self.isVisible():
            await self._connect()

    def _switch(self, service: Service) -> None:
        if service is not self._service:
            self._edited()
            self.start(self._list_accounts(service, account.name if (account := self.session.wizard.account) else ""))

    def _reload_accounts(self) -> None:
        self._settled = False
        if self.isVisible():
            self.start(self._list_accounts(self._service, self._account.name if self._account else ""))

    async def _list_accounts(self, service: Service, preferred: str) -> None:
        self._service = service
        self._tiles[service].setChecked(True)
        self._settings.show_service(service)
        self._accounts.set_options(())
        self._show(EmptyState("account", "Looking for your accounts…"))
        accounts = self.session.context.accounts
        everyone, has_keychain = await self.work(
            lambda _: (accounts.all(), accounts.keychain.is_available()), key="connect", lane=Lane.SIDE
        )
        saved = [one for one in everyone if one.service is service]
        current = self.session.wizard.account
        if (
            current
            and current.service is service
            and not current.practice
            and current.name not in {one.name for one in everyone}
        ):
            saved.append(current)  # it was removed from the list in mid-job
        practice = Account(name=f"Practice {service.label}", service=service, url="", practice=True)
        self._accounts.set_options((one.name, one) for one in (*saved, practice))
        self._has_keychain = has_keychain
        # With several accounts and no clue, a guess could send rows to the wrong database.
        only = saved[0] if len(saved) == 1 else None
        self._accounts.set_value(next((one for one in (*saved, practice) if one.name == preferred), only))
        if self._accounts.value:
            await self._connect()
        elif saved:
            self._show(EmptyState("account", "Choose an account", f"You have several for {service.label}."))
        else:
            adding = Button(f"Add your {service.label} account…", lambda: self.start(self._add_account()), icon="plus")
            trying = Button("Use the practice account", partial(self._choose_account, practice), icon="practice")
            text = "Add your account, or try your file on a practice one that never leaves this computer."
            self._show(EmptyState("account", f"Connect to {service.label}", text, adding, trying))

    def _choose_account(self, account: Account | None = None) -> None:
        if account:
            self._accounts.set_value(account)
        self._edited()
        self.start(self._connect())

    async def _add_account(self) -> None:
        dialog = AccountDialog(self, self.session, self._service)
        if await dialog.ask() and dialog.saved:
            self._edited()
            await self._list_accounts(self._service, dialog.saved.name)

    async def _connect(self, renewed: Account | None = None) -> None:
        context, chosen = self.session.context, renewed or needed(self._accounts.value, "Choose an account.")
        scout, again = Wizard(context), partial(Button, "Try again", self._choose_account, icon="refresh")
        self._show(EmptyState("cloud", f"Connecting to {chosen.name}…"))

        def connect(watch: Watch) -> str:
            return scout.connect(context.practice_account(chosen.service) if chosen.practice else chosen, watch)

        try:
            reached = await self.work(connect, "Signing in", key="connect", lane=Lane.SIDE)
        except KeyRefused as error:
            refusal = error
            why = await self.work(lambda _: why_refused(context, chosen, refusal), key="connect", lane=Lane.SIDE)
            sign_in = Button("Sign in…", lambda: self.start(self._sign_in(chosen, why)), icon="key")
            self._show(EmptyState("key", "This account needs its secret", why, sign_in, tone=Tone.WARNING))
        except RowliftError as error:
            self._show(EmptyState("error", "Rowlift could not connect", str(error), again(), tone=Tone.DANGER))
        except Cancelled:
            if not self.activity.busy:
                self._show(EmptyState("cloud", "Not connected", "", again()))
            raise
        else:
            recipe = self.session.wizard.recipe
            form = _FORMS[chosen.service](self, scout, recipe.target if recipe.service is chosen.service else Target())
            form.edited.connect(self._edited)
            form.loaded.connect(self._draw)
            self._show(form)
            self._account = scout.account
            self._status.say(reached)
            await form.load()
            self._settled = True
            self._draw()
            if self.hasFocus() and self.primary.isEnabled():
                self.primary.setFocus()

    async def _sign_in(self, account: Account, why: str) -> None:
        await self._connect(await ask_secret(self, self.session, account, why))

    def _show(self, content: QWidget) -> None:
        if self._form:
            self._form.retired = True
        self._form = content if isinstance(content, TargetForm) else None
        self._account, self._settled = None, False
        self._status.say("")
        if self._target.isAncestorOf(self.focusWidget() or self):
            self.setFocus()
        clear(self._target.body)
        self._target.body.addWidget(content)
        self._draw()

    def _edited(self) -> None:
        self._dirty = True
        self.banner.clear()
        self._draw()

    def _draw(self) -> None:
        try:
            needed(self._form, "Connect to an account first.").target()
            lacking = ""
        except RowliftError as error:
            lacking = str(error)
        self._keychain.say("" if self._has_keychain or self.is_practice or not self._accounts.value else NO_KEYCHAIN)
        self.hint.setText(lacking)
        self.primary.setEnabled(not lacking)
        self.session.changed.emit()

    async def _commit(self) -> None:
        wizard, form, account = self.session.wizard, self._form, self._account
        assert form is not None
        assert account is not None
        target = form.target()
        is_open = wizard.account == account and wizard.destination is not None
        # An overwrite is opened afresh, because the number of rows that it replaces may have changed.
        is_open &= target.mode != "overwrite" or self._warned
        if is_open and (not self._dirty or target == wizard.recipe.target):
            await self.work(partial(_keep_settings, wizard, self._settings.changes))
            self._dirty = False
        else:
            apply = partial(_apply, wizard, account, target, self._settings.changes, form.matcher())
            self.primary.setEnabled(False)
            try:
                cautions = await self.work(apply, "Reading the fields", key="commit")
            finally:
                self._draw()
            self._dirty, self._warned, self.session.account_hint = False, bool(cautions), ""
            if cautions:
                self.banner.say(f"{' '.join(cautions)} Press Next again to go on.", Tone.WARNING)
                self._draw()
                self.primary.setFocus()
                return
        self._warned = False
        if self.isVisible():
            self.session.go(Step.MATCH)


def _keep_settings(wizard: Wizard, settings: Mapping[str, object], _: Watch) -> None:
    if (answers := wizard.answers.with_recipe(**settings)).recipe != wizard.recipe:
        wizard.change(answers)


def _apply(
    wizard: Wizard,
    account: Account,
    target: Target,
    settings: Mapping[str, object],
    match: Callable[[Answers], Answers],
    watch: Watch,
) -> list[str]:
    """Returns what the user should know before going on."""
    if wizard.account != account:
        wizard.use_account(account)
    wizard.change(match(wizard.answers.with_recipe(**settings)))
    dropped = wizard.set_target(target, watch)
    destination, sheet = wizard.destination, wizard.sheet
    assert destination is not None
    assert sheet is not None
    cautions = [went_before(upload) for upload in earlier_uploads(wizard)[:1]]
    pinned = destination.pinned
    if (target.create_list or target.new_fields) and not (pinned.create_list or pinned.new_fields):
        cautions.append(f"That name is in use, so nothing is created and the rows will go to {destination.title}.")
    if dropped:
        cautions.append(f"{counted(len(dropped), 'match', 'matches')} did not fit here. {dropped[0]}")
    return cautions

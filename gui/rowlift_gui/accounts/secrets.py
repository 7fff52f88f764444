"""Asking for a secret that is missing, or that the service has refused."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from rowlift_core.accounts import Account, make_account
from rowlift_core.errors import Cancelled
from rowlift_core.services.failures import KeyRefused
from rowlift_core.upload.stored import Upload
from rowlift_core.watch import Watch
from rowlift_core.wizard.context import Context
from rowlift_core.wizard.launching import account_for
from rowlift_core.wizard.wizard import Wizard
from rowlift_core.words import loose
from rowlift_gui.accounts.editor import secret_box
from rowlift_gui.accounts.guides import GUIDES
from rowlift_gui.page import Page
from rowlift_gui.session import Session
from rowlift_gui.tasks import Lane
from rowlift_gui.widgets.dialog import Dialog
from rowlift_gui.widgets.layout import add, labelled
from rowlift_gui.widgets.text import Label

MISSING = "Rowlift does not have this account's secret: there is no keychain to keep it in, or it was not saved there."


class SecretDialog(Dialog):
    """Once accepted, `account` has a secret that works, and that is saved."""

    def __init__(self, parent: QWidget, session: Session, account: Account, why: str) -> None:
        super().__init__(parent, f'Sign in to "{account.name}"', "Sign in", runner=session.runner)
        self._context, self.account, self._secret = session.context, account, secret_box()
        field = labelled(GUIDES[account.service].secret_name, self._secret, f"It is sent only to {account.url}.")
        add(self.body, Label(why, wrap=True), field, None)
        self.activity.busy_changed.connect(self.primary.setDisabled)
        self._secret.setFocus()

    def submit(self) -> None:
        self.banner.clear()
        self.activity.start(self._sign_in())

    async def _sign_in(self) -> None:
        old = self.account
        new = make_account(old.name, old.service, old.url, self._secret.text(), old.client_id, old.business_unit)
        await self.activity.work(lambda watch: _test_and_keep(self._context, new, watch), "Signing in", lane=Lane.SIDE)
        self.account = new
        self.accept()


async def ask_secret(parent: QWidget, session: Session, account: Account, why: str) -> Account:
    """Raises Cancelled if the user declines."""
    dialog = SecretDialog(parent, session, account, why)
    if not await dialog.ask():
        raise Cancelled
    return dialog.account


def why_refused(context: Context, account: Account, refusal: KeyRefused) -> str:
    """May wait for the keychain."""
    return str(refusal) if context.accounts.with_secret(account).secret else MISSING


async def signed_in[T](page: Page, upload: Upload, work: Callable[[Account, Watch], T], doing: str) -> T:
    """Do something with an upload's account, asking for its secret if need be."""
    context = page.session.context
    account = await page.work(lambda _: account_for(context, upload), doing)
    try:
        return await page.work(lambda watch: work(account, watch), doing)
    except KeyRefused as error:
        refusal = error
    why = await page.work(lambda _: why_refused(context, account, refusal), doing)
    renewed = await ask_secret(page, page.session, account, why)
    return await page.work(lambda watch: work(renewed, watch), doing)


def _test_and_keep(context: Context, account: Account, watch: Watch) -> None:
    Wizard(context).connect(account, watch)
    namesake = next((one for one in context.accounts.all() if loose(one.name) == loose(account.name)), None)
    if namesake is None or namesake.identity == account.identity:
        context.accounts.save(account, namesake)

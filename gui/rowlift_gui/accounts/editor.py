"""The form for one account, and the note that asks an administrator for its values."""

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from rowlift_core.accounts import Account, make_account, origin
from rowlift_core.errors import RowliftError
from rowlift_core.mapping.recipe import Service
from rowlift_core.wizard.wizard import Wizard
from rowlift_gui.accounts.guides import GUIDES, note_for_administrator
from rowlift_gui.session import Session
from rowlift_gui.tasks import Lane
from rowlift_gui.theme import WIDE, Tone
from rowlift_gui.widgets.buttons import Button
from rowlift_gui.widgets.dialog import Dialog
from rowlift_gui.widgets.layout import add, labelled, row
from rowlift_gui.widgets.text import Label, named

NO_KEYCHAIN = "This computer has no keychain for passwords, so Rowlift will ask for the secret each time it opens."


def secret_box() -> QLineEdit:
    box = QLineEdit()
    box.setEchoMode(QLineEdit.EchoMode.Password)
    return box


class AccountDialog(Dialog):
    """Once accepted, `saved` is the account, with its secret."""

    def __init__(self, parent: QWidget, session: Session, service: Service, earlier: Account | None = None) -> None:
        title = f'Edit "{earlier.name}"' if earlier else f"Add your {service.label} account"
        super().__init__(parent, title, "Test and save", runner=session.runner, width=680)
        self._session, self._service, self._earlier = session, service, earlier
        self.saved: Account | None = None
        guide, start = GUIDES[service], earlier or Account(name="", service=service, url="")
        self._name, self._url = QLineEdit(start.name), QLineEdit(start.url)
        self._client, self._unit, self._secret = (
            QLineEdit(start.client_id),
            QLineEdit(start.business_unit),
            secret_box(),
        )
        self._url.setPlaceholderText(guide.example_address)
        self._secret.setPlaceholderText("Unchanged" if earlier else "")
        keys = [labelled("Client ID", self._client, guide.client_id)] if guide.client_id else []
        keys.append(labelled(guide.secret_name, self._secret, guide.secret))
        names = [labelled("Name", self._name, "Whatever you would like to call it in Rowlift.")]
        if guide.business_unit:
            names.insert(0, labelled("Business unit (optional)", self._unit, guide.business_unit))
        self._keeping = Label(
            "The secret is kept in this computer's keychain, and never in a file.", "small", wrap=True
        )
        pairs = (row(*((box, 1) for box in boxes), gap=WIDE) for boxes in (keys, names))
        add(self.body, labelled("Address", self._url, guide.address), *pairs, self._keeping, None)
        note = Button("Ask an administrator…", lambda: self.activity.start(NoteDialog(self, service).ask()), "quiet")
        self.footer.addWidget(note)
        self.activity.busy_changed.connect(self.primary.setDisabled)
        self.activity.shown.connect(note.setHidden)
        self.activity.start(self._check_keychain())
        self._url.setFocus()

    def submit(self) -> None:
        self.banner.clear()
        self.activity.start(self._test_and_save())

    async def _check_keychain(self) -> None:
        keychain = self._session.context.accounts.keychain
        if not await self.activity.work(lambda _: keychain.is_available(), lane=Lane.SIDE):
            self._keeping.setText(NO_KEYCHAIN)
            self._keeping.set_tone(Tone.WARNING)

    async def _entered(self) -> Account:
        earlier, url, secret = self._earlier, self._url.text(), self._secret.text()
        # A stored secret goes only to the address that it was entered for.
        if earlier and not secret.strip() and url.strip() and origin(url) == earlier.url:
            accounts = self._session.context.accounts
            secret = await self.activity.work(lambda _: accounts.with_secret(earlier).secret, lane=Lane.SIDE)
        return make_account(self._name.text(), self._service, url, secret, self._client.text(), self._unit.text())

    async def _test_and_save(self) -> None:
        account, scout = await self._entered(), Wizard(self._session.context)
        try:
            await self.activity.work(lambda watch: scout.connect(account, watch), "Testing", lane=Lane.SIDE)
        except RowliftError as error:
            anyway = Button("Save anyway", lambda: self.activity.start(self._save()))
            self.banner.say(str(error), Tone.DANGER, anyway)
        else:
            if self.isVisible():
                await self._save()

    async def _save(self) -> None:
        account, accounts = await self._entered(), self._session.context.accounts
        await self.activity.work(lambda _: accounts.save(account, self._earlier), "Saving", lane=Lane.SIDE)
        self.saved = account
        self.accept()


class NoteDialog(Dialog):
    def __init__(self, parent: QWidget, service: Service) -> None:
        super().__init__(parent, f"A note for your {service.label} administrator", "Copy the note", "Close", width=720)
        self._note = named(QPlainTextEdit(note_for_administrator(service)), "Note")
        self._note.setTabChangesFocus(True)
        self._note.setMinimumHeight(400)
        self._copied = Label(tone=Tone.SUCCESS)
        self.body.addWidget(self._note)
        self.footer.addWidget(self._copied)
        self.primary.setFocus()

    def submit(self) -> None:
        QGuiApplication.clipboard().setText(self._note.toPlainText())
        self._copied.setText("Copied. Paste it into an email or a chat.")

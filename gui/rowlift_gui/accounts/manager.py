"""The list of saved accounts."""

from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

import pyarrow as pa
from PySide6.QtWidgets import QWidget

from rowlift_core.accounts import Account
from rowlift_core.mapping.recipe import Service
from rowlift_core.services.failures import KeyRefused
from rowlift_core.wizard.wizard import Wizard
from rowlift_gui.accounts.editor import NO_KEYCHAIN, AccountDialog
from rowlift_gui.accounts.secrets import ask_secret, why_refused
from rowlift_gui.session import Session
from rowlift_gui.tasks import Lane
from rowlift_gui.theme import Tone
from rowlift_gui.widgets.buttons import Button
from rowlift_gui.widgets.dialog import Dialog, confirm
from rowlift_gui.widgets.layout import add, row
from rowlift_gui.widgets.notices import Banner, EmptyState
from rowlift_gui.widgets.table import TableModel, TableView
from rowlift_gui.widgets.text import Label


class AccountsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Accounts", "Done", "", runner=session.runner, width=760)
        self._session = session
        self._accounts: list[Account] = []
        self._keychain = Banner()
        self._list = TableView("Saved accounts", TableModel(), rows=True)
        self._list.activated.connect(lambda: self._on_chosen(self._edit))
        self._empty = EmptyState("account", "No accounts yet", "Add one above. Practice accounts need no set-up.")
        for part in (self._list, self._empty):
            part.setMinimumHeight(220)
        adders = [Button(service.label, partial(self._add, service), icon="plus") for service in Service]
        add(self.body, self._keychain, row(Label("Add", "muted"), *adders, None), (self._list, 1), (self._empty, 1))
        self._actions = [
            Button("Edit…", partial(self._on_chosen, self._edit)),
            Button("Test", partial(self._on_chosen, self._test)),
            Button("Remove…", partial(self._on_chosen, self._remove), "danger"),
        ]
        add(self.footer, *self._actions)
        self._draw()
        self.activity.start(self._refresh())

    def _add(self, service: Service) -> None:
        self.activity.start(self._fill_in(service, None))

    def _on_chosen(self, act: Callable[[Account], Coroutine[Any, Any, None]]) -> None:
        if (position := self._list.current_position) is not None:
            self.banner.clear()
            self.activity.start(act(self._accounts[position]))

    async def _edit(self, account: Account) -> None:
        await self._fill_in(account.service, account)

    async def _fill_in(self, service: Service, earlier: Account | None) -> None:
        if await AccountDialog(self, self._session, service, earlier).ask():
            self._session.accounts_changed.emit()
            await self._refresh()

    async def _test(self, account: Account) -> None:
        context = self._session.context
        try:
            connect = partial(Wizard(context).connect, account)
            self.banner.say(await self.activity.work(connect, "Testing", lane=Lane.SIDE), Tone.SUCCESS)
            return
        except KeyRefused as error:
            refusal = error
        why = await self.activity.work(lambda _: why_refused(context, account, refusal), lane=Lane.SIDE)
        await self._test(await ask_secret(self, self._session, account, why))

    async def _remove(self, account: Account) -> None:
        text = f"Rowlift will forget its address and secret. Nothing changes in {account.service.label}."
        if await confirm(self, f'Remove "{account.name}"?', text, "Remove", danger=True):
            await self.activity.work(lambda _: self._session.context.accounts.remove(account), lane=Lane.SIDE)
            self._session.accounts_changed.emit()
            await self._refresh()

    async def _refresh(self) -> None:
        accounts = self._session.context.accounts
        self._accounts, has_keychain = await self.activity.work(
            lambda _: (accounts.all(), accounts.keychain.is_available()), key="list", lane=Lane.SIDE
        )
        self._keychain.say("" if has_keychain else NO_KEYCHAIN, Tone.WARNING)
        self._draw()

    def _draw(self) -> None:
        accounts = self._accounts
        columns = {
            "Name": [one.name for one in accounts],
            "Service": [one.service.label for one in accounts],
            "Address": [
                one.url + (f", business unit {one.business_unit}" * bool(one.business_unit)) for one in accounts
            ],
        }
        self._list.source.set_table(pa.table(columns))
        self._list.selectRow(max(self._list.currentIndex().row(), 0))
        shown, hidden = (self._list, self._empty) if accounts else (self._empty, self._list)
        hidden.hide()
        shown.show()
        for button in self._actions:
            button.setEnabled(bool(accounts))

"""The collaborators that are built once at start-up and passed to everything else."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from rowlift_core.accounts import Account, Accounts, Keychain
from rowlift_core.clock import Clock
from rowlift_core.home import data_folder
from rowlift_core.mapping.recipe import Service
from rowlift_core.services.connector import Connector
from rowlift_core.services.failures import KeyRefused
from rowlift_core.services.limiter import Limiter, Limits
from rowlift_core.services.registry import connector_type
from rowlift_core.upload.history import History
from rowlift_core.wizard.memory import Memory

if TYPE_CHECKING:
    from rowlift_core.practice.server import PracticeServer


class Context:
    def __init__(
        self,
        home: Path | None = None,
        clock: Clock | None = None,
        keychain: Keychain | None = None,
        practice: PracticeServer | None = None,
        limiter: Callable[[Limits, Path, Clock], Limiter] = Limiter,
    ) -> None:
        self.home = data_folder(home)
        self.clock = clock or Clock()
        self.accounts = Accounts(self.home, keychain or Keychain())
        self.history = History(self.home, self.clock)
        self.memory = Memory(self.home)
        self._practice = practice
        self._held = ExitStack()
        self._make_limiter = limiter
        self._limiters: dict[str, Limiter] = {}
        self._lock = threading.Lock()

    def connect(self, account: Account) -> Connector[Any]:
        """A connector for the account. No call is made yet."""
        account = self.practice_account(account.service) if self.is_current_practice(account) else account
        account = self.accounts.with_secret(account)
        if not account.secret:
            raise KeyRefused(f'The keychain has no secret for "{account.name}". Enter it again, in the window.')
        kind = connector_type(account.service)
        with self._lock:
            if account.site not in self._limiters:
                # Each copy of Rowlift has practice services of its own, so their limits are not shared.
                limits = (
                    Path(self._held.enter_context(TemporaryDirectory())) if account.practice else self.home / "limits"
                )
                folder = limits / account.site
                self._limiters[account.site] = self._make_limiter(kind.api_type.limits, folder, self.clock)
            connector = kind(kind.api_type(account, self._limiters[account.site], self.clock))
            self._held.callback(connector.api.close)
        return connector

    def practice_account(self, service: Service) -> Account:
        """Starts the practice services if they are not running yet."""
        from rowlift_core.practice.server import PracticeServer

        with self._lock:
            server = self._practice = self._practice or self._held.enter_context(PracticeServer(clock=self.clock))
        match service:
            case Service.MARKETO:
                client_id, secret = server.marketo.client_id, server.marketo.client_secret
            case Service.MARKETING_CLOUD:
                client_id, secret = server.marketing_cloud.client_id, server.marketing_cloud.client_secret
            case Service.ACTION_BUILDER:
                client_id, secret = "", server.action_builder.api_key
        name = f"Practice {service.label}"
        return Account(name=name, service=service, url=server.url, client_id=client_id, secret=secret, practice=True)

    def is_current_practice(self, account: Account) -> bool:
        """The practice services start afresh with the program, so earlier practice uploads have nowhere to go."""
        return account.practice and self._practice is not None and account.url == self._practice.url

    def close(self) -> None:
        self._held.close()

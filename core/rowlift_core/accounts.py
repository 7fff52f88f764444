"""Accounts: their settings in the data folder, their secrets in the system keychain."""

import hashlib
import ipaddress
import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from filelock import FileLock

from rowlift_core.errors import RowliftError
from rowlift_core.files import load_document, save_document
from rowlift_core.mapping.recipe import Service
from rowlift_core.words import listed, loose

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

ACCOUNTS_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class Account:
    name: str
    service: Service
    url: str  # scheme and host only
    client_id: str = ""
    business_unit: str = ""
    secret: str = field(default="", repr=False)  # the client secret or API key
    practice: bool = False

    @property
    def identity(self) -> str:
        """The same for any two ways of reaching the same data."""
        return _digest(self.service, self.url, self.client_id, self.business_unit)

    @property
    def site(self) -> str:
        """What the service's limits are counted against."""
        return _digest(self.service, self.url)


def make_account(
    name: str, service: Service, url: str, secret: str, client_id: str = "", business_unit: str = ""
) -> Account:
    """An account from values as people paste them."""
    keyed = service is Service.ACTION_BUILDER
    secret_name = "API key" if keyed else "client secret"
    needed = {"address": url, secret_name: secret} | ({} if keyed else {"client ID": client_id})
    if missing := [what for what, value in needed.items() if not value.strip()]:
        raise RowliftError(f"The {service.label} account needs its {listed(missing)}.")
    if not (secret.strip().isascii() and secret.strip().isprintable()):
        raise RowliftError(f"The {secret_name} holds characters that no {secret_name} has. Copy it again.")
    address = origin(url)
    return Account(
        name=name.strip() or str(urlsplit(address).hostname),
        service=service,
        url=address,
        client_id="" if keyed else client_id.strip(),
        business_unit=business_unit.strip() if service is Service.MARKETING_CLOUD else "",
        secret=secret.strip(),
    )


def origin(url: str) -> str:
    """The scheme and host of an address, refused unless it is safe to send a secret there."""
    text = url.strip()
    try:
        parts = urlsplit(text if "://" in text else f"https://{text}")
        host, port = parts.hostname or "", parts.port
    except ValueError:
        host = ""
    if not host or "@" in parts.netloc or any(mark in parts.netloc for mark in " \\"):
        raise RowliftError("That is not a web address. Copy it again: it starts with https:// and has no password.")
    if parts.scheme != "https" and not (parts.scheme == "http" and is_loopback(host)):
        raise RowliftError(
            f"The address of {host} must start with https://. Plain http would let others read your key."
        )
    default_port = 443 if parts.scheme == "https" else 80
    name = f"[{host}]" if ":" in host else host
    return f"{parts.scheme}://{name}" + ("" if port in (None, default_port) else f":{port}")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def _digest(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]


class Keychain:
    """The system keychain, or memory where there is none. Any call may wait on an unlock prompt."""

    _SERVICE = "Rowlift"

    def __init__(self, backend: KeyringBackend | None = None) -> None:
        self._chosen = backend
        self._memory: dict[str, str] = {}

    def is_available(self) -> bool:
        return self._backend() is not None

    def store(self, name: str, secret: str) -> bool:
        """False when the secret could be kept only until Rowlift closes."""
        self._memory[name] = secret
        try:
            if backend := self._backend():
                backend.set_password(self._SERVICE, name, secret)
        except Exception:  # each system's keychain raises its own errors, and all mean "not available"
            return False
        return backend is not None

    def fetch(self, name: str) -> str:
        if name in self._memory:
            return self._memory[name]
        try:
            return ((backend := self._backend()) and backend.get_password(self._SERVICE, name)) or ""
        except Exception:
            return ""

    def forget(self, name: str) -> None:
        self._memory.pop(name, None)
        if self.fetch(name) and (backend := self._backend()):
            backend.delete_password(self._SERVICE, name)

    def _backend(self) -> KeyringBackend | None:
        if self._chosen:
            return self._chosen
        import keyring

        found = keyring.get_keyring()
        # Below priority 1 are the backends that fail, and those that write secrets to plain files.
        return next((one for one in getattr(found, "backends", [found]) if one.priority >= 1), None)


class Accounts:
    def __init__(self, home: Path, keychain: Keychain) -> None:
        self.keychain = keychain
        self._path = home / "accounts.json"
        self._lock = FileLock(home / "accounts.lock")

    def all(self) -> list[Account]:
        """The saved accounts, without their secrets."""
        saved = load_document(self._path, ACCOUNTS_VERSION).get("accounts", [])
        return [Account(**{**entry, "service": Service(entry["service"])}) for entry in saved]

    def named(self, name: str) -> Account:
        accounts = self.all()
        for account in accounts:
            if loose(account.name) == loose(name):
                return account
        known = f"Those saved are {listed(one.name for one in accounts)}." if accounts else "Add it in the window."
        raise RowliftError(f'No saved account is called "{name}". {known}')

    def with_secret(self, account: Account) -> Account:
        """The account with its secret, which stays empty if the keychain does not give it."""
        return replace(account, secret=account.secret or self.keychain.fetch(self._entry(account)))

    def save(self, account: Account, replacing: Account | None = None) -> bool:
        """False when the secret is in memory only, and will be asked for next time."""
        with self._lock:
            others = [one for one in self.all() if not replacing or one.name != replacing.name]
            if any(loose(one.name) == loose(account.name) for one in others):
                raise RowliftError(f'An account is already called "{account.name}". Choose another name.')
            self._write([*others, account])
        if replacing and self._entry(replacing) != self._entry(account):
            self.keychain.forget(self._entry(replacing))
        return self.keychain.store(self._entry(account), account.secret)

    def remove(self, account: Account) -> None:
        with self._lock:
            self._write([one for one in self.all() if one.name != account.name])
        self.keychain.forget(self._entry(account))

    def _write(self, accounts: list[Account]) -> None:
        keys = ("name", "service", "url", "client_id", "business_unit")
        entries = [{key: getattr(account, key) for key in keys} for account in accounts]
        save_document(self._path, ACCOUNTS_VERSION, {"accounts": entries})

    @staticmethod
    def _entry(account: Account) -> str:
        # Tied to the address, so that editing the accounts file cannot send a secret elsewhere.
        return f"{account.name} ({account.identity})"

"""A keychain that lives in memory."""

from keyring.backend import KeyringBackend
from keyring.errors import KeyringLocked


class MemoryBackend(KeyringBackend):
    priority = 0  # so that keyring never picks it unasked

    def __init__(self, locked=False):
        super().__init__()
        self.secrets = {}
        self.locked = locked

    def get_password(self, service, username):
        return self._open().get((service, username))

    def set_password(self, service, username, password):
        self._open()[service, username] = password

    def delete_password(self, service, username):
        del self._open()[service, username]

    def _open(self):
        if self.locked:
            raise KeyringLocked("locked")
        return self.secrets

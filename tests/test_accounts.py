import os
import shutil
import stat
import subprocess
import sys
from dataclasses import replace

import pytest

from rowlift_core.accounts import Accounts, Keychain, make_account, origin
from rowlift_core.errors import RowliftError
from rowlift_core.home import data_folder
from rowlift_core.mapping.recipe import Service
from tests.support.keychain import MemoryBackend

ACCOUNT = make_account("Acme", Service.MARKETO, "123-ABC-456.mktorest.invalid/rest", " s3cret-value\n", "id")


@pytest.mark.parametrize(
    ("pasted", "address"),
    [
        (" HTTPS://Acme.Example.invalid:443/rest/v1?x=1 ", "https://acme.example.invalid"),
        ("acme.example.invalid/api", "https://acme.example.invalid"),
        ("http://127.0.0.1:8000/rest", "http://127.0.0.1:8000"),
        ("http://[::1]:8000", "http://[::1]:8000"),
    ],
)
def test_a_pasted_address_is_cut_to_its_host(pasted, address):
    assert origin(pasted) == address


@pytest.mark.parametrize(
    "pasted",
    [
        "http://example.invalid",
        "http://localhost.example.invalid",
        "ftp://localhost",
        "https://me:pw@example.invalid",
        "",
        "https://x:y",
    ],
)
def test_an_unsafe_address_is_refused(pasted):
    with pytest.raises(RowliftError):
        origin(pasted)


def test_the_secret_goes_to_the_keychain_alone(tmp_path):
    backend = MemoryBackend()
    assert Accounts(tmp_path, Keychain(backend)).save(ACCOUNT)
    later = Accounts(tmp_path, Keychain(backend))
    assert later.with_secret(later.named("acme")) == ACCOUNT
    assert "s3cret" not in (tmp_path / "accounts.json").read_text() + repr(ACCOUNT)
    assert later.with_secret(replace(later.named("acme"), url="https://other.invalid")).secret == ""
    later.remove(ACCOUNT)
    assert (later.all(), backend.secrets) == ([], {})


@pytest.mark.parametrize("backend", [None, MemoryBackend(locked=True)], ids=["missing", "locked"])
def test_without_a_keychain_the_secret_lasts_until_closing(tmp_path, backend):
    accounts = Accounts(tmp_path, Keychain(backend))
    assert not accounts.save(ACCOUNT)
    assert accounts.with_secret(accounts.named("Acme")) == ACCOUNT
    later = Accounts(tmp_path, Keychain(backend))
    assert later.with_secret(later.named("Acme")).secret == ""


def test_accounts_from_a_newer_version_are_left_alone(tmp_path):
    (tmp_path / "accounts.json").write_text('{"version": 2}')
    with pytest.raises(RowliftError, match="newer version"):
        Accounts(tmp_path, Keychain(MemoryBackend())).save(ACCOUNT)
    assert (tmp_path / "accounts.json").read_text() == '{"version": 2}'


@pytest.mark.skipif(sys.platform == "win32", reason="Windows keeps a profile private by its own means")
def test_the_data_folder_is_private(tmp_path):
    assert stat.S_IMODE(data_folder().stat().st_mode) == 0o700
    tmp_path.chmod(0o1777)
    with pytest.raises(RowliftError, match="shared with other users"):
        data_folder(tmp_path)
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o1777


@pytest.mark.skipif(
    not (shutil.which("gnome-keyring-daemon") and shutil.which("dbus-run-session")),
    reason="needs gnome-keyring and D-Bus",
)
def test_a_secret_survives_in_a_real_keychain(tmp_path):
    environ = {
        "PATH": os.environ["PATH"],
        "HOME": str(tmp_path),
        "XDG_RUNTIME_DIR": str(tmp_path),
        "PYTHON": sys.executable,
    }
    start = "from rowlift_core.accounts import Keychain"
    script = f"""
        printf password | gnome-keyring-daemon --unlock --components=secrets --foreground >/dev/null & daemon=$!
        until dbus-send --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.GetNameOwner \
            string:org.freedesktop.secrets >/dev/null 2>&1; do sleep 0.1; done
        "$PYTHON" -c "{start}; print(Keychain().store('Acme', 's3cret-value'))"
        "$PYTHON" -c "{start}; print(Keychain().fetch('Acme'))"
        kill $daemon
    """
    done = subprocess.run(
        ["dbus-run-session", "--", "sh", "-c", script], env=environ, capture_output=True, text=True, timeout=60
    )
    assert done.stdout.split() == ["True", "s3cret-value"], done.stderr

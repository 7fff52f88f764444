"""What is left out of the bundle."""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple


class Entry(NamedTuple):
    name: str  # its path in the bundle
    source: str
    kind: str


UNUSED_MODULES = (
    *("PIL", "PyInstaller", "_distutils_hack", "packaging", "pkg_resources", "setuptools"),
    *("_curses", "_uuid", "curses", "doctest", "pdb", "pydoc_data", "readline", "tkinter", "unittest", "xmlrpc"),
    *("numpy.f2py", "numpy.testing", "pandas.io.clipboard", "pandas.plotting._matplotlib", "pandas.tests"),
    *(f"phonenumbers.{part}" for part in ("carrier", "carrierdata", "geocoder", "geodata", "timezone", "tzdata")),
    *(f"pyarrow.{part}" for part in ("conftest", "cffi", "cuda", "flight", "orc", "substrait", "_pyarrow_cpp_tests")),
    *(f"pyarrow._{part}" for part in ("azurefs", "dataset_orc", "flight", "gcsfs", "hdfs", "orc", "s3fs", "substrait")),
    *(f"PySide6.Qt{part}" for part in ("DBus", "Network", "OpenGL", "Qml", "Quick", "Test")),
)

_UNUSED_FILES = re.compile(
    r"""
    \.(pyi|pyx|pxd|pxi|h|cc|lib|a)$ | (^|/)(tests|py\.typed)(/|$) | \.dist-info/(RECORD|direct_url\.json|uv_)
    | ^pyarrow/(include|includes|src)/ | arrow_(python_)?(flight|s3|azure|gcs)
    | ^pycountry/locales/.*/(?!iso3166-[12]\.mo|iso639-3\.mo)[^/]+$
    | ^PySide6/(Qt/)?translations/ | opengl32sw\.dll
    | /plugins/(egldeviceintegrations|generic|networkinformation|tls|xcbglintegrations|wayland-graphics-[^/]+)/
    | /plugins/imageformats/(?!(lib)?qsvg)
    | /plugins/platforms/libq(eglfs|linuxfb|minimal|vkkhrdisplay|vnc|wayland-egl)
    | Qt6?(Pdf|Qml|Quick) | (?i:virtualkeyboard)
    """,
    re.VERBOSE,
)
# Some Pythons bring newer copies of these than the system has, and need them: conda's SQLite needs its C++ library.
# Qt and Arrow accept either.
_NEWER_IN_PYTHON = re.compile(r"lib(stdc\+\+|gcc_s|bz2|expat|ffi|lzma|z|zstd)\.so")
_LOADED_BY_NAME = re.compile(r"/plugins/|^libpython|\.cpython-|\.abi3\.so$")
_SYSTEM_FOLDERS = ("/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/")


def trimmed(binaries: list[Entry], datas: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    binaries, datas = _wanted(binaries), _wanted(datas)
    if sys.platform == "linux":
        binaries = _linked([entry for entry in map(_pythons_own, binaries) if not _is_the_systems(entry)])
        names = {entry.name for entry in binaries}
        datas = [entry for entry in datas if entry.kind != "SYMLINK" or _target(entry) in names]
    return binaries, datas


def stripped(binaries: list[Entry], folder: Path) -> list[Entry]:
    """Python's own libraries without their debugging tables. Those from wheels have none, and strip can ruin them."""

    def strip(entry: Entry) -> Entry:
        source, copy = Path(entry.source).resolve(), folder / entry.name
        if sys.platform != "linux" or not source.is_relative_to(Path(sys.base_prefix).resolve()):
            return entry
        if b".debug_info" not in subprocess.run(["objdump", "-h", source], capture_output=True, check=True).stdout:
            return entry
        copy.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["strip", "--strip-unneeded", "-o", copy, source], check=True)
        return entry._replace(source=str(copy))

    return [strip(entry) for entry in binaries]


def _target(link: Entry) -> str:
    return os.path.normpath(Path(link.name).parent / link.source)


def _wanted(entries: list[Entry]) -> list[Entry]:
    return [Entry(*entry) for entry in entries if not _UNUSED_FILES.search(Path(entry[0]).as_posix())]


def _pythons_own(entry: Entry) -> Entry:
    own = Path(sys.base_prefix, "lib", entry.name)
    return entry._replace(source=str(own)) if _NEWER_IN_PYTHON.match(entry.name) and own.exists() else entry


def _is_the_systems(entry: Entry) -> bool:
    """The package depends on these instead, so they get the system's security updates and suit its drivers."""
    return entry.kind == "BINARY" and entry.source.startswith(_SYSTEM_FOLDERS) and "libpython" not in entry.name


def _linked(binaries: list[Entry]) -> list[Entry]:
    """Python, its modules and Qt's plugins, with the libraries that they load."""
    by_name = {Path(entry.name).name: entry for entry in binaries if entry.kind == "BINARY"}
    kept = [one for one in binaries if one.kind != "BINARY" or _LOADED_BY_NAME.search(one.name)]
    for entry in kept:  # which grows as it is read
        if entry.kind != "SYMLINK":
            kept += [by_name.pop(name) for name in _needed(entry.source) if name in by_name]
    return list(dict.fromkeys(kept))


def _needed(library: str) -> list[str]:
    headers = subprocess.run(["objdump", "-p", library], capture_output=True, text=True, check=True).stdout
    return re.findall(r"NEEDED\s+(\S+)", headers)

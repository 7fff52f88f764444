"""The licence notices, gathered from whatever went into the bundle. A part with no known licence stops the build."""

import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distribution, distributions
from pathlib import Path

_TEXTS = Path(__file__).parent.parent / "licences"
_LICENCE_FILE = re.compile(r"\.dist-info/(licenses/|.*(licen[cs]e|copying|notice))", re.IGNORECASE)
_QT = re.compile("pyside6|shiboken6", re.IGNORECASE)
# The libraries that come with Python, whose texts are in licences/libraries/.
_PYTHONS_LIBRARIES = re.compile(r"lib(python|bz2|crypto|expat|ffi|gcc_s|icu|lzma|mpdec|sqlite3|ssl|stdc\+\+|z)")

_PREFACE = """\
Rowlift is free software under the MIT licence. It comes with the software below, each under its own licence.

Qt, Qt for Python (PySide6 and Shiboken), nameparser and pycountry are used under the GNU Lesser General Public
License. They are separate files in Rowlift's folder. You may replace them with your own builds, and reverse
engineer Rowlift to debug such a change. The source of each Python library is at the address given with it.
"""
_QT_NOTICE = """\
Copyright (C) The Qt Company Ltd. and other contributors. Used under the GNU LGPL, version 3, given below.
Source: https://download.qt.io/archive/qt/ and https://download.qt.io/official_releases/QtForPython/
The third-party code in Qt is credited at https://doc.qt.io/qt-6/licenses-used-in-qt.html
Portions of this software are copyright (C) The FreeType Project (www.freetype.org). All rights reserved.
"""


def write(bundled: Iterable[tuple[str, str, str]], path: Path) -> Path:
    entries = [(name, Path(source)) for name, source, kind in bundled if source and kind != "SYMLINK"]
    sources = {source for _, source in entries}
    used = [one for one in distributions() if any(Path(file.locate()) in sources for file in one.files or ())]
    used = list({one.name: one for one in (*used, distribution("pyinstaller"))}.values())  # its loader starts Rowlift
    if sys.platform == "linux":
        _check_libraries(name for name, source in entries if not source.is_relative_to(sys.prefix))
    sections = [*map(_section, sorted(used, key=lambda one: one.name.lower())), *_shared_sections()]
    rule = "=" * 100
    text = _PREFACE + "".join(f"\n{rule}\n{title}\n{rule}\n\n{body.strip()}\n" for title, body in sections)
    path.write_text(text, encoding="utf-8")
    return path


def _section(library: Distribution) -> tuple[str, str]:
    title = f"{library.name} {library.version}"
    if _QT.match(library.name):
        return title, _QT_NOTICE
    texts = [_read(Path(file.locate())) for file in library.files or () if _LICENCE_FILE.search(file.as_posix())]
    if not texts:
        raise SystemExit(f"{title} is in the bundle, but has no licence file. Add its notice to {__file__}.")
    if library.name != "rowlift":
        texts.insert(0, f"Source: https://pypi.org/project/{library.name}/{library.version}/")
    return title, "\n\n".join(texts)


def _shared_sections() -> Iterator[tuple[str, str]]:
    places = (Path(sysconfig.get_path("stdlib"), "LICENSE.txt"), Path(sys.base_prefix, "LICENSE.txt"))
    yield f"Python {sysconfig.get_python_version()}", _read(next(filter(Path.exists, places)))
    for file in sorted((_TEXTS / "libraries").iterdir()):
        yield f"{file.stem}, which Python or Qt may include", _read(file)
    for file in sorted(_TEXTS.glob("*.txt")):
        yield file.stem, _read(file)


def _check_libraries(names: Iterable[str]) -> None:
    if unknown := [
        name for name in names if re.fullmatch(r"lib.*\.so[.\d]*", name) and not _PYTHONS_LIBRARIES.match(name)
    ]:
        raise SystemExit(f"No licence is known for {', '.join(unknown)}. Add it to {_TEXTS / 'libraries'}.")


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")

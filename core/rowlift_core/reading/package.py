"""The zip archive in which an Excel or OpenDocument workbook keeps its parts."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree import ElementTree
from zipfile import ZipFile

from rowlift_core.reading import limits
from rowlift_core.reading.refusals import several_files
from rowlift_core.reading.text import Source
from rowlift_core.watch import Watch

_SMALL_PART_BYTES = 64 * 1024**2


@dataclass(frozen=True)
class Link:
    kind: str  # "worksheet", "styles", "sharedStrings"
    part: str


class Package:
    def __init__(self, archive: ZipFile, watch: Watch) -> None:
        self._archive = archive
        self.watch = watch
        self._parts = {info.filename.replace("\\", "/").lower(): info for info in archive.infolist()}

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._parts

    def is_encrypted(self) -> bool:
        manifest = "META-INF/manifest.xml"
        return any(info.flag_bits & 1 for info in self._parts.values()) or (
            manifest in self and b"encryption-data" in self.read(manifest)
        )

    def only_file(self) -> str:
        """The name of the one file in a plain archive, apart from those that macOS adds."""
        names = [name for name in self._parts if not name.endswith(("/", ".ds_store")) and "__macosx/" not in name]
        if len(names) != 1:
            raise several_files()
        return names[0]

    def source(self, part: str) -> Source:
        info = self._parts[part.lower()]
        # The zip reader never gives more than the stated size, so a false one is no way round the limit.
        limits.check_bytes(info.file_size)
        return Source(lambda: self._archive.open(info), info.file_size, self.watch)

    def pieces(self, part: str, *, quietly: bool = False) -> Iterator[bytes]:
        return self.source(part).pieces(None if quietly else "Reading the workbook")

    def read(self, part: str) -> bytes:
        """One of the small parts that describe the workbook."""
        if self.source(part).size > _SMALL_PART_BYTES:
            raise ValueError(f"{part} is implausibly large")
        return b"".join(self.pieces(part, quietly=True))

    def xml(self, part: str) -> ElementTree.Element:
        return ElementTree.fromstring(self.read(part))

    def links(self, part: str = "") -> dict[str, Link]:
        """What a part, or the package itself, refers to, by the ID that it uses."""
        folder, name = posixpath.split(part)
        return {
            link.get("Id", ""): Link(
                link.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/"),
            )
            for link in self.xml(posixpath.join(folder, "_rels", f"{name}.rels"))
        }

    def linked(self, kind: str, part: str = "") -> str | None:
        return next((each.part for each in self.links(part).values() if each.kind == kind and each.part in self), None)


def attributes(element: ElementTree.Element) -> dict[str, str]:
    """An element's attributes without their namespaces, which differ from one writer to another."""
    return {name.rpartition("}")[2]: value for name, value in element.items()}

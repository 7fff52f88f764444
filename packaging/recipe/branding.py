"""The name, version and icon, in the form that each system wants."""

import sys
from pathlib import Path

from rowlift_core import __version__
from rowlift_resources import resource

MAC_DETAILS = {
    "CFBundleExecutable": "rowlift",
    "CFBundleShortVersionString": __version__,
    "CFBundleVersion": __version__,
    "LSApplicationCategoryType": "public.app-category.business",
    "LSBackgroundOnly": False,  # PyInstaller would infer True from rowlift-cli, and hide the Dock icon
    "NSHighResolutionCapable": True,
}


def draw_icons(folder: Path) -> Path:
    """Write the icon in every format, and give the one that this system's programs carry."""
    from PIL import Image
    from PySide6.QtGui import QImage, QPainter
    from PySide6.QtSvg import QSvgRenderer

    folder.mkdir(parents=True, exist_ok=True)
    canvas = QImage(1024, 1024, QImage.Format.Format_RGBA8888)
    canvas.fill(0)
    with QPainter(canvas) as painter:
        QSvgRenderer(str(resource("icons", "rowlift.svg"))).render(painter)
    picture = Image.frombytes("RGBA", (canvas.width(), canvas.height()), bytes(canvas.constBits()))
    picture.save(folder / "rowlift.ico")
    picture.save(folder / "rowlift.icns")
    picture.resize((256, 256)).save(folder / "rowlift.png")
    return folder / ("rowlift.icns" if sys.platform == "darwin" else "rowlift.ico")


def windows_details(program: str) -> object:
    """What Explorer shows under Properties."""
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, __version__.split(".")[:3]), 0)
    words = {
        "FileDescription": "Rowlift",
        "FileVersion": __version__,
        "OriginalFilename": f"{program}.exe",
        "ProductName": "Rowlift",
        "ProductVersion": __version__,
    }
    return info.VSVersionInfo(
        ffi=info.FixedFileInfo(filevers=numbers, prodvers=numbers),
        kids=[
            info.StringFileInfo([info.StringTable("040904B0", [info.StringStruct(*pair) for pair in words.items()])]),
            info.VarFileInfo([info.VarStruct("Translation", [0x409, 0x4B0])]),
        ],
    )

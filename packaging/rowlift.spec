# The PyInstaller recipe: one folder that holds both `rowlift` and `rowlift-cli`. Run it through build.sh.
import os
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

sys.path.insert(0, SPECPATH)
from recipe import branding, notices, trimming

here, assets = Path(SPECPATH), Path(workpath, "assets")
icon = branding.draw_icons(assets)

analysis = Analysis(
    [here / "start_window.py", here / "start_cli.py"],
    # Pages, readers and connectors are imported late, and so are the parts of these libraries.
    hiddenimports=[
        "tzdata",
        *(
            module
            for package in ("rowlift_core", "rowlift_gui", "keyring.backends", "nameparser", "wakepy")
            for module in collect_submodules(package, lambda name: not name.endswith("__main__"))
        ),
    ],
    datas=[*collect_data_files("rowlift_resources"), *collect_data_files("nameparser")],
    excludes=trimming.UNUSED_MODULES,
    runtime_hooks=[str(here / "restore_environment.py")],
    # Left as loose files, which the LGPL lets a user replace.
    module_collection_mode=dict.fromkeys(("PySide6", "shiboken6", "nameparser", "pycountry"), "pyc"),
)
binaries, datas = trimming.trimmed(analysis.binaries, analysis.datas)
notices_file = notices.write([*analysis.pure, *binaries, *datas], assets / "NOTICES.txt")
archive = PYZ(analysis.pure)


def program(name, other_script, console):
    return EXE(
        archive,
        [entry for entry in analysis.scripts if entry[0] != other_script],
        name=name,
        console=console,
        exclude_binaries=True,
        upx=False,
        icon=str(icon) if sys.platform != "linux" else None,
        version=branding.windows_details(name) if sys.platform == "win32" else None,
        codesign_identity=os.environ.get("ROWLIFT_MACOS_IDENTITY") or None,
        entitlements_file=str(here / "macos" / "entitlements.plist") if sys.platform == "darwin" else None,
    )


folder = COLLECT(
    program("rowlift", "start_cli", console=False),
    program("rowlift-cli", "start_window", console=True),
    trimming.stripped(binaries, Path(workpath, "stripped")),
    [*datas, (notices_file.name, str(notices_file), "DATA")],
    name="rowlift",
    upx=False,
)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Rowlift.app",
        icon=str(icon),
        bundle_identifier="app.rowlift.Rowlift",
        info_plist=branding.MAC_DETAILS,
    )

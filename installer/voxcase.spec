# PyInstaller's recipe. `python -m installer.build` prepares what it needs, and runs it.

import os
import sys
from pathlib import Path

from PyInstaller.utils.hooks import copy_metadata
from PyInstaller.utils.hooks.qt import pyside6_library_info as qt

sys.path.insert(0, str(Path(SPECPATH).parent))  # this copy of the repository, whichever is installed

from engine import __version__
from installer import contents
from installer.contents import ROOT, Item
from installer.licences.inventory import components
from installer.licences.notices import write_notices
from installer.linux.desktop import without_desktop_libraries

WORK = Path(os.environ["VOXCASE_BUILD"])
ICON = str(WORK / "voxcase.png")

every_plugin = qt.collect_plugins
qt.collect_plugins = lambda kind: [found for found in every_plugin(kind) if contents.is_wanted_qt_plugin(found[0])]

analysis = Analysis(
    [str(ROOT / "installer" / "start.py")],
    pathex=[str(ROOT)],
    hiddenimports=[*contents.own_modules(), *contents.UNSEEN],
    excludes=contents.EXCLUDED,
    module_collection_mode=dict.fromkeys([*contents.REPLACEABLE, *contents.AS_FILES], "py"),
)


def as_items(entries):
    return [
        Item(Path(name).as_posix(), Path(source))
        for name, source, kind in entries
        if kind != "SYMLINK" and source not in (None, "-")
    ]


def as_entries(items):
    return [(item.name, str(item.source), "DATA") for item in items]


files = [entry for entry in analysis.binaries + analysis.datas if not contents.is_unused(entry[0])]
files += as_entries([*contents.own_files(), *contents.files_in(WORK / "models", "resources/models")])
if sys.platform == "linux":
    dropped = without_desktop_libraries(as_items(files), WORK)
    files = [entry for entry in files if entry[0] not in dropped]

held = components(as_items([*analysis.scripts, *analysis.pure, *files]), WORK)
known = {entry[0] for entry in files}
files += [  # Voxcase prints its libraries' versions, and they ask for each other's
    (f"{folder}/METADATA", f"{source}/METADATA", "DATA")
    for component in held
    if component.is_python_package
    for source, folder in copy_metadata(component.name)
    if str(Path(folder, "METADATA")) not in known
]
write_notices(held, WORK)
files += as_entries(contents.files_in(WORK / "licences", "licences"))

modules = PYZ(analysis.pure)
# Windows and macOS tell programs with a console from those without.
consoles = {"voxcase": True} if sys.platform == "linux" else {"voxcase-window": False, "voxcase": True}
icon = None if sys.platform == "linux" else ICON
programs = [
    EXE(modules, analysis.scripts, [("X utf8", None, "OPTION")], exclude_binaries=True, name=name, console=console, icon=icon)
    for name, console in consoles.items()
]
folder = COLLECT(*programs, files, name="voxcase", upx=False)
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Voxcase.app",
        icon=ICON,
        bundle_identifier="org.voxcase.voxcase",
        version=__version__,
        info_plist={"CFBundleExecutable": "voxcase-window", "LSBackgroundOnly": False, "NSHighResolutionCapable": True},
    )

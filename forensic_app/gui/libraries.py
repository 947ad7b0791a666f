"""What Qt needs of a Linux desktop. Without it Qt aborts the program, so this is checked before Qt is imported."""

import ctypes
import os
import sys

from engine.domain.errors import VoxcaseError
from forensic_app.gui.text import tr

# What Qt links against and a minimal Linux lacks, with the Debian package that holds it.
_QT_LIBRARIES = {
    "libdbus-1.so.3": "libdbus-1-3",
    "libEGL.so.1": "libegl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_X11_LIBRARIES = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def check_desktop() -> None:
    if sys.platform != "linux":
        return
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    if platform == "xcb" and not os.environ.get("DISPLAY"):
        raise VoxcaseError(tr("There is no display to open the window on. “voxcase --help” lists the commands."))
    needed = _QT_LIBRARIES | (_X11_LIBRARIES if platform == "xcb" else {})
    if missing := [package for library, package in needed.items() if not _loads(library)]:
        raise VoxcaseError(
            tr(
                "The window needs system libraries that are missing: on Debian or Ubuntu, “sudo apt install {names}”.",
                names=" ".join(missing),
            )
        )


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True

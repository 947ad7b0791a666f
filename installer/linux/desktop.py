"""Which libraries travel with the application, and which are left to the user's desktop.

A desktop's own must match its drivers, fonts and sound server, so a copy from the builder's machine would do harm.
"""

import re
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from installer.contents import Item

DEPENDS = "depends.txt"
_PACKAGES = {
    "libc6": "ld-linux-x86-64 ld-linux-aarch64 libc libdl libm libmvec libpthread libresolv librt libutil",
    "libdbus-1-3": "libdbus-1",
    "libdrm2": "libdrm",
    "libegl1": "libEGL",
    "libfontconfig1": "libfontconfig",
    "libfreetype6": "libfreetype",
    "libgcc-s1": "libgcc_s",
    "libgl1": "libGL",
    "libglib2.0-0": "libglib-2.0 libgthread-2.0",
    "libgssapi-krb5-2": "libgssapi_krb5",
    "libpulse0": "libpulse",
    "libstdc++6": "libstdc++",
    "libwayland-client0": "libwayland-client",
    "libwayland-cursor0": "libwayland-cursor",
    "libx11-6": "libX11",
    "libx11-xcb1": "libX11-xcb",
    "libxcb1": "libxcb",
    "libzstd1": "libzstd",
    "zlib1g": "libz",
}
_PACKAGE_OF = {library: package for package, libraries in _PACKAGES.items() for library in libraries.split()}


def is_from_system(path: Path) -> bool:
    is_pythons = path.name.startswith("libpython") or any(part.startswith("python3") for part in path.parts)
    return path.is_relative_to("/lib") or (path.is_relative_to("/usr/lib") and not is_pythons)


def without_desktop_libraries(items: list[Item], work: Path) -> set[str]:
    """The names to drop. The Debian packages that stand in for them are written to `work`."""
    needs = {item.name: _needed_by(item.source) for item in items if re.search(r"\.so[.\d]*$", item.name)}
    from_system = {item.name for item in items if item.name in needs and is_from_system(item.source)}
    carried, lacking = sorted_out(needs, from_system)
    if unknown := sorted(name for name in lacking if not _package_of(name)):
        sys.exit(f"The application needs {', '.join(unknown)}, which neither it nor a desktop has.")
    (work / DEPENDS).write_text("\n".join(sorted({_package_of(name) for name in lacking})), encoding="utf-8")
    return from_system - carried


def sorted_out(needs: Mapping[str, set[str]], from_system: set[str]) -> tuple[set[str], set[str]]:
    """The system's libraries that must travel, and those that are then lacking. `needs` has each file's own needs."""
    portable = {name for name in from_system if not _package_of(name)}
    waiting = list(needs.keys() - from_system)
    held = {PurePosixPath(name).name for name in waiting}
    wanted: set[str] = set()
    while waiting:
        new = needs[waiting.pop()] - wanted
        wanted |= new
        waiting += new & portable
    return wanted & portable, wanted - portable - held


def _package_of(library: str) -> str:
    return _PACKAGE_OF.get(library.partition(".so")[0], "")


def _needed_by(path: Path) -> set[str]:
    return set(re.findall(r"NEEDED\s+(\S+)", subprocess.check_output(["objdump", "-p", path], text=True)))

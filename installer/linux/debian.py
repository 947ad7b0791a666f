"""The application's folder as a Debian package, with a command, a menu entry and an icon."""

import platform
import shutil
import subprocess
import tempfile
from pathlib import Path

from engine import __version__
from engine.runtime.folders import RESOURCES
from installer.linux.desktop import DEPENDS

_CONTROL = """Package: voxcase
Version: {version}
Architecture: {architecture}
Maintainer: The Voxcase project
Installed-Size: {kilobytes}
Depends: {depends}
Recommends: fonts-dejavu-core, xdg-utils
Section: science
Priority: optional
Description: forensic speaker comparison for telephone calls
 Voxcase finds who spoke when, searches a suspect database with calibrated
 likelihood ratios, and writes a report. It needs no Python and no network.
"""
_DATA = ["xkb-data"]
"""What the libraries that travel with the application read from the desktop."""


def build_deb(application: Path, work: Path, out: Path) -> Path:
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    package = out / f"voxcase_{__version__}_{architecture}.deb"
    with tempfile.TemporaryDirectory(dir=work) as folder:
        _lay_out(application, root := Path(folder, "root"))
        needed = [*(work / DEPENDS).read_text(encoding="utf-8").split(), *_DATA]
        depends = ", ".join(f"libc6 (>= {platform.libc_ver()[1]})" if name == "libc6" else name for name in needed)
        kilobytes = sum(path.lstat().st_size for path in root.rglob("*")) // 1024
        control = _CONTROL.format(version=__version__, architecture=architecture, kilobytes=kilobytes, depends=depends)
        (root / "DEBIAN").mkdir()
        (root / "DEBIAN" / "control").write_text(control, encoding="utf-8")
        subprocess.run(["chmod", "-R", "u=rwX,go=rX", root], check=True)
        subprocess.run(["dpkg-deb", "--root-owner-group", "-Zzstd", "-z3", "--build", root, package], check=True)
    return package


def _lay_out(application: Path, root: Path) -> None:
    shutil.copytree(application, root / "opt/voxcase", symlinks=True)
    copies = {
        "usr/share/applications/voxcase.desktop": Path(__file__).with_name("voxcase.desktop"),
        "usr/share/icons/hicolor/scalable/apps/voxcase.svg": RESOURCES / "icon.svg",
        "usr/share/doc/voxcase/copyright": application / "licences" / "THIRD-PARTY.txt",
    }
    for name, source in copies.items():
        (root / name).parent.mkdir(parents=True)
        shutil.copyfile(source, root / name)
    (root / "usr/bin").mkdir()
    (root / "usr/bin/voxcase").symlink_to("/opt/voxcase/voxcase")

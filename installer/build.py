"""Builds Voxcase as a folder that needs no Python, no network and no administrator, and packs it for this platform."""

import argparse
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from engine import __version__
from engine.domain.errors import VoxcaseError
from engine.runtime.files import remove
from engine.runtime.folders import RESOURCES
from engine.systems.catalogue import BUILTIN
from engine.systems.models import SEGMENTATION, install_segmentation, read_segmentation
from engine.systems.transfer import files_of_system
from installer.bootstrap import ROOT
from installer.contents import wrongly_excluded
from installer.ffmpeg import SoundOnlyPyAV
from installer.linux.debian import build_deb

LARGEST_MB = 700
_ICON_PIXELS = 512


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m installer.build", description=__doc__)
    parser.add_argument("--system", action="append", default=[], metavar="NAME", help="an installed system to include")
    parser.add_argument("--models", type=Path, help="the folder of models and installed systems [VOXCASE_MODELS]")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="[dist]")
    parser.add_argument("--work", type=Path, default=ROOT / ".cache" / "installer", help="[.cache/installer]")
    parser.add_argument("--folder-only", action="store_true", help="make no archive or package")
    options = parser.parse_args()
    work, out = options.work.resolve(), options.out.resolve()

    gather_models(options.system, options.models, work / "models")
    (pyav := SoundOnlyPyAV(work)).build()
    _draw_icon(work / "voxcase.png")
    application = _freeze(pyav, work, out)
    _check(application)
    for made in [application, *([] if options.folder_only else _packed(application, work, out))]:
        print(f"Made {made} ({_megabytes(made):.0f} MB)")


def gather_models(systems: list[str], models: Path | None, folder: Path) -> None:
    install_segmentation(models)
    files = {SEGMENTATION.file: read_segmentation(models)}
    for name in set(systems) - {BUILTIN}:
        files |= {f"systems/{name}/{file}": data for file, data in files_of_system(name, models).items()}
    remove(folder)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def _draw_icon(path: Path) -> None:
    """PyInstaller makes Windows' and macOS's formats from this."""
    from PySide6.QtCore import QSize
    from PySide6.QtGui import QImageReader

    reader = QImageReader(str(RESOURCES / "icon.svg"))
    reader.setScaledSize(QSize(_ICON_PIXELS, _ICON_PIXELS))
    reader.read().save(str(path))


def _freeze(pyav: SoundOnlyPyAV, work: Path, out: Path) -> Path:
    command = [sys.executable, "-m", "PyInstaller", "--noconfirm", "--clean", "--log-level=WARN"]
    places = [f"--workpath={work / 'pyinstaller'}", f"--distpath={out}", "installer/voxcase.spec"]
    subprocess.run(command + places, cwd=ROOT, env={**pyav.environment, "VOXCASE_BUILD": str(work)}, check=True)
    if names := wrongly_excluded((work / "pyinstaller/voxcase/warn-voxcase.txt").read_text(encoding="utf-8")):
        sys.exit(f"Voxcase imports {', '.join(names)}. Take it off EXCLUDED, or add it to LEFT_OUT.")
    if sys.platform == "darwin":
        return out / "Voxcase.app"
    for name in ("docs", "licences"):  # where a user will find them
        (out / "voxcase" / "_internal" / name).rename(out / "voxcase" / name)
    return out / "voxcase"


def _check(application: Path) -> None:
    if (size := _megabytes(application)) >= LARGEST_MB:
        sys.exit(f"{application} takes {size:.0f} MB, and the limit is {LARGEST_MB} MB.")
    program = application / ("Contents/MacOS/voxcase" if sys.platform == "darwin" else "voxcase")
    subprocess.run([program, "--models", application / "none", "selftest"], check=True)


def _packed(application: Path, work: Path, out: Path) -> list[Path]:
    stem = out / f"voxcase-{__version__}-{platform.system().lower()}-{platform.machine().lower()}"
    if sys.platform == "darwin":
        subprocess.run(["ditto", "-c", "-k", "--keepParent", application, f"{stem}.zip"], check=True)
        return [Path(f"{stem}.zip")]
    if os.name == "nt":
        archive = Path(shutil.make_archive(str(stem), "zip", out, application.name))
        script = ROOT / "installer" / "windows" / "voxcase.iss"
        subprocess.run(
            ["iscc", f"/DVersion={__version__}", f"/DApplication={application}", f"/O{out}", script], check=True
        )
        return [archive, out / f"voxcase-{__version__}-setup.exe"]
    tar = ["tar", "--create", "--owner=0", "--group=0", "--use-compress-program=gzip -3", f"--file={stem}.tar.gz"]
    subprocess.run([*tar, application.name], cwd=out, check=True)
    return [Path(f"{stem}.tar.gz"), build_deb(application, work, out)]


def _megabytes(path: Path) -> float:
    return sum(one.lstat().st_size for one in (path, *path.rglob("*"))) / 1e6


if __name__ == "__main__":
    try:
        main()
    except VoxcaseError as error:
        sys.exit(str(error))
    except subprocess.CalledProcessError:
        sys.exit("The build stopped, for the reason above.")

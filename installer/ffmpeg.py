"""Builds PyAV on an FFmpeg that has sound only, no network code and no GPL part.

PyAV's wheels link x264 and x265, which are under the GPL, so an application that held them could not be passed on
under the Apache licence.
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tarfile
from importlib.metadata import version
from pathlib import Path

from engine.runtime.download import download
from engine.runtime.parallel import cores

VERSION = "8.1.2"
ARCHIVE = f"ffmpeg-{VERSION}.tar.xz"
_SHA256 = "464beb5e7bf0c311e68b45ae2f04e9cc2af88851abb4082231742a74d97b524c"
_OPTIONS = [
    "--enable-shared",
    "--disable-static",
    "--disable-programs",
    "--disable-doc",
    "--disable-debug",
    "--disable-x86asm",
    "--disable-autodetect",
    "--disable-network",
    "--enable-demuxers",
    "--enable-muxers",
    "--enable-parsers",
    "--enable-protocol=file",
    "--enable-filter=aformat,anull,aresample,atrim",
    "--enable-zlib",
    "--enable-libopus",
    "--enable-libmp3lame",
    "--enable-encoder=libopus,libmp3lame",
    "--disable-encoder=opus",  # experimental, as sonic is
    "--disable-decoder=sonic",
    # Those that allcodecs.c does not list under sound.
    "--enable-decoder=anull,comfortnoise,dvaudio,eightsvx_exp,eightsvx_fib,libopus,rka,s302m,speex",
]
_ON_WINDOWS = ["--pkg-config-flags=--static", "--extra-ldflags=-static"]  # so that no DLL of MSYS2's is needed
_LIST_DECODERS = """
import av, contextlib
for name in av.codecs_available:
    with contextlib.suppress(ValueError):
        if av.Codec(name, "r").type == "audio":
            print(name)
"""


class SoundOnlyPyAV:
    """Kept in `work`, and built again only when this file, PyAV's version or Python's changes."""

    def __init__(self, work: Path) -> None:
        self.archive = work / ARCHIVE
        self.folder = work / "pyav"
        self.site = self.folder / "site"
        self.prefix = self.folder / "ffmpeg"

    @property
    def environment(self) -> dict[str, str]:
        """In which `import av` finds this build."""
        return {**os.environ, "PYTHONPATH": str(self.site), "LD_LIBRARY_PATH": str(self.prefix / "lib")}

    def build(self) -> None:
        download(f"https://ffmpeg.org/releases/{ARCHIVE}", self.archive, f"sha256:{_SHA256}")
        stamp = self.folder / "built"
        wanted = hashlib.sha256(Path(__file__).read_bytes() + f"{version('av')} {sys.version}".encode()).digest()
        if stamp.exists() and stamp.read_bytes() == wanted:
            return
        shutil.rmtree(self.folder, ignore_errors=True)
        self._build_ffmpeg()
        self._build_pyav()
        if lost := _decoders(dict(os.environ)) - _decoders(self.environment):
            sys.exit(f"This FFmpeg cannot decode {', '.join(sorted(lost))}, which PyAV's wheel can.")
        stamp.write_bytes(wanted)

    def _build_ffmpeg(self) -> None:
        with tarfile.open(self.archive) as archive:
            archive.extractall(self.folder, filter="data")
        source = self.folder / f"ffmpeg-{VERSION}"
        codecs = _sound_codecs((source / "libavcodec" / "allcodecs.c").read_text(encoding="utf-8"))
        options = [f"--prefix={self.prefix.as_posix()}", *codecs, *_OPTIONS, *(_ON_WINDOWS if os.name == "nt" else [])]
        subprocess.run(["sh", "configure", "--disable-everything", *options], cwd=source, check=True)
        subprocess.run(["make", "--silent", f"--jobs={cores()}", "install"], cwd=source, check=True)
        shutil.rmtree(source)

    def _build_pyav(self) -> None:
        found_by = {
            "PKG_CONFIG_PATH": str(self.prefix / "lib" / "pkgconfig"),
            "INCLUDE": str(self.prefix / "include"),
            "LIB": str(self.prefix / "bin"),
            "CFLAGS": "-O1 -g0",
        }
        install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-cache-dir", "--no-binary", "av"]
        subprocess.run([*install, "--target", self.site, f"av=={version('av')}"], env=os.environ | found_by, check=True)
        for library in self.prefix.glob("bin/*.dll"):  # Windows looks beside the extension
            shutil.copy(library, self.site / "av")


def _decoders(environment: dict[str, str]) -> set[str]:
    return set(subprocess.check_output([sys.executable, "-c", _LIST_DECODERS], env=environment, text=True).split())


def _sound_codecs(register: str) -> list[str]:
    """Options that turn on every codec which FFmpeg's `allcodecs.c` lists as sound."""
    sound = register[register.index("/* audio codecs */") : register.index("/* subtitles */")]
    names = {kind: re.findall(rf"ff_(\w+)_{kind};", sound) for kind in ("decoder", "encoder")}
    return [f"--enable-{kind}={','.join(found)}" for kind, found in names.items()]

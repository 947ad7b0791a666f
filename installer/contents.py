"""What goes into the packaged application. Voxcase's own modules and resources are found, never listed."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from engine.runtime.left_out import LEFT_OUT
from installer.bootstrap import ROOT

EXCLUDED = [
    *LEFT_OUT,
    # Under the GPL, or linked to a library that is.
    "readline",
    "_gdbm",
    "_dbm",
    # Extras that our libraries take if they find them, and that Voxcase never calls for.
    "aiohttp",
    "bokeh",
    "cuda",
    "curses",
    "fontTools",
    "fsspec",
    "grpc",
    "h5py",
    "hypothesis",
    "IPython",
    "llvmlite",
    "matplotlib",
    "mypy",
    "numba",
    "pandas",
    "pip",
    "pygments",
    "pytest",
    "_pytest",
    "rich",
    "setuptools",
    "sqlalchemy",
    "sympy",
    "tkinter",
    "PIL._avif",
    "PIL.AvifImagePlugin",
    "lxml.isoschematron",
    "dask.array",
    "dask.dataframe",
    "distributed.dashboard",
    "pyqtgraph.examples",
    "pyqtgraph.opengl",
    "ctranslate2.converters",
]
UNSEEN = ["_cffi_backend"]
"""Imported from compiled code."""
REPLACEABLE = ["bidi", "certifi", "PySide6", "shiboken6", "soxr", "tqdm"]
"""Under the LGPL or the MPL, so kept as source files that a user can read and replace."""
AS_FILES = ["docx"]
"""It finds its templates by a path through its modules' folders, so those must exist."""
_QT_PLUGINS = re.compile(
    r"q(xcb|wayland.*|offscreen|windows|cocoa|xdgdesktopportal|svg|svgicon|jpeg|ico|modernwindowsstyle|macstyle)"
    r"|(compose|ibus)platforminputcontextplugin|xdg-shell|bradient"
)
_UNUSED_LIBRARIES = ("opengl32sw.dll", "d3dcompiler_*.dll", "cudnn64_*.dll")
"""Windows wheels carry them, under licences of their own. Voxcase draws with no OpenGL, and transcribes with no GPU."""
_LIBRARY = re.compile(r"(^|/)lib[^/]*\.so[.\d]*$|\.(dylib|dll)$|\.framework/", re.IGNORECASE)
_NOT_RESOURCES = ("*/__pycache__/*", "*.py", "resources/demo/script.toml")


@dataclass(frozen=True, slots=True)
class Item:
    """One file of the application, or one module inside its program."""

    name: str
    source: Path

    @property
    def is_library(self) -> bool:
        """As opposed to a Python extension, which its package's licence covers."""
        return self.source.suffix != ".py" and bool(_LIBRARY.search(self.name))


def own_modules() -> list[str]:
    """Commands and views are imported by name, where PyInstaller cannot see them."""
    paths = (path.relative_to(ROOT) for top in ("engine", "forensic_app") for path in (ROOT / top).rglob("*.py"))
    names = {".".join(path.with_suffix("").parts).removesuffix(".__init__") for path in paths}
    return sorted(names - {"forensic_app.__main__"})


def wrongly_excluded(warnings: str) -> list[str]:
    """From PyInstaller's warnings: what Voxcase itself imports, and would fail on with no explanation."""
    found = re.findall(r"^excluded module named '?([\w.]+).* (?:engine|forensic_app)\.", warnings, re.MULTILINE)
    return [name for name in found if name.partition(".")[0] not in LEFT_OUT]


def own_files() -> list[Item]:
    found = (item for top in ("resources", "case_templates", "docs") for item in files_in(ROOT / top, top))
    return [item for item in found if not any(fnmatchcase(item.name, pattern) for pattern in _NOT_RESOURCES)]


def files_in(folder: Path, name: str) -> list[Item]:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return [Item(f"{name}/{path.relative_to(folder).as_posix()}", path) for path in paths]


def is_unused(name: str) -> bool:
    """Says whether a file that PyInstaller collected is one of Qt's translations, or a library that nothing calls."""
    path = PurePosixPath(name.replace("\\", "/").lower())
    return "translations" in path.parts or any(fnmatchcase(path.name, pattern) for pattern in _UNUSED_LIBRARIES)


def is_wanted_qt_plugin(path: str) -> bool:
    """Others bring in Qt Virtual Keyboard, which is under the GPL alone, or GTK, or a second FFmpeg."""
    return bool(_QT_PLUGINS.fullmatch(Path(path).stem.removeprefix("lib")))

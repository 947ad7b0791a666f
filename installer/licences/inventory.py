"""Finds the owner and the licence of everything that goes into the application, and refuses what may not go in."""

import json
import platform
import re
import subprocess
import sysconfig
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache
from importlib.metadata import Distribution, distributions
from pathlib import Path

from packaging.utils import canonicalize_name

from installer.bootstrap import ROOT
from installer.contents import Item
from installer.licences.policy import is_allowed, is_permissive, licences_in
from installer.linux.desktop import is_from_system

TEXTS = Path(__file__).with_name("texts")
REGISTER = tomllib.loads(Path(__file__).with_name("register.toml").read_text(encoding="utf-8"))
_CLASSIFIERS = {
    "MIT License": "MIT",
    "BSD License": "LicenseRef-BSD",
    "Apache Software License": "Apache-2.0",
    "ISC License (ISCL)": "ISC",
}
_DEBIAN_DOCS = Path("/usr/share/doc")
_NOTICE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_NEEDS_A_CREDIT = {".flac", ".mp3", ".npz", ".ogg", ".onnx", ".opus", ".otf", ".ttf", ".wav"}
"""Of Voxcase's own resources, those that could hold another's work."""
_GPL_MARKS = {
    b"--enable-gpl": "FFmpeg's GPL parts",
    b"--enable-nonfree": "FFmpeg's non-free parts",
    b"--enable-libx26": "x264 or x265",
    b"rl_readline_version": "GNU Readline",
}


@dataclass(frozen=True, slots=True)
class Component:
    name: str
    licence: str
    """An SPDX expression."""
    version: str = ""
    credit: str = ""
    source: str = ""
    """Where its source code is published."""
    texts: tuple[Path, ...] = ()
    is_python_package: bool = False


class CannotDistribute(SystemExit):
    def __init__(self, reasons: Iterable[str]) -> None:
        heading = "The application cannot be passed on under the Apache licence (see docs/licences.md):"
        super().__init__("\n- ".join([heading, *reasons]))


def components(items: Iterable[Item], work: Path) -> list[Component]:
    """`work` is the folder in which the build makes files of its own."""
    found: set[Component] = set()
    faults: set[str] = set()
    for item in items:
        owners = [*_registered(item), *_packaged(item)]
        if not (any(_registered(item)) if _needs_registering(item, work) else owners or _is_ours(item, work)):
            faults.add(f"{item.name} has no known licence. Leave it out, or read its terms and register it.")
        if item.is_library or item.source.suffix in (".so", ".pyd"):
            data = item.source.read_bytes()
            faults |= {f"{item.name} holds or links {what}." for mark, what in _GPL_MARKS.items() if mark in data}
        is_sealed_in = item.source.suffix == ".py" and not item.name.endswith(".py")
        if is_sealed_in and any(is_allowed(one.licence) and not is_permissive(one.licence) for one in owners[-1:]):
            faults.add(f"The modules of {owners[-1].name} must be replaceable. Add it to REPLACEABLE.")
        found.update(owners)
    found.update(inner for one in list(found) if one.is_python_package for inner in _compiled_in(one.name))
    faults.update(fault for one in found for fault in _faults_of(one))
    if faults:
        raise CannotDistribute(sorted(faults))
    return sorted(found, key=lambda one: (one.name.casefold(), one.version))


def standard_texts(licence: str) -> list[Path]:
    stems = [re.sub(r"-(only|or-later)$", "", key) for key in licences_in(licence)]
    stems += ["GPL-3.0"] * ("LGPL-3.0" in stems)  # of which it is an amendment
    paths = (ROOT / "LICENSE" if stem == "Apache-2.0" else TEXTS / f"{stem}.txt" for stem in stems)
    return [path for path in paths if path.is_file()]


def _faults_of(component: Component) -> Iterator[str]:
    name, licence = component.name, component.licence
    if not licences_in(licence):
        yield f"{name} states no licence that can be checked. Read its terms and register it."
    elif not is_allowed(licence):
        yield f"{name} is under {licence}."
    elif not is_permissive(licence) and not component.source:
        yield f"{name} is under {licence}, so the register must say where its source is."
    elif component.is_python_package and not (component.texts or standard_texts(licence)):
        yield f"{name} comes without the text of its licence."


def _needs_registering(item: Item, work: Path) -> bool:
    """A wheel's stated licence says nothing of the libraries that it carries."""
    return item.is_library or (_is_ours(item, work) and item.source.suffix in _NEEDS_A_CREDIT)


def _is_ours(item: Item, work: Path) -> bool:
    folders = (work, *(ROOT / top for top in ("case_templates", "docs", "engine", "forensic_app", "installer")))
    return any(map(item.source.is_relative_to, (*folders, ROOT / "resources"))) and item.source not in _owners()


def _registered(item: Item) -> Iterator[Component]:
    for part in REGISTER["part"]:
        if any(fnmatchcase(f"/{item.name}", f"*/{pattern}") for pattern in part["files"]):
            texts = tuple(ROOT / text for text in part.get("texts", ()))
            found = Component(part["name"], part["licence"], "", part["credit"], part.get("source", ""), texts)
            yield _as_debian_has_it(found, item.source) if is_from_system(item.source) else found


def _packaged(item: Item) -> Iterator[Component]:
    library = Path(sysconfig.get_path("stdlib"))
    if distribution := _owners().get(item.source):
        yield _package(distribution)
    elif item.source.is_relative_to(library) and "site-packages" not in item.source.parts:
        texts = tuple(path for path in (library / "LICENSE.txt", library.parent / "LICENSE.txt") if path.is_file())
        yield Component("Python", "PSF-2.0", platform.python_version(), "Python Software Foundation", texts=texts)


@cache
def _owners() -> dict[Path, Distribution]:
    return {Path(str(file.locate())): one for one in distributions() for file in one.files or ()}


@cache
def _package(distribution: Distribution) -> Component:
    about, read = distribution.metadata, REGISTER["packages"].get(canonicalize_name(distribution.name), {})
    classifiers = [text.rpartition(" :: ")[2] for text in about.get_all("Classifier", []) if text.startswith("License")]
    stated = [
        read.get("licence", ""),
        *about.get_all("License-Expression", []),
        *about.get_all("License", []),
        " AND ".join(_CLASSIFIERS.get(text, "unknown") for text in classifiers),
    ]
    files = (Path(str(file.locate())) for file in distribution.files or ())
    texts = [path for path in files if _NOTICE.search(path.name) and path.suffix not in (".py", ".pyc")]
    return Component(
        distribution.name,
        next(filter(licences_in, stated), ""),
        distribution.version,
        read.get("credit", ""),
        read.get("source", ""),
        tuple(texts),
        is_python_package=True,
    )


def _compiled_in(package: str) -> Iterator[Component]:
    """The Rust crates that a wheel's own bill of materials lists."""
    for file in Distribution.from_name(package).files or ():
        if file.name.endswith(".cyclonedx.json"):
            for crate in json.loads(file.read_text())["components"]:
                if terms := [each["expression"] for each in crate.get("licenses", ()) if "expression" in each]:
                    yield Component(f"{package}: {crate['name']}", terms[0], crate["version"], crate.get("author", ""))


def _as_debian_has_it(part: Component, library: Path) -> Component:
    """With the name, version and copyright file of the package that a system library came from."""
    owner = subprocess.check_output(["dpkg-query", "--search", f"*/{library.resolve().name}"], text=True).split(":")[0]
    version = subprocess.check_output(["dpkg-query", "--show", "--showformat=${Version} ", owner], text=True).split()[0]
    return replace(part, name=f"{part.name} ({owner})", version=version, texts=(_DEBIAN_DOCS / owner / "copyright",))

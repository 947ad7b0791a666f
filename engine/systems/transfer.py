"""A fitted system and the segmentation model as one ZIP file, for a computer that has no network.

The system's card is the file's manifest: it names every other entry's SHA-256.
"""

import io
import re
import shutil
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from engine.domain.errors import BadInput, ModelUnavailable, VoxcaseError
from engine.domain.evidence import SystemCard
from engine.runtime.files import sha256_of
from engine.runtime.folders import models_folder
from engine.runtime.outputs import Kind, Output
from engine.runtime.unfinished import scratch_folder
from engine.systems.catalogue import BUILTIN, load_system, own_system_folder, system_folder
from engine.systems.models import SEGMENTATION, install_segmentation, read_segmentation
from engine.systems.storage import CARD, read_card, read_system
from engine.systems.upgrading import upgrade_system

_MOST_ENTRIES = 100
_LARGEST_UNPACKED = 2 * 10**9
_PLAIN_NAME = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)+")


@dataclass(frozen=True, slots=True)
class ImportedSystem:
    card: SystemCard
    sha256: str
    """Of the file that it came in."""
    is_new: bool
    brought_segmentation: bool


def files_of_system(name: str, models: Path | None = None) -> dict[str, bytes]:
    """Its card and all that the card names, by file name. An altered system is refused."""
    card, folder = load_system(name, models).card, system_folder(name, models)
    names = [CARD, *(file for file, _ in card.model_hashes)]
    return {file: (folder / file).read_bytes() for file in names if (folder / file).is_file()}


def _is_exported_system(path: Path) -> bool:
    with suppress(BadZipFile), ZipFile(path) as archive:
        return {CARD, SEGMENTATION.file} <= set(archive.namelist())
    return False


def export_system(name: str, path: Path, models: Path | None = None, *, force: bool = False) -> str:
    """Returns the file's SHA-256. The same system always gives the same bytes."""
    if name == BUILTIN:
        raise VoxcaseError("The system “builtin” comes with every Voxcase, and needs no carrying.")
    data = io.BytesIO()
    with ZipFile(data, "w") as archive:
        for file, content in {**files_of_system(name, models), SEGMENTATION.file: read_segmentation(models)}.items():
            archive.writestr(ZipInfo(file), content)
    Output(path, Kind("exported system", _is_exported_system), force).write(data.getvalue())
    return sha256_of(path)


def import_system(
    path: Path, models: Path | None = None, sha256: str | None = None, *, replace: bool = False
) -> ImportedSystem:
    """Whole or not at all. Only `sha256`, sent by another route, shows that the file is the one that was exported."""
    found = sha256_of(path)
    if sha256 is not None and found != sha256.strip().lower():
        raise BadInput(path, f"its SHA-256 is {found}, not {sha256.strip()}. It is damaged, or it is another file.")
    (home := models_folder(models)).mkdir(parents=True, exist_ok=True)
    with scratch_folder(home) as staging:
        (draft := Path(staging, "new")).mkdir()
        _unpack(path, draft)
        _check(path, draft)
        upgrade_system(draft)
        card = read_card(draft)[0]
        is_new = not _is_installed(card, models)
        if is_new and not replace and (system_folder(card.name, models) / CARD).exists():
            raise VoxcaseError(
                f"Another system called “{card.name}” is installed. Add --replace to put this one in its place; "
                "workspaces then recompute their voiceprints."
            )
        brought_segmentation = install_segmentation(models, draft)
        if is_new:
            (draft / SEGMENTATION.file).unlink()
            _put_in_place(draft, own_system_folder(card.name, models), Path(staging, "old"))
    return ImportedSystem(card, found, is_new, brought_segmentation)


def _unpack(path: Path, folder: Path) -> None:
    try:
        with ZipFile(path) as archive:
            _check_entries(path, archive.infolist())
            for entry in archive.infolist():
                with archive.open(entry) as source, (folder / entry.filename).open("xb") as target:
                    shutil.copyfileobj(source, target)
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise BadInput(path, "it is not an exported system, or it is damaged or cut short. Copy it again.") from error


def _check_entries(path: Path, entries: list[ZipInfo]) -> None:
    """Python's reader stops at an entry's stated size, so the limit holds before anything is unpacked."""
    names = [entry.filename for entry in entries]
    if CARD not in names or len(names) > _MOST_ENTRIES:
        raise BadInput(path, "it is not an exported system. “voxcase system export” writes one.")
    if sum(entry.file_size for entry in entries) > _LARGEST_UNPACKED:
        raise BadInput(path, f"it unpacks to more than {_LARGEST_UNPACKED // 10**9} GB, which no system does.")
    for entry in entries:
        if not _PLAIN_NAME.fullmatch(entry.filename) or names.count(entry.filename) > 1:
            raise BadInput(path, f"{entry.filename!r} was added to it.")
        if entry.flag_bits & 1 or entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) or entry.header_offset < 0:
            raise BadInput(path, f"{entry.filename} in it was altered.")


def _check(path: Path, folder: Path) -> None:
    try:
        card = read_card(folder)[0]
        hashes = {**dict(card.model_hashes), SEGMENTATION.file: SEGMENTATION.sha256}
        own_system_folder(card.name)
    except (VoxcaseError, TypeError, ValueError) as error:
        raise BadInput(path, f"{CARD} in it was altered, or was made by a newer Voxcase.") from error
    if card.name == BUILTIN:
        raise BadInput(path, "its system is called “builtin”, which cannot be replaced.")
    for file in sorted(set(folder.iterdir()) - {folder / CARD}):
        if sha256_of(file) != hashes.get(file.name):
            raise BadInput(path, f"{file.name} {'in it was altered' if file.name in hashes else 'was added to it'}.")
    try:
        read_system(folder, folder).load()
    except ModelUnavailable as error:
        raise BadInput(path, "it lacks a file that its system needs. Export it again.") from error
    except Exception as error:  # NumPy's and ONNX Runtime's errors share no other base
        raise BadInput(path, "this version of Voxcase cannot load its system.") from error


def _is_installed(card: SystemCard, models: Path | None) -> bool:
    try:
        return load_system(card.name, models).fingerprint == card.fingerprint
    except ModelUnavailable:
        return False


def _put_in_place(draft: Path, folder: Path, aside: Path) -> None:
    folder.parent.mkdir(exist_ok=True)
    if folder.exists():
        folder.rename(aside)
    try:
        draft.rename(folder)
    except OSError:
        if aside.exists():
            aside.rename(folder)
        raise

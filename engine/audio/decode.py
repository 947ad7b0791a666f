"""From a file to a `Recording`."""

import stat
from dataclasses import replace
from pathlib import Path, PurePath
from typing import BinaryIO

from engine.audio import headerless, kinds
from engine.audio.channels import arrange
from engine.audio.containers import ContainerFile, NotOpened, container_name, read_container
from engine.audio.limits import OverLimit, Unusable
from engine.audio.silk import read_silk
from engine.audio.streams import UNTIMED
from engine.audio.track import Decoded
from engine.domain.errors import BadInput
from engine.domain.recording import RATE, Recording
from engine.runtime.scratch import TEMPORARY, Scratch

_DOUBTED_ABOVE = 0.2
"""A format known only by the look of its frames is not believed if more than this share of them is rejected."""


def decode(path: Path, name: str | None = None, coding: str | None = None, scratch: Scratch = TEMPORARY) -> Recording:
    """Decodes any recording, or raises `BadInput` with the reason.

    The content decides the format. `name` is the original's name when `path` is a stored copy: errors use it, and
    its suffix implies the coding of a file with no header. `coding`, a key of `headerless.CODINGS`, overrides that.
    A recording that is too long for memory is kept in `scratch`.
    """
    path = Path(path)
    suffix = PurePath(name or path.name).suffix[1:].lower()
    try:
        if coding is not None and coding not in headerless.CODINGS:
            raise Unusable(f"there is no coding “{coding}”. Choose from {', '.join(headerless.CODINGS)}.")
        decoded = _read_file(path, suffix, coding, scratch)
        if not len(decoded.channels[0]):
            raise Unusable("it holds no audio.")
        arrangement = arrange(decoded.channels)
    except Unusable as error:
        raise BadInput(name or path, str(error)) from error
    except OSError as error:
        raise BadInput(name or path, f"it cannot be read ({error.strerror}).") from error
    except MemoryError as error:
        raise BadInput(name or path, "there is not enough memory to decode it. Split it into parts.") from error
    notes = (*_name_notes(decoded, suffix, coding), *decoded.notes, *_damage_notes(decoded), *arrangement.notes)
    return Recording(arrangement.channels, decoded.source, arrangement.layout, decoded.damaged, notes)


def _read_file(path: Path, suffix: str, coding: str | None, scratch: Scratch) -> Decoded:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise Unusable("it is not an ordinary file.")
    if not status.st_size:
        raise Unusable("it is empty, and holds no audio.")
    with path.open("rb") as file:
        return _read(file, status.st_size, suffix, coding, scratch)


def _read(file: BinaryIO, size: int, suffix: str, coding: str | None, scratch: Scratch) -> Decoded:
    kind = kinds.kind_of(file.read(kinds.HEAD_BYTES))
    if kind == "silk":
        return read_silk(file, size, scratch)
    assumed = coding or (headerless.coding_for(suffix) if kind is None else None)
    if decoded := _by_content(ContainerFile(file, size, kind), kind, scratch, may_be_headerless=assumed is not None):
        return decoded
    if assumed is not None:
        return headerless.read_headerless(file, size, assumed, scratch)
    # FFmpeg needs a name for a few rare formats, and for an MP3 behind a very large tag.
    if decoded := _by_content(ContainerFile(file, size, kind, kind or suffix), kind, scratch, may_be_headerless=False):
        if kind is None and decoded.source.container not in UNTIMED:
            decoded.source = replace(decoded.source, assumed=True)
            decoded.notes.append(f"The file has no header. Its name implies {decoded.source.codec}, which is assumed.")
        return decoded
    raise kinds.unreadable(kind, suffix)


def _by_content(file: ContainerFile, kind: str | None, scratch: Scratch, *, may_be_headerless: bool) -> Decoded | None:
    """None if FFmpeg does not open the file, or if what it takes the file for is not to be believed."""
    try:
        with file.open() as container:
            name = container_name(container)
            if kind is not None:
                return read_container(file, container, scratch)
            # Bare samples can look like many things: a pause in A-law is a run of valid GSM frames.
            if may_be_headerless and name not in ("mp3", "aac", "ac3"):
                return None
            if name == "gsm":
                return headerless.read_headerless(file.original, file.size, name, scratch)
            decoded = read_container(file, container, scratch)
    except NotOpened:
        return None
    except Unusable as error:
        if kind is not None or (isinstance(error, OverLimit) and not may_be_headerless):
            raise
        return None
    is_guess = name in UNTIMED and name != file.suffix
    doubted = is_guess and decoded.damaged.duration_s > _DOUBTED_ABOVE * len(decoded.channels[0]) / RATE
    return None if doubted else decoded


def _name_notes(decoded: Decoded, suffix: str, coding: str | None) -> list[str]:
    source, notes = decoded.source, []
    if source.assumed:
        if coding is None and kinds.misleads(suffix, source.container):
            notes.append(f"The name is misleading: it ends in .{suffix}, but the content looks like {source.codec}.")
        return notes
    title = kinds.title_of(source.container)
    if kinds.misleads(suffix, source.container):
        notes.append(f"The name is misleading: it ends in .{suffix}, but the content is {title}.")
    if coding is not None:
        notes.append(f"The coding “{coding}” was not used, because the file says that it is {title}.")
    return notes


def _damage_notes(decoded: Decoded) -> list[str]:
    if not decoded.damaged:
        return []
    places = "1 place" if len(decoded.damaged) == 1 else f"{len(decoded.damaged)} places"
    return [f"{decoded.damaged.duration_s:.2f} s are damaged or missing, in {places}. They keep their place in time."]

"""Fetches LibriSpeech's dev and test sets as labelled speech, one file for each chapter."""

import io
import tarfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np
import soundfile

from engine.domain.progress import Progress, silent
from engine.domain.recording import RATE
from engine.runtime.download import download
from engine.runtime.files import write_atomically
from engine.tables.reading import read_table
from engine.tables.writing import Cell, write_table

_LONGEST_S = 75
_COLUMNS = ("path", "speaker", "session", "sex", "corpus", "book", "seconds", "split")
_SEX_FIELD = 1  # SPEAKERS.TXT: ID | SEX | SUBSET | MINUTES | NAME
_BOOK_FIELD = 5  # CHAPTERS.TXT: ID | READER | MINUTES | SUBSET | PROJ. | BOOK ID | CH. TITLE | PROJECT TITLE


@dataclass(frozen=True, slots=True)
class Subset:
    name: str
    split: str
    md5: str


OPENSLR = "https://www.openslr.org/resources/12"
SUBSETS = (
    Subset("dev-clean", "train", "42e2234ba48799c1f50f24a7926300a1"),
    Subset("dev-other", "train", "c8d0bcc9cca99d4f8b62fcc847357931"),
    Subset("test-clean", "eval", "32fa31d27d2e1cad72775fee3f4849a9"),
    Subset("test-other", "eval", "fb5a50374b501bb3bac4815ee91d3135"),
)


def fetch_librispeech(
    folder: Path, progress: Progress = silent, mirror: str = OPENSLR, subsets: Sequence[Subset] = SUBSETS
) -> Path:
    """Returns the manifest. Each archive is deleted once it is prepared, and a second call fetches only the rest."""
    rows: list[list[Cell]] = []
    for subset in subsets:
        listing = folder / f"{subset.name}.tsv"
        archive = folder / f"{subset.name}.tar.gz"
        if not _is_prepared(listing):
            stage = f"Downloading LibriSpeech {subset.name}"
            download(f"{mirror}/{archive.name}", archive, f"md5:{subset.md5}", progress, stage)
            write_table(listing, _COLUMNS, _prepare(archive, subset, progress))
        archive.unlink(missing_ok=True)
        rows += [[row[column] for column in _COLUMNS] for row in read_table(listing, _COLUMNS)]
    manifest = folder / "manifest.tsv"
    write_table(manifest, _COLUMNS, rows)
    return manifest


def _is_prepared(listing: Path) -> bool:
    return listing.exists() and all(row.path("path").exists() for row in read_table(listing, _COLUMNS))


def _prepare(archive: Path, subset: Subset, progress: Progress) -> list[list[Cell]]:
    files = _files_in(archive)
    sexes = _field_by_id(files["SPEAKERS.TXT"], _SEX_FIELD)
    books = _field_by_id(files["CHAPTERS.TXT"], _BOOK_FIELD)
    chapters: dict[tuple[int, int], list[bytes]] = defaultdict(list)
    for name in sorted(name for name in files if name.endswith(".flac")):
        reader, chapter = map(int, name.split("-")[:2])  # READER-CHAPTER-UTTERANCE.flac
        chapters[reader, chapter].append(files[name])
    rows: list[list[Cell]] = []
    for (reader, chapter), utterances in chapters.items():
        path = f"{subset.name}/ls{reader}-{chapter}.flac"
        seconds = _write_opening(utterances, archive.parent / path)
        rows.append([path, f"ls{reader}", chapter, sexes[reader], "librispeech", books[chapter], seconds, subset.split])
        progress(f"Preparing LibriSpeech {subset.name}", len(rows), len(chapters))
    return rows


def _files_in(archive: Path) -> dict[str, bytes]:
    """By base name, in memory: nothing is unpacked to a path that the archive chooses."""
    with tarfile.open(archive) as tar:
        return {PurePosixPath(entry.name).name: file.read() for entry in tar if (file := tar.extractfile(entry))}


def _field_by_id(table: bytes, field: int) -> dict[int, str]:
    rows = (line.split(b"|") for line in table.splitlines())
    return {int(row[0]): row[field].strip().decode() for row in rows if row[0].strip().isdigit()}


def _write_opening(utterances: Sequence[bytes], path: Path) -> float:
    """Joins a chapter's utterances up to the longest that a session may be, and returns the seconds written."""
    pieces, room = [], _LONGEST_S * RATE
    for utterance in utterances:
        pieces.append(soundfile.read(io.BytesIO(utterance), frames=room, dtype="int16")[0])
        room -= len(pieces[-1])
        if not room:
            break
    samples, flac = np.concatenate(pieces), io.BytesIO()
    soundfile.write(flac, samples, RATE, format="FLAC")
    write_atomically(path, flac.getvalue())
    return round(len(samples) / RATE, 1)

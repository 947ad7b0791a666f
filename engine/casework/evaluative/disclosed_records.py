"""The derived records that a disclosure bundle carries, each as a file of its own."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from engine.casework.derived_kinds import every_kind
from engine.domain.workspace import Exhibit
from engine.store import derived
from engine.store.derived import Basis, Kind, Record
from engine.store.files import Staged
from engine.store.library import Database


@dataclass(frozen=True, slots=True)
class DerivedFile:
    """Says whose record a file is. The exhibit and the voice are positions, since opening a bundle renews all ids."""

    name: str
    kind: str
    model: str
    exhibit: int
    voice: int | None


def derived_files(db: Database, exhibits: Sequence[Exhibit]) -> dict[DerivedFile, bytes]:
    """Returns the disclosed kinds' records whose basis is one of these exhibits as the report had it."""
    files: dict[DerivedFile, bytes] = {}
    for kind in (kind for kind in every_kind().values() if kind.disclosed):
        for place, exhibit in enumerate(exhibits):
            voices = {Basis.of(exhibit, voice): position for position, voice in enumerate(exhibit.voices)}
            for record in derived.of_exhibit(db, kind, exhibit.id):
                if record.value is not None and record.basis in (kind.basis(exhibit), *voices):
                    name = f"derived/{len(files) + 1}-{kind.name}.{'json' if kind.json_type else 'bin'}"
                    file = DerivedFile(name, kind.name, record.model, place, voices.get(record.basis))
                    files[file] = kind.encode(record.value)
    return files


def read_derived(
    files: Sequence[DerivedFile], entries: Mapping[str, Staged], exhibits: Sequence[Exhibit]
) -> Iterator[tuple[Kind[Any], Record[Any]]]:
    """Yields the files as records of these exhibits. A bad one raises what `case_rows.checking` catches."""
    for file in files:
        kind, exhibit = every_kind()[file.kind], exhibits[file.exhibit]
        if not kind.disclosed:
            raise ValueError(file.kind)
        basis = kind.basis(exhibit, None if file.voice is None else exhibit.voices[file.voice])
        yield kind, Record(basis, file.model, kind.decode(entries[file.name].path.read_bytes()))

"""Finds a list's header, and which of its columns is which."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path

from engine.domain.errors import BadInput
from engine.tables.grids import Grid, grids_of
from engine.tables.workbooks import Cells, Sheet

WITHIN_ROWS = 50
_REMARK = re.compile(r"[(\[][^()\[\]]*[)\]]")
_PUNCTUATION = re.compile(r"[-\s_.:*/\u200b-\u200f\ufeff]")
_FILE = "file, path, file name, file path, audio, audio file, recording file, sound file, wav, wav file"
_OCCASION = "occasion, session, sitting, session id, occasion id"

SYNONYMS: dict[str, tuple[str, ...]] = {
    "name": ("full name, suspect name, person name, subject name", "suspect, person, subject, speaker, speaker name"),
    "speaker": ("speaker id, speaker name, speaker label, spk, spk id", "name, participant, subject, person"),
    "file": (_FILE, "recording, recording name"),
    "path": (_FILE, "recording, recording name"),
    "sex": ("gender, m/f, f/m, speaker sex, speaker gender",),
    "voice": ("voice label, which voice",),
    "reference": (
        "ref, ref no, ref number, reference no, reference number, suspect ref, suspect reference, suspect id",
        "person id, subject id, urn, pnc id",
    ),
    "language": ("lang, language spoken, spoken language",),
    "retain until": (
        "retention date, retention, retention until, retention end, retained until, keep until, delete after, "
        "delete by, delete on, deletion date, disposal date",
        "expiry, expiry date, expires",
    ),
    "coding": ("audio coding",),
    "occasion": (_OCCASION,),
    "session": (_OCCASION,),
    "split": ("subset, partition", "set"),
    "corpus": ("dataset",),
    "date": ("call date, start date, date of call",),
    "time": (
        "start time, call time, call start, call start time, time of call, start date time",
        "start, started, timestamp, date time, date and time, date & time",
    ),
    "from": (
        "from number, caller number, caller no, calling number, calling no, a number, originating number, caller id",
        "caller, calling, calling party, a party, cli, ani",
    ),
    "to": (
        "to number, called number, called no, callee number, b number, dialled number, dialed number, "
        "number called, number dialled, number dialed, destination number, terminating number, recipient number",
        "called, callee, called party, b party, dialled, dialed, recipient, destination",
    ),
    "known": ("known file, known path, known recording, enrol, enroll, enrolment, enrollment",),
    "questioned": ("questioned file, questioned path, questioned recording", "test, unknown"),
}
"""Other names for a column, from the plainest to the loosest. A plainer name wins, and two of one rank are refused.

A bare "id" is left out: it usually numbers the rows, and as a reference it would split one person into several.
"""


@dataclass(frozen=True, slots=True)
class Header:
    grid: Grid
    line: int
    cells: Cells
    places: dict[str, list[int]]
    """For each column that is there, the cells that name it best."""


def find_header(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str],
    headings: Mapping[str, str] | None = None,
    data: bytes | None = None,
) -> Header:
    """Returns the first row that names every required column. Each column that it names has exactly one place.

    With `headings`, the columns are those and no others, and all are required.
    """
    columns = (*required, *optional)
    required = list(dict.fromkeys([*required, *(headings or ())]))
    candidates = [
        Header(grid, line, cells, _places_headed(cells, headings) if headings else places_of(cells, columns))
        for grid in grids_of(path, data)
        for line, cells in islice(grid.lines(), WITHIN_ROWS)
    ]
    headers = [header for header in candidates if header.places.keys() >= set(required)]
    if not headers:
        wanted = f"A header must name the columns {quoted(required)}, separated by commas, semicolons or tabs."
        nearest = max(candidates, key=lambda header: len(header.places), default=None)
        if nearest is None or not nearest.places:
            raise BadInput(path, f"no header was found in the first {WITHIN_ROWS} rows. {wanted}")
        missing = [column for column in required if column not in nearest.places]
        raise BadInput(path, f"the header on line {nearest.line} lacks {quoted(missing)}. {wanted}")
    headers = [header for header in headers if len(header.places) > 1] or headers  # "File:" may start a title
    titles = sorted({header.grid.title for header in headers if isinstance(header.grid, Sheet)})
    if len(titles) > 1:
        raise BadInput(path, f"the sheets {quoted(titles)} each hold a list. Save the one you mean on its own.")
    header = min(headers, key=lambda header: (header.line, -len(header.places)))
    for column, places in header.places.items():
        if len(places) > 1:
            names = quoted([header.cells[place].strip() for place in places])
            raise BadInput(path, f"line {header.line} names the column “{column}” more than once ({names}). Keep one.")
    return header


def _places_headed(cells: Cells, headings: Mapping[str, str]) -> dict[str, list[int]]:
    found = {
        column: [place for place, cell in cells.items() if cell.strip().casefold() == heading.strip().casefold()]
        for column, heading in headings.items()
    }
    return {column: places for column, places in found.items() if places}


def places_of(cells: Cells, columns: Sequence[str]) -> dict[str, list[int]]:
    """Returns, for each column that the cells name, the places of those that name it best."""
    found = {}
    for column in columns:
        ranks = {place: rank for place, cell in cells.items() if (rank := rank_of(cell, column)) is not None}
        if ranks:
            best = min(ranks.values())
            found[column] = [place for place, rank in ranks.items() if rank == best]
    return found


@lru_cache(maxsize=4096)
def rank_of(cell: str, column: str) -> int | None:
    """Returns how loosely the cell names the column, from 0, or None if it does not."""
    if _squeezed(cell) == _squeezed(column):
        return 0
    return _synonyms(column).get(_squeezed(_REMARK.sub("", cell)))


def quoted(names: Sequence[str]) -> str:
    return ", ".join(f"“{name}”" for name in names)


def _squeezed(name: str) -> str:
    return _PUNCTUATION.sub("", unicodedata.normalize("NFKC", name)).casefold()


@lru_cache(maxsize=256)
def _synonyms(column: str) -> dict[str, int]:
    """A column with no synonyms takes no remark in brackets either, since "LR (log10)" is not "LR"."""
    ranked = (column, *SYNONYMS[column]) if column in SYNONYMS else ()
    return {_squeezed(name): rank for rank, names in enumerate(ranked, 1) for name in names.split(",")}

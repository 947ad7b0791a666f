"""Reads a list by its column names. What could be read in two ways is refused."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path

from engine.domain.errors import BadInput
from engine.domain.voices import Sex
from engine.tables.grids import Grid, Sheet, grids_of

_HEADER_WITHIN_ROWS = 50


@dataclass(slots=True)
class Row:
    source: Path
    line: int
    """The line of the text file, or the row of the worksheet, counted from 1."""
    _places: dict[str, int | None]
    _cells: list[str]

    def __getitem__(self, column: str) -> str:
        """The cell's text, stripped. It is empty for an optional column that the list lacks."""
        place = self._places[column]
        return "" if place is None else self._cells[place].strip()

    def filled(self, column: str) -> str:
        """The text of a cell that must not be empty."""
        if not (text := self[column]):
            raise self.fault(f"the column “{column}” is empty.")
        return text

    def path(self, column: str) -> Path:
        """The file that the cell names, from the list's folder."""
        return _beside(self.source, self.filled(column))

    def sex(self, column: str) -> Sex:
        try:
            return Sex.parse(self[column])
        except ValueError as error:
            raise self.fault(f"{error}.") from error

    def fault(self, cause: str) -> BadInput:
        """An error that names the list and this line."""
        return BadInput(self.source, f"line {self.line}: {cause}")


@dataclass(frozen=True, slots=True)
class _Header:
    grid: Grid
    line: int
    names: list[str]


def read_table(path: Path | str, required: Sequence[str], optional: Sequence[str] = ()) -> list[Row]:
    """The rows under the header that names every `required` column. Other columns and empty rows are ignored."""
    path = Path(path)
    columns = [*required, *optional]
    header = _find_header(path, required, columns)
    places = {column: _place(path, header, column) for column in columns}
    width = len(header.names)
    named_width = max(place for place, name in enumerate(header.names, 1) if name)
    needed = {_name(column) for column in required}
    first = header.names.index(_name(required[0]))
    rows = []
    for line, cells in header.grid.lines(header.line, strict=True):
        if line == header.line or not "".join(cells).strip():
            continue
        if isinstance(header.grid, Sheet):
            cells = (cells + [""] * width)[:width]
        elif not named_width <= len(cells) <= width or "".join(cells[named_width:]).strip():
            raise BadInput(
                path,
                f"the header on line {header.line} names {named_width} columns, but line {line} has {len(cells)}. "
                "Give every row the same columns, and put quotation marks around a cell that holds the separator.",
            )
        if _name(cells[first]) in header.names and needed <= set(map(_name, cells)):
            raise BadInput(path, f"line {line} is a second header. Keep only the one on line {header.line}.")
        rows.append(Row(path, line, places, cells))
    return rows


def spelt_alike(rows: list[Row], *columns: str) -> list[Row]:
    """Gives labels that differ only in letter case, spacing or Unicode form the spelling of the first."""
    for column in columns:
        spellings: dict[str, str] = {}
        for row in rows:
            if (place := row._places[column]) is not None:
                label = " ".join(row[column].split())
                row._cells[place] = spellings.setdefault(unicodedata.normalize("NFKC", label).casefold(), label)
    return rows


def _name(cell: str) -> str:
    return " ".join(cell.replace("_", " ").split()).casefold()


def _find_header(path: Path, required: Sequence[str], columns: Sequence[str]) -> _Header:
    needed, known = set(map(_name, required)), set(map(_name, columns))
    candidates = [
        _Header(grid, line, [_name(cell) for cell in cells])
        for grid in grids_of(path)
        for line, cells in islice(grid.lines(), _HEADER_WITHIN_ROWS)
    ]
    headers = [header for header in candidates if needed.issubset(header.names)]
    if not headers:
        wanted = f"A header must name the columns {_quoted(required)}, separated by commas, semicolons or tabs."
        nearest = max(candidates, key=lambda header: len(known.intersection(header.names)), default=None)
        if nearest is None or known.isdisjoint(nearest.names):
            raise BadInput(path, f"no header was found in the first {_HEADER_WITHIN_ROWS} rows. {wanted}")
        missing = [column for column in required if _name(column) not in nearest.names]
        raise BadInput(path, f"the header on line {nearest.line} lacks {_quoted(missing)}. {wanted}")
    titles = sorted({header.grid.title for header in headers if isinstance(header.grid, Sheet)})
    if len(titles) > 1:
        raise BadInput(path, f"the sheets {_quoted(titles)} each hold a list. Save the one you mean on its own.")
    return min(headers, key=lambda header: header.line)


def _place(path: Path, header: _Header, column: str) -> int | None:
    places = [place for place, name in enumerate(header.names) if name == _name(column)]
    if len(places) > 1:
        raise BadInput(path, f"line {header.line} names the column “{column}” more than once. Keep one.")
    return places[0] if places else None


def _quoted(names: Sequence[str]) -> str:
    return ", ".join(f"“{name}”" for name in names)


@lru_cache(maxsize=4096)  # a list of trials names each file hundreds of times
def _beside(source: Path, text: str) -> Path:
    return source.parent / text.replace("\\", "/")

"""A look at a list whose columns have unknown names, so that the user can say which is which."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from engine.domain.errors import BadInput
from engine.tables.grids import grids_of
from engine.tables.headers import WITHIN_ROWS, places_of

_SHOWN_ROWS = 8


@dataclass(frozen=True, slots=True)
class Preview:
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    recognised: dict[str, str]
    """For each wanted column that exactly one heading is known to name, that heading."""


def preview_of(path: Path, columns: Sequence[str], data: bytes | None = None) -> Preview:
    """The header is taken to be the first of the fullest rows, since a title above it has fewer cells."""
    lines = [
        (grid, line, {place: text for place, cell in cells.items() if (text := cell.strip())})
        for grid in grids_of(path, data)
        for line, cells in islice(grid.lines(), WITHIN_ROWS)
    ]
    if not any(len(cells) > 1 for _, _, cells in lines):
        raise BadInput(path, f"no row of its first {WITHIN_ROWS} has two or more columns.")
    grid, line, header = max(lines, key=lambda found: (len(found[2]), -found[1]))
    below = [cells for other, at, cells in lines if other is grid and at > line and cells][:_SHOWN_ROWS]
    return Preview(
        tuple(header.values()),
        tuple(tuple(cells.get(place, "") for place in header) for cells in below),
        {column: header[places[0]] for column, places in places_of(header, columns).items() if len(places) == 1},
    )

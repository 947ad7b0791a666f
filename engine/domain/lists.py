"""What a user decides about a list."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from engine.domain.errors import BadInput

_ROWS_NAMED = 20


class HiddenRows(StrEnum):
    """What to do with the rows of a workbook that are hidden, by hand or by a filter."""

    INCLUDE = "include"
    SKIP = "skip"


class ListHasHiddenRows(BadInput):
    """Whoever hid a row may have meant to leave it out, or only to tidy the view. Nothing has been done yet."""

    def __init__(self, path: Path, rows: Sequence[str]) -> None:
        more = f"; and {len(rows) - _ROWS_NAMED:,} more" if len(rows) > _ROWS_NAMED else ""
        super().__init__(
            path, f"it has hidden rows ({'; '.join(rows[:_ROWS_NAMED])}{more}). Unhide them, or delete them."
        )
        self.rows = tuple(rows)


@dataclass(frozen=True, slots=True)
class RecordsLayout:
    """What the user says of a list of call records."""

    headings: Mapping[str, str] = field(default_factory=dict)
    """Maps "file", "date", "time", "from" and "to" to the list's own headings. If empty, usual names are looked for."""
    date_order: str = ""
    """It is "day first" or "month first", for dates that do not prove their own order."""
    zone: str = ""
    """The IANA name of the zone of times that give none, such as Europe/London."""

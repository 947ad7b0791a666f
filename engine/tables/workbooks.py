"""The cells of an XLSX workbook, as the person who saved it saw them."""

import io
import re
import warnings
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time
from typing import Any

Cells = dict[int, str]
"""A row's text by the place of its column, counted from 0."""
Lines = Iterator[tuple[int, Cells]]
"""Each row's line number, as the user sees it, and its cells."""

_FORMAT_PART = re.compile(r'"([^"]*)"|\\(.)|([-+()/ ])|([0#])')


@dataclass(frozen=True, slots=True)
class Sheet:
    """One worksheet. It holds only the cells that have a value, so formatting costs no memory."""

    title: str
    rows: dict[int, Cells]
    hidden: frozenset[int]
    """The rows that are hidden, by hand or by a filter."""
    bare_numbers: frozenset[int]
    """The columns that hold a whole number with no format, from which a spreadsheet drops any leading 0 or +."""

    def lines(self, start: int = 1, strict: bool = False) -> Lines:
        return ((line, cells) for line, cells in self.rows.items() if line >= start)


def sheets_of(data: bytes) -> list[Sheet]:
    """Returns the visible worksheets."""
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about styles and drop-down lists
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        return [_sheet(book, sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"]


def _sheet(book: Any, sheet: Any) -> Sheet:
    """openpyxl's public readers either pad every row to its last formatted cell or do not tell which are hidden."""
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.worksheet._reader import WorkSheetParser

    rows: dict[int, Cells] = {}
    bare_numbers = set()
    with sheet._get_source() as source:
        parser = WorkSheetParser(
            source, sheet._shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats
        )
        for line, cells in parser.parse():
            for cell in (ReadOnlyCell(sheet, **found) for found in cells if found["value"] is not None):
                text = rows.setdefault(line, {})[cell.column - 1] = _shown(cell.value, cell.number_format)
                if cell.data_type == "n" and text.isdigit() and cell.number_format in ("General", "0"):
                    bare_numbers.add(cell.column - 1)
    lines = sorted(rows)
    for merged in parser.merged_cells.mergeCell if parser.merged_cells else ():
        if text := rows.get(merged.min_row, {}).get(merged.min_col - 1, ""):
            for line in lines[bisect_right(lines, merged.min_row) : bisect_right(lines, merged.max_row)]:
                rows[line][merged.min_col - 1] = text
    hidden = (int(line) for line, row in parser.row_dimensions.items() if _is_hidden(row))
    return Sheet(sheet.title, {line: rows[line] for line in lines}, frozenset(hidden), frozenset(bare_numbers))


def _is_hidden(row: dict[str, str]) -> bool:
    return row.get("hidden") in ("1", "true") or float(row.get("ht", 1)) == 0


def _shown(value: object, number_format: str) -> str:
    if isinstance(value, datetime) and value.time() == time() and "h" not in number_format.lower():
        return value.date().isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 10**15 and value % 1 == 0:
        return _in_format(str(int(value)), number_format.partition(";")[0])
    return str(value)


def _in_format(digits: str, number_format: str) -> str:
    """Applies a format such as 00000 000000, which keeps the zeros of a telephone number or a reference."""
    parts = _FORMAT_PART.findall(number_format)
    places = [place for place, part in enumerate(parts) if part[3]]
    if not places or _FORMAT_PART.sub("", number_format):
        return digits
    shown = ["".join(part) for part in parts]
    for place in reversed(places):
        taken = len(digits) if place == places[0] else 1
        shown[place] = digits[len(digits) - taken :] or shown[place].replace("#", "")
        digits = digits[: len(digits) - taken]
    return "".join(shown)

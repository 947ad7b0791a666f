"""Writes a table that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from engine.runtime.files import write_atomically

Cell = str | int | float | None

_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")
# A spreadsheet set to another separator starts a cell after that one too.
_FORMULA_START = re.compile(r'(^|[,;\t\r\n])(?=[ "]*[-=+@－＝＋＠])')


def write_table(
    path: Path | str, header: Sequence[str], rows: Iterable[Sequence[Cell]], verbatim: Collection[str] = ()
) -> None:
    """Writes CSV if the name ends in .csv, and TSV otherwise. None is an empty cell.

    Text that a spreadsheet would run as a formula gets an apostrophe, except in the `verbatim` columns.
    """
    path = Path(path)
    is_csv = path.suffix.lower() == ".csv"
    text = io.StringIO()
    writer = csv.writer(text, delimiter="," if is_csv else "\t", lineterminator="\r\n" if is_csv else "\n")
    writer.writerow(map(_inert, header))
    kept = [column in verbatim for column in header]
    writer.writerows([cell if keep else _inert(cell) for cell, keep in zip(row, kept, strict=True)] for row in rows)
    write_atomically(path, text.getvalue().encode("utf-8-sig" if is_csv else "utf-8"))  # Excel needs the mark


def _inert(cell: Cell) -> Cell:
    if not cell or not isinstance(cell, str) or _NUMBER.fullmatch(cell):
        return cell
    return _FORMULA_START.sub(r"\1'", re.sub("\r\n?", "\n", cell))  # csv leaves a lone \r unquoted in a TSV

"""A file's cells as text, before anything is known of its columns."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from engine.domain.errors import BadInput

LIMIT_MB = 100
_SAVE_AS = "Save it as XLSX or as CSV UTF-8"

Lines = Iterator[tuple[int, list[str]]]
"""Each row's line number, as the user sees it, and its cells."""


@dataclass(frozen=True, slots=True)
class Delimited:
    """One way to split a text file."""

    path: Path
    text: str
    delimiter: str

    def lines(self, start: int = 1, strict: bool = False) -> Lines:
        """Only a `strict` reading complains of quotation marks, which a title may use as it likes."""
        text = islice(io.StringIO(self.text, newline=""), start - 1, None)
        reader = csv.reader(text, delimiter=self.delimiter, skipinitialspace=True, strict=strict)
        line = start
        try:
            for cells in reader:
                yield line, cells
                line = start + reader.line_num
        except csv.Error as error:
            if strict:
                cause = f"line {line} has a stray or unclosed quotation mark, or a cell that is too long ({error})."
                raise BadInput(self.path, cause) from error


@dataclass(frozen=True, slots=True)
class Sheet:
    """One worksheet. Its rows stop at their last cell."""

    title: str
    rows: list[list[str]]

    def lines(self, start: int = 1, strict: bool = False) -> Lines:
        return enumerate(self.rows[start - 1 :], start)


Grid = Delimited | Sheet


def grids_of(path: Path) -> list[Grid]:
    """Every grid that may hold the list: a workbook's visible sheets, or a text file split by each delimiter."""
    try:
        with path.open("rb") as file:
            data = file.read(LIMIT_MB * 10**6 + 1)
    except OSError as error:
        raise BadInput(path, f"the list cannot be read ({error.strerror}).") from error
    _check_size(path, len(data))
    if path.suffix.lower() == ".xlsx":
        return _sheets(path, data)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        raise BadInput(path, f"line {line} is not UTF-8 text. {_SAVE_AS}.") from error
    return [Delimited(path, text, delimiter) for delimiter in ",;\t"]


def _check_size(path: Path, size: int) -> None:
    if size > LIMIT_MB * 10**6:
        raise BadInput(path, f"the list holds more than {LIMIT_MB} MB. Split it into several.")


def _sheets(path: Path, data: bytes) -> list[Grid]:
    from openpyxl import load_workbook

    try:
        _check_size(path, sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist()))
        sheets: list[Grid] = []
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # about styles and drop-down lists
            for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # some programs state a smaller range than they fill
                    rows = [["" if cell is None else str(cell) for cell in row] for row in sheet.values]
                    sheets.append(Sheet(sheet.title, rows))
    except BadInput:
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged workbook
        cause = f"this is not an XLSX workbook, or it is damaged or has a password. {_SAVE_AS}, with no password."
        raise BadInput(path, cause) from error
    return sheets

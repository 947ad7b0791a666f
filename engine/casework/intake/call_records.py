"""A telephone company's list of calls, matched to the files that it describes."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

from engine.casework.batches import Batch
from engine.casework.intake.sources import Source
from engine.domain.errors import BadInput
from engine.domain.lists import HiddenRows
from engine.domain.workspace import CallRecord, Failure
from engine.tables.dates import readings, without_clock
from engine.tables.reading import Row, Table, read_table

_COLUMNS = ("date", "time", "from", "to")
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_SERIAL = re.compile(r"[34]\d{4}([.,]\d+)?|0[.,]\d{3,}")
"""A date from 1982 to 2036, or a time of day, as a spreadsheet counts it."""
_KEPT_AS_TEXT = re.compile(r"""="(.*)"|'(.*)""")
"""The two ways in which an export stops a spreadsheet from taking a telephone number for a quantity."""


def read_call_records(path: Path, hidden_rows: HiddenRows | None = None) -> Table:
    rows = read_table(path, ["file"], _COLUMNS, hidden_rows)
    if rows and not any(row[column] for row in rows for column in _COLUMNS):
        raise rows[0].fault("no row gives a call's details. Name the columns “time”, “from” and “to”.")
    for column in ("from", "to"):
        if column in rows.bare_numbers:
            rows.note(
                f"the workbook holds the column “{column}” as numbers, which keep no leading 0 or +. "
                "If any is missing, format the column as text, type it again, and import the list again."
            )
    return rows


def match_call_records(rows: Table, sources: Sequence[Source]) -> Batch[tuple[Source, CallRecord]]:
    """A row names a file by any ending of its path, as long as only one file ends so."""
    by_name, by_ending = defaultdict(list), defaultdict(list)
    for source in sources:
        by_name[_parts(source.name)].append(source)
        parts = _parts(source.shown)
        for start in range(len(parts)):
            by_ending[parts[start:]].append(source)
    claims: dict[Source, dict[CallRecord, Row]] = defaultdict(dict)
    faults = []
    for row in rows:
        try:
            name = row.filled("file")
            if not (found := by_name.get(_parts(name)) or by_ending.get(_parts(name))):
                raise row.fault(f"“{name}” is not among the files to import.")
            if len(found) > 1:
                raise row.fault(f"“{name}” could be any of {len(found)} files. Add its folder.")
            record = call_record(row)
            claims[found[0]].setdefault(record, row)
        except BadInput as fault:
            faults.append(fault)
    records = []
    for source, claimed in claims.items():
        (record, first), *others = claimed.items()
        if others:
            faults.append(others[-1][1].fault(f"line {first.line} gives other details for “{source.name}”."))
        else:
            records.append((source, record))
    return Batch(tuple(records), tuple(Failure(str(rows.path), str(fault)) for fault in faults), rows.notices)


def call_record(row: Row) -> CallRecord:
    return CallRecord(_moment(row), _number(row, "from"), _number(row, "to"))


def updated(stored: CallRecord, listed: CallRecord | None) -> CallRecord:
    """A later list corrects the details that it gives, and leaves the rest."""
    if listed is None:
        return stored
    return CallRecord(*(new or old for new, old in zip(astuple(listed), astuple(stored), strict=True)))


def _moment(row: Row) -> str:
    """Either column may hold the whole timestamp, and the day is given once."""
    day, time = row["date"], row["time"]
    if serial := next(filter(_SERIAL.fullmatch, (day, time)), None):
        raise row.fault(f"“{serial}” is a spreadsheet's serial number. Format its column as a date or a time.")
    if not time:
        return day.removesuffix(" 00:00:00")
    stated, again = (set(readings(text).values()) for text in (day, time))
    if stated and again and stated.isdisjoint(again):
        raise row.fault(f"the date “{day}” and the time “{time}” are on different days.")
    day = without_clock(day)
    return time if again or (len(day) > 4 and time.startswith(day)) else f"{day} {time}".strip()


def _number(row: Row, column: str) -> str:
    if _ROUNDED.fullmatch(text := row[column]):
        raise row.fault(f"a spreadsheet has rounded the number to “{text}”. Export it again with the column as text.")
    return (match[1] or match[2] or "") if (match := _KEPT_AS_TEXT.fullmatch(text)) else text


def _parts(name: str) -> tuple[str, ...]:
    parts = unicodedata.normalize("NFC", name).casefold().replace("\\", "/").split("/")
    return tuple(part for part in parts if part not in ("", "."))

"""A telephone company's list of calls, matched to the files that it describes."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from engine.casework.intake.sources import Source
from engine.domain.workspace import CallRecord, Failure
from engine.tables.reading import Row, read_table

_FROM = ("from", "caller", "calling number")
_TO = ("to", "called", "called number")
_COLUMNS = ("date", "time", *_FROM, *_TO)


def match_call_records(path: Path, sources: Sequence[Source]) -> tuple[dict[Source, CallRecord], list[Failure]]:
    """A row names a file by any ending of its path, as long as only one file ends so."""
    rows = read_table(path, ["file"], _COLUMNS)
    if rows and not any(row[column] for row in rows for column in _COLUMNS):
        raise rows[0].fault("no row gives a call's details. Name the columns “time”, “from” and “to”.")
    by_name, by_ending = defaultdict(list), defaultdict(list)
    for source in sources:
        by_name[_parts(source.name)].append(source)
        parts = _parts(source.shown)
        for start in range(len(parts)):
            by_ending[parts[start:]].append(source)
    claims: dict[Source, list[Row]] = defaultdict(list)
    faults = []
    for row in rows:
        found = by_name.get(_parts(row["file"])) or by_ending.get(_parts(row["file"]), [])
        if len(found) == 1:
            claims[found[0]].append(row)
        elif found:
            faults.append(row.fault(f"“{row['file']}” could be any of {len(found)} files. Add its folder."))
        else:
            faults.append(row.fault(f"“{row['file']}” is not among the files to import."))
    records = {}
    for source, claimed in claims.items():
        first, *others = dict.fromkeys(map(_record, claimed))
        if others:
            faults.append(claimed[-1].fault(f"line {claimed[0].line} gives other details for “{source.name}”."))
        else:
            records[source] = first
    return records, [Failure(str(path), str(fault)) for fault in faults]


def _record(row: Row) -> CallRecord:
    numbers = (next(filter(None, (row[name] for name in names)), "") for names in (_FROM, _TO))
    day = row["date"].removesuffix(" 00:00:00")  # as a workbook gives it
    return CallRecord(f"{day} {row['time']}".strip(), *numbers)


def _parts(name: str) -> tuple[str, ...]:
    parts = unicodedata.normalize("NFC", name).casefold().replace("\\", "/").split("/")
    return tuple(part for part in parts if part not in ("", "."))

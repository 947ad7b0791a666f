"""Reads labelled trials, from this system or any other, as log10 LRs."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.domain.arrays import Bools, Floats, Ints
from engine.domain.errors import BadInput
from engine.scoring.metrics import LN10
from engine.tables.reading import Row, read_table

SCALES = {"log10": "base-10 log LRs", "ln": "natural-log LRs", "lr": "plain LRs"}

_USUAL_COLUMNS = {"log10_lr": "log10", "llr": "ln", "score": "ln", "lr": "lr"}
_LABELS = dict.fromkeys(("1", "1.0", "true", "yes", "same", "target"), True) | dict.fromkeys(
    ("0", "0.0", "false", "no", "different", "nontarget", "non-target"), False
)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+")


@dataclass(frozen=True, slots=True, eq=False)
class LabelledScores:
    description: str
    """The file, the column and how it was read, as a sentence."""
    log10_lr: Floats
    same: Bools
    unscored: int = 0
    """Rows with no score, such as refused trials. They are left out."""
    speakers: Ints | None = None
    """Each trial's two speakers, as places in `speaker_names`."""
    speaker_names: tuple[str, ...] = ()
    questioned: Ints | None = None
    """A number for each trial's questioned voice."""
    notices: tuple[str, ...] = ()


def read_scores(path: Path, column: str | None = None, scale: str | None = None, label: str = "same") -> LabelledScores:
    """`scale` is a key of `SCALES`. It follows from the usual columns' names, and any other column needs it."""
    optional = ["speaker_a", "speaker_b", "questioned", *([] if column else _USUAL_COLUMNS)]
    every = read_table(path, [label, column] if column else [label], optional)
    column = column or _only_usual_column(path, every)
    if not (scale := scale or _USUAL_COLUMNS.get(column.casefold())):
        raise BadInput(path, f"say which scale the column “{column}” is on: {', '.join(SCALES)}.")
    rows = [row for row in every if row[column]]
    same = np.array([_label(row, label) for row in rows], dtype=bool)
    if same.all() or not same.any():
        raise BadInput(path, "it must hold both same-speaker and different-speaker trials with scores.")
    names, speakers = _numbered(rows, "speaker_a", "speaker_b")
    if speakers is not None and (wrong := np.flatnonzero((speakers[:, 0] == speakers[:, 1]) != same)).size:
        raise rows[wrong[0]].fault(f"the column “{label}” contradicts the two speakers' names.")
    questioned = _numbered(rows, "questioned")[1]
    return LabelledScores(
        f"The column “{column}” of {path.name}, taken as {SCALES[scale]}.",
        _log10_lrs(rows, column, scale),
        same,
        len(every) - len(rows),
        speakers,
        names,
        None if questioned is None else questioned[:, 0],
        every.notices,
    )


def _only_usual_column(path: Path, rows: Sequence[Row]) -> str:
    filled = [column for column in _USUAL_COLUMNS if any(row[column] for row in rows)]
    if len(filled) != 1:
        found = (
            f"{' and '.join(filled)} each hold scores" if filled else f"none of {', '.join(_USUAL_COLUMNS)} has scores"
        )
        raise BadInput(path, f"of its columns, {found}. Name the column to use.")
    return filled[0]


def _label(row: Row, column: str) -> bool:
    if (same := _LABELS.get(row[column].casefold())) is None:
        raise row.fault(f"“{row[column]}” in the column “{column}” must be 1 (same speaker) or 0 (different).")
    return same


def _numbered(rows: Sequence[Row], *columns: str) -> tuple[tuple[str, ...], Ints | None]:
    """Returns the names in optional columns, and each cell's place among them."""
    cells = [[row[column] for column in columns] for row in rows]
    if not all(map(any, zip(*cells, strict=True))):
        return (), None
    for row, texts in zip(rows, cells, strict=True):
        if not all(texts):
            raise row.fault(f"the column “{columns[texts.index('')]}” is empty. Fill it in every row, or in none.")
    places: dict[str, int] = {}
    numbers = np.array([[places.setdefault(text, len(places)) for text in texts] for texts in cells])
    return tuple(places), numbers


def _log10_lrs(rows: Sequence[Row], column: str, scale: str) -> Floats:
    texts = [row[column].replace("\N{MINUS SIGN}", "-") for row in rows]
    decimal_commas = not any("." in text for text in texts) and any(
        "," in text and not _THOUSANDS.fullmatch(text) for text in texts
    )
    values = np.empty(len(rows))
    for place, (row, text) in enumerate(zip(rows, texts, strict=True)):
        try:
            values[place] = float(text.replace(",", ".") if decimal_commas else text)
        except ValueError:
            values[place] = math.nan
        if math.isnan(values[place]):
            raise row.fault(f"“{text}” is not a plain number. Write it like -1234.5, or leave the cell empty.")
        if scale == "lr" and values[place] < 0:
            raise row.fault(f"“{text}” is below 0, so it is no plain likelihood ratio. Check the scale.")
    with np.errstate(divide="ignore"):
        return np.log10(values) if scale == "lr" else values / LN10 if scale == "ln" else values

"""Labelled speech, from which systems and populations are fitted."""

from dataclasses import dataclass
from pathlib import Path

from engine.domain.voices import Sex


@dataclass(frozen=True, slots=True)
class Session:
    """One speaker on one occasion."""

    path: Path
    speaker: str
    occasion: str
    sex: Sex
    book: str = ""
    """What was read, where that is known. Chapters of one book often share a microphone and a room."""


@dataclass(frozen=True, slots=True)
class Corpus:
    """`train` fits extractors and the PLDA; `eval`, with other speakers, fits and validates the calibration."""

    description: str
    train: tuple[Session, ...]
    eval: tuple[Session, ...]

"""Voiceprints, and the conditions of the speech behind them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from engine.domain.arrays import Floats, Ints
from engine.domain.errors import SystemMismatch
from engine.domain.voices import Sex

MIN_SPEECH_S = 2.0
WIDEBAND_HZ = 4500.0


class Quality(StrEnum):
    GOOD = "good"
    FAIR = "fair"
    POOR = "poor"


@dataclass(frozen=True, slots=True)
class Conditions:
    """Measured from the audio, never from its header."""

    net_speech_s: float
    snr_db: float
    bandwidth_hz: float
    clipped_share: float

    @property
    def is_wideband(self) -> bool:
        return self.bandwidth_hz > WIDEBAND_HZ

    @property
    def quality(self) -> Quality:
        """Returns a plain rating for people. Calibration uses the measurements themselves."""
        if self.net_speech_s < 5 or self.snr_db < 10 or self.bandwidth_hz < 2800 or self.clipped_share > 0.05:
            return Quality.POOR
        if self.net_speech_s < 15 or self.snr_db < 18 or self.clipped_share > 0.01:
            return Quality.FAIR
        return Quality.GOOD

    def as_row(self) -> tuple[float, float, float, float]:
        return self.net_speech_s, self.snr_db, self.bandwidth_hz, self.clipped_share


@dataclass(frozen=True, slots=True, eq=False)
class Voiceprint:
    embedding: Floats
    """float32"""
    conditions: Conditions
    system: str
    """The fingerprint of the system that made it."""

    def is_copy_of(self, other: Voiceprint) -> bool:
        return self.embedding.tobytes() == other.embedding.tobytes()


@dataclass(frozen=True, slots=True, eq=False)
class Gallery:
    """Many people's voiceprints as arrays: row i is a recording of person `owners[i]`."""

    embeddings: Floats
    conditions: Floats
    """One `Conditions.as_row()` per row."""
    owners: Ints
    """Ascending from 0, with no person left out."""
    sexes: Sequence[Sex] | NDArray[np.str_]
    """One per person."""
    system: str
    is_prepared: bool = False
    """True where a system has made each person one row, which only that system's index can read."""

    @classmethod
    def of(cls, people: Sequence[Sequence[Voiceprint]], sexes: Sequence[Sex] | None = None) -> Gallery:
        """Builds a gallery from one or more people, each with one or more voiceprints of one system."""
        voiceprints = [voiceprint for person in people for voiceprint in person]
        if len({voiceprint.system for voiceprint in voiceprints}) > 1:
            raise SystemMismatch
        return cls(
            embeddings=np.stack([voiceprint.embedding for voiceprint in voiceprints]),
            conditions=np.array([voiceprint.conditions.as_row() for voiceprint in voiceprints]),
            owners=np.repeat(np.arange(len(people)), [len(person) for person in people]),
            sexes=tuple(sexes or [Sex.UNKNOWN] * len(people)),
            system=voiceprints[0].system,
        )

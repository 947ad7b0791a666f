"""Several methods' validation scores on the same trials."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.domain.arrays import Bools, Floats, Ints

DURATIONS = {"2 to 4 s": (2, 4), "4 to 8 s": (4, 8), "8 to 16 s": (8, 16), "16 s or more": (16, np.inf)}
"""Ranges of the net speech of a trial's shorter side."""


@dataclass(frozen=True, slots=True, eq=False)
class LabelledTrials:
    """Same-speaker pairs come from different occasions, and different-speaker pairs are of one sex."""

    speakers: Ints
    """(trials, 2): the known side's number and the questioned side's."""
    conditions: Floats
    """(trials, 2, 4): each side's `Conditions.as_row()`."""
    female: Bools

    @property
    def same(self) -> Bools:
        same: Bools = self.speakers[:, 0] == self.speakers[:, 1]
        return same

    def lasting(self, duration: str) -> Bools:
        """Returns the trials in one of `DURATIONS`."""
        low, high = DURATIONS[duration]
        shorter_s = self.conditions[:, :, 0].min(axis=1)
        chosen: Bools = (shorter_s >= low) & (shorter_s < high)
        return chosen


@dataclass(frozen=True, slots=True, eq=False)
class MethodScores:
    """Arrays hold one value for each trial."""

    name: str
    """The system's, such as "gmm"."""
    title: str
    """A phrase such as "GMM-UBM with MAP adaptation"."""
    scores: Floats
    """Raw, on the method's own scale. They are not LRs."""
    log10_lr: Floats
    """Unbounded, each from a calibration that saw neither of the trial's speakers."""
    log10_bounds: tuple[float, float]
    times_real_time: float
    """Seconds of speech embedded in a second, on one core."""
    pairs_per_s: float
    """Pairs of voiceprints scored in a second, on one core."""


@dataclass(frozen=True, slots=True, eq=False)
class MethodComparison:
    trials: LabelledTrials
    methods: tuple[MethodScores, ...]
    """In the shipped comparison, the oldest comes first."""

    def __getitem__(self, name: str) -> MethodScores:
        return {method.name: method for method in self.methods}[name]

"""Simulated domain shift: what a language or a mishap that nothing was trained on does to embeddings.

A system is fitted on read English, and is calibrated for other callers by moving its validation speakers' vectors.
The form of the move, a shared offset with a stretch of the space, is what simulated mishaps do to real embeddings.
"""

from __future__ import annotations

from dataclasses import astuple, dataclass, replace

import numpy as np

from engine.domain.arrays import Floats
from engine.scoring.plda import unit
from engine.scoring.voices import Voices

# These are the prior over callers. Larger values make a pair's LR safer abroad and weaker at home.
_SHARED = 0.6
"""This share of pairs have a shift in common."""
_ONE_SIDED = 0.35
"""In this share, the questioned side has one of its own as well, as an angry caller has against an interview."""
_SEX_SPECIFIC, _STRETCH, _UNEVENNESS = 0.5, 0.6, 0.15


@dataclass(frozen=True, slots=True)
class ShiftPrior:
    """The strongest shifts that a system is calibrated for. Weaker ones are equally likely."""

    shared: float = 0.42
    one_sided: float = 0.42


NO_SHIFT = ShiftPrior(0, 0)


@dataclass(frozen=True, slots=True, eq=False)
class Shift:
    strength: float
    """The share of a vector's energy that becomes the offset."""
    offsets: Floats
    """A unit vector for each sex."""
    stretch: Floats
    noise: float
    """The share of a vector's energy that becomes noise."""

    @classmethod
    def drawn(cls, strength: float, variances: Floats, rng: np.random.Generator, noise: float = 0.0) -> Shift:
        """Half of the offset lies where speakers differ, and half anywhere."""
        size = 3, len(variances)
        common, *by_sex = unit(unit(rng.normal(size=size)) + unit(rng.normal(size=size) * np.sqrt(variances)))
        stretch = np.exp(_STRETCH * np.sqrt(strength) * rng.normal(size=len(variances)))
        return cls(strength, unit(common + _SEX_SPECIFIC * np.array(by_sex)), stretch, noise)

    def applied(self, voices: Voices, rng: np.random.Generator) -> Voices:
        if not self.strength or not len(voices):
            return voices
        sizes = np.sqrt(self.strength) * np.exp(_UNEVENNESS * rng.normal(size=(len(voices), 1)))
        moved = np.sqrt(1 - self.strength) * unit(voices.vectors * self.stretch) + sizes * self.offsets[voices.sexes]
        if self.noise:
            moved += np.sqrt(self.noise) * unit(rng.standard_normal(moved.shape, np.float32))
        lengths = np.linalg.norm(voices.vectors, axis=1, keepdims=True)
        return replace(voices, vectors=(unit(moved) * lengths).astype(np.float32))


def drawn_strengths(count: int, prior: ShiftPrior, rng: np.random.Generator) -> Floats:
    """(count, 2): the shared and the one-sided strength of some simulated cases, stratified so that few will do."""
    quantiles = (rng.permuted(np.tile(np.arange(count), (2, 1)), axis=1).T + rng.random((count, 2))) / count
    strengths: Floats = np.maximum(1 - quantiles / [_SHARED, _ONE_SIDED], 0) * astuple(prior)
    return strengths

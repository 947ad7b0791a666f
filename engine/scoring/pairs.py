"""Every voice of a case against every other: the LRs that a search would give, without holding them all."""

import math

import numpy as np

from engine.domain.arrays import Floats, Ints, in_blocks
from engine.domain.progress import Progress
from engine.domain.voiceprints import Gallery
from engine.runtime.parallel import each
from engine.scoring.likelihood_ratios import LrModel
from engine.scoring.normalisation import Cohort, normalised
from engine.scoring.quality import SPEECH

_ROWS, _COLUMNS = 256, 2048
_PARTNERS = 20
"""So many are kept for each voice, or a caller with 5,000 calls would make 12 million pairs."""
_SECONDS_PER_DECADE = 3.0
"""Beyond an LR of 10, a link needs this much speech on its shorter side for each further factor of 10."""


class Pairs:
    """`gallery` has one voiceprint for each voice."""

    def __init__(self, model: LrModel, gallery: Gallery, cohort: Cohort | None) -> None:
        voices = model.voices(gallery)
        self._model, self._voices = model, normalised(voices, cohort)
        self._distorted = model.fit.backend.distorted(gallery.embeddings, gallery.conditions)
        self.cohort_size = int(np.median(self._voices.cohort_sizes))
        self.chance = model.chance(math.comb(len(voices), 2), len(voices), self.cohort_size)

    def __len__(self) -> int:
        return len(self._voices)

    def log10_lrs(self, first: Ints, second: Ints) -> Floats:
        """(first, second), unbounded."""
        return self._model.likelihood_ratios(self._voices[second], self._voices[first]).unbounded_log10

    def log10_ceilings(self, first: Ints, second: Ints) -> Floats:
        """The most that each listed pair may count for as a link.

        Alike voices are left out of each other's cohort as one caller's, so nothing else checks a few strangers who
        say the same few words from a script, or who all shout.
        """
        shorter_s = np.minimum(self._voices.conditions[first, SPEECH], self._voices.conditions[second, SPEECH])
        return np.where(self._distorted[first] & self._distorted[second], 0, 1 + shorter_s / _SECONDS_PER_DECADE)

    def log10_bounds(self, first: int, second: int) -> tuple[float, float]:
        """The voice with more speech stands for the known side."""
        known, questioned = sorted((first, second), key=lambda voice: -self._voices.conditions[voice, SPEECH])
        return self._model.stratum(self._voices[[known]], self._voices[[questioned]]).log10_bounds

    def reaching(self, log10_floor: float, progress: Progress) -> tuple[Ints, Ints, Floats]:
        """Returns each voice's best partners at or above the floor: the later voice, the earlier, and their LR."""
        order = np.argsort(self._voices.conditions[:, SPEECH], kind="stable")  # a bank then copies nothing

        def best(start: int) -> tuple[Ints, Ints, Floats]:
            ours, theirs = order[start : start + _ROWS], order[: start + _ROWS]
            log10_lrs = np.hstack([self.log10_lrs(ours, others) for others in in_blocks(theirs, _COLUMNS)])
            rows, columns = np.nonzero(log10_lrs >= log10_floor)
            rows, columns = rows[columns < start + rows], columns[columns < start + rows]
            ranked = np.lexsort((-log10_lrs[rows, columns], rows))  # rows already ascend, so each keeps its range
            kept = ranked[np.arange(len(rows)) - np.searchsorted(rows, rows) < _PARTNERS]
            return ours[rows[kept]], theirs[columns[kept]], log10_lrs[rows[kept], columns[kept]]

        blocks = each(best, range(0, len(self), _ROWS), progress, "Comparing the voices")
        one, other, values = map(np.concatenate, zip(*blocks, strict=True))
        return np.maximum(one, other), np.minimum(one, other), values

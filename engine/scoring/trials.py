"""Pairs of views whose answer is known."""

from __future__ import annotations

from dataclasses import dataclass, fields

import numpy as np

from engine.domain.arrays import Bools, Floats, Ints
from engine.domain.corpus import Views
from engine.scoring.calibration import factors_of
from engine.scoring.fusion import FusionBank
from engine.scoring.quality import quality_terms
from engine.scoring.scorer import Scorer


@dataclass(frozen=True, slots=True, eq=False)
class Trials:
    """Same-speaker pairs come from different occasions, and different-speaker pairs are of one sex."""

    rows: Ints
    """(trials, 2): the known view and the questioned one."""
    speakers: Ints
    """(trials, 2)"""
    scores: Floats
    factors: Floats
    parts: Floats
    """(trials, parts): the scores that a fusion sums. Any other scorer gives no columns."""

    @classmethod
    def between(cls, views: Views, known: Ints, questioned: Ints, backend: Scorer) -> Trials:
        """Every fair pair of a row in `known` and a row in `questioned`, once."""
        first, second = views[known], views[questioned]
        fair = (second.female[:, None] == first.female) & (second.occasions[:, None] != first.occasions)
        mirrored = np.isin(questioned, known)[:, None] & np.isin(known, questioned) & (questioned[:, None] < known)
        across, down = np.nonzero(fair & ~mirrored)
        bank = backend.bank(first.embeddings, first.conditions)
        scores: Floats
        if isinstance(bank, FusionBank):
            parts = bank.by_part(second.embeddings, second.conditions)[across, down]
            scores = parts @ bank.weights
        else:
            scores = bank.scores(second.embeddings, second.conditions)[across, down]
            parts = np.empty_like(scores, shape=(len(scores), 0))
        rows, terms = np.column_stack([known[down], questioned[across]]), quality_terms(views.conditions)
        factors = factors_of(terms[rows[:, 0]], terms[rows[:, 1]], first.female[down])
        return cls(rows, views.speakers[rows], scores, factors, parts)

    def __getitem__(self, chosen: Ints | Bools) -> Trials:
        return Trials(*(getattr(self, column.name)[chosen] for column in fields(self)))

    @property
    def same(self) -> Bools:
        same: Bools = self.speakers[:, 0] == self.speakers[:, 1]
        return same

    @property
    def units(self) -> Ints:
        """Equal for trials of the same two speakers."""
        units: Ints = self.speakers.min(axis=1) * 2**32 + self.speakers.max(axis=1)
        return units

    def thinned(self, most: int) -> Trials:
        """At most about `most` trials of each kind, drawn at random but repeatably."""
        same = self.same
        kept = most / np.where(same, same.sum(), (~same).sum())
        return self[np.random.default_rng(0).random(len(same)) < kept]

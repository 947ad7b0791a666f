"""Logistic-regression fusion: a weighted sum of several systems' scores."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.domain.arrays import Bools, Floats, Ints
from engine.scoring.scorer import Scorer

_INVERSE_REGULARISATION = 1000.0
"""The inverse of a ridge that only keeps the weights finite where the scores part the trials perfectly."""


@dataclass(frozen=True, slots=True, eq=False)
class Fusion:
    """An embedding is the parts' embeddings end to end."""

    parts: tuple[Scorer, ...]
    widths: Ints
    weights: Floats
    held_out: Floats
    """The weights again for each pair of folds, fitted without the speakers of both."""

    @classmethod
    def of(cls, parts: Sequence[Scorer], widths: Sequence[int]) -> Fusion:
        """A plain sum, until it is `weighed`."""
        return cls(tuple(parts), np.array(widths), np.ones(len(parts)), np.empty((0, len(parts))))

    def weighed(self, scores: Floats, same: Bools, trial_weights: Sequence[Floats]) -> Fusion:
        """On (trials, parts) scores: first with all trials, and then with those that each pair of folds leaves."""
        whole, *held_out = (_regression(scores, same, weights) for weights in trial_weights)
        return replace(self, weights=whole, held_out=np.array(held_out))

    @property
    def axis_variances(self) -> Floats:
        parts = [part.axis_variances for part in self.parts]
        return np.concatenate(parts) if all(map(len, parts)) else np.empty(0, np.float32)

    def projected(self, embeddings: Floats, conditions: Floats) -> Floats:
        return np.hstack([part.projected(own, conditions) for part, own in self.split(embeddings)])

    def distorted(self, embeddings: Floats, conditions: Floats) -> Bools:
        either: Bools = np.any([part.distorted(own, conditions) for part, own in self.split(embeddings)], axis=0)
        return either

    def bank(self, embeddings: Floats, conditions: Floats) -> FusionBank:
        return FusionBank(self, embeddings, conditions)

    def merged(self, embeddings: Floats, shares: Floats, owners: Ints) -> Floats:
        return np.hstack([part.merged(own, shares, owners) for part, own in self.split(embeddings)])

    def split(self, embeddings: Floats) -> Iterator[tuple[Scorer, Floats]]:
        return zip(self.parts, np.split(embeddings, np.cumsum(self.widths)[:-1], axis=1), strict=True)


class FusionBank:
    def __init__(self, fusion: Fusion, embeddings: Floats, conditions: Floats) -> None:
        self._fusion, self.weights = fusion, fusion.weights.astype(np.float32)
        self._banks = [part.bank(own, conditions) for part, own in fusion.split(embeddings)]

    def scores(self, embeddings: Floats, conditions: Floats) -> Floats:
        return self.by_part(embeddings, conditions) @ self.weights

    def by_part(self, embeddings: Floats, conditions: Floats) -> Floats:
        """(questioned, known, parts)"""
        both = zip(self._banks, self._fusion.split(embeddings), strict=True)
        return np.dstack([bank.scores(own, conditions) for bank, (_, own) in both])


def _regression(scores: Floats, same: Bools, weights: Floats) -> Floats:
    """At even prior odds. The offset is dropped, since the calibration has its own."""
    from sklearn.linear_model import LogisticRegression

    scores, same, weights = scores[weights > 0].astype(float), same[weights > 0], weights[weights > 0]
    balanced = weights / np.where(same, weights[same].sum(), weights[~same].sum())
    spreads = scores.std(axis=0)
    regression = LogisticRegression(C=_INVERSE_REGULARISATION, solver="newton-cholesky").fit(
        scores / spreads, same, balanced
    )
    fitted: Floats = regression.coef_[0] / spreads
    return fitted

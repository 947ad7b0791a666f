"""From embeddings to raw scores: remove what the conditions add, normalise, and compare with PLDA."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.domain.arrays import Floats, Ints, in_blocks
from engine.domain.corpus import Views
from engine.runtime.parallel import each
from engine.scoring.plda import Plda, sums_by, unit
from engine.scoring.quality import BANDWIDTH, SPEECH, quality_terms
from engine.scoring.scorer import Merging, averaged

_STEPS_S = 2 ** (np.arange(2, 13) / 2)
"""Net speech is rounded to these for its uncertainty, so that a large database is a few matrix products."""
_UNCERTAINTIES = (1 + 4 / _STEPS_S) / 1.5
_BETWEEN_SHRINKAGE = 0.2
_BLOCK = 16_384


@dataclass(frozen=True, slots=True, eq=False)
class Backend:
    drift: Floats
    """The mean embedding, as a linear function of the quality terms."""
    whitening: Floats
    """Within-class covariance normalisation (WCCN)."""
    plda: Plda
    merged = staticmethod(averaged)

    @classmethod
    def fit(cls, views: Views, shrinkage: float) -> Backend:
        """`shrinkage` is how far the within-speaker covariance moves toward a sphere."""
        terms, embeddings = quality_terms(views.conditions).astype(float), unit(views.embeddings.astype(float))
        drift = np.linalg.solve(terms.T @ terms + np.diag([0, 1, 1, 1, 1, 1]), terms.T @ embeddings)
        centred = embeddings - terms @ drift
        whitening = Plda.fit(centred, views.speakers, np.ones(len(views))).shrunk(0, shrinkage).basis
        vectors = _normalised(centred @ whitening, views.conditions)
        plda = Plda.fit(vectors, views.speakers, uncertainties(views.conditions))
        return cls(drift.astype(np.float32), whitening.astype(np.float32), plda.shrunk(_BETWEEN_SHRINKAGE, shrinkage))

    def bank(self, embeddings: Floats, conditions: Floats) -> Bank:
        return Bank(self, embeddings, conditions)

    def vectors(self, embeddings: Floats, conditions: Floats) -> Floats:
        """What the PLDA models."""
        centred = unit(embeddings.astype(np.float32, copy=False)) - quality_terms(conditions) @ self.drift
        return _normalised(centred @ self.whitening, conditions)

    def projected(self, embeddings: Floats, conditions: Floats) -> Floats:
        return self.plda.project(self.vectors(embeddings, conditions))

    def terms(self) -> tuple[Floats, ...]:
        """The PLDA's, for each known side's step of net speech and each questioned side's."""
        return tuple(term.astype(np.float32) for term in self.plda.terms(_UNCERTAINTIES[:, None], _UNCERTAINTIES[None]))

    def prepared(self, embeddings: Floats, conditions: Floats) -> Floats:
        """All that a known side needs: its projection, then its own part of the score against each questioned step."""
        (own, _, _, constant), steps, width = self.terms(), _steps(conditions), len(self.plda.between)
        prepared = np.empty((len(steps), width + len(_STEPS_S)), np.float32)
        for step in range(len(_STEPS_S)):
            for rows in in_blocks(np.flatnonzero(steps == step), _BLOCK):
                prepared[rows, :width] = known = self.projected(embeddings[rows], conditions[rows])
                prepared[rows, width:] = np.square(known) @ own[step].T + constant[step]
        return prepared


class Bank:
    """Known embeddings, made ready to be scored many times. Prepared rows in order of net speech are not copied."""

    def __init__(self, backend: Backend, embeddings: Floats, conditions: Floats, *, prepared: bool = False) -> None:
        self._backend, self._size = backend, len(embeddings)
        _, self._other, self._cross, _ = backend.terms()
        known, steps = embeddings if prepared else backend.prepared(embeddings, conditions), _steps(conditions)
        self._blocks: list[tuple[int, slice | Ints, Floats]] = []
        for step in range(len(_STEPS_S)):
            for members in in_blocks(np.flatnonzero(steps == step), _BLOCK):
                rows = slice(members[0], members[-1] + 1) if members[-1] - members[0] < len(members) else members
                self._blocks.append((step, rows, known[rows]))

    def scores(self, embeddings: Floats, conditions: Floats) -> Floats:
        """(questioned, known) natural-log PLDA ratios. They are scores, not yet LRs."""
        questioned, steps = self._backend.projected(embeddings, conditions), _steps(conditions)
        chosen = np.eye(len(_STEPS_S), dtype=np.float32)[steps]
        scores = np.empty((len(questioned), self._size), np.float32)

        def score(block: tuple[int, slice | Ints, Floats]) -> None:
            step, rows, known = block
            other_part = (self._other[step, steps] * np.square(questioned)).sum(axis=1, keepdims=True)
            scores[:, rows] = np.hstack([self._cross[step, steps] * questioned, chosen]) @ known.T + other_part

        list(each(score, self._blocks, threads=None if self._size > _BLOCK else 1))
        return scores


def pooled(embeddings: Floats, conditions: Floats, owners: Ints, merged: Merging = averaged) -> tuple[Floats, Floats]:
    """Each owner's recordings as one, weighted by their certainty. Owners ascend from 0. `merged` is the scorer's.

    Recordings of one person are not independent, so they are averaged, and their evidence is not multiplied.
    """
    if owners[-1] == len(owners) - 1:
        return embeddings, conditions
    weights = (1 / uncertainties(conditions))[:, None]
    shares = (weights / sums_by(owners, weights)[owners]).astype(np.float32)
    together = sums_by(owners, conditions * shares)
    together[:, SPEECH] = np.bincount(owners, conditions[:, SPEECH])
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    together[:, BANDWIDTH] = np.minimum.reduceat(conditions[:, BANDWIDTH], starts)
    return merged(unit(embeddings), shares, owners), together


def uncertainties(conditions: Floats) -> Floats:
    """The factor on the within-speaker covariance: 1 at 8 s of net speech, 2 at 2 s."""
    return _UNCERTAINTIES[_steps(conditions)]


def _steps(conditions: Floats) -> Ints:
    return np.searchsorted(np.sqrt(_STEPS_S[:-1] * _STEPS_S[1:]), conditions[:, SPEECH])


def _normalised(vectors: Floats, conditions: Floats) -> Floats:
    """To the length that the PLDA expects, which is greater for a less certain vector."""
    lengths = np.sqrt((1 + uncertainties(conditions)) / 2).astype(vectors.dtype)
    return unit(vectors) * lengths[:, None]

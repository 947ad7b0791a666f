"""From embeddings to raw scores: remove what the conditions add, normalise, and compare with PLDA."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.domain.arrays import Floats, Ints
from engine.domain.corpus import Views
from engine.scoring.plda import Plda, sums_by, unit
from engine.scoring.quality import BANDWIDTH, SPEECH, quality_terms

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

    def vectors(self, embeddings: Floats, conditions: Floats) -> Floats:
        """What the PLDA models."""
        centred = unit(embeddings.astype(np.float32, copy=False)) - quality_terms(conditions) @ self.drift
        return _normalised(centred @ self.whitening, conditions)


class Bank:
    """Known embeddings, made ready to be scored many times."""

    def __init__(self, backend: Backend, embeddings: Floats, conditions: Floats) -> None:
        self._backend, self._size = backend, len(embeddings)
        self._blocks = []
        steps = _steps(conditions)
        for step in np.unique(steps):
            own, other, cross, constant = backend.plda.terms(_UNCERTAINTIES[step], _UNCERTAINTIES)
            members = np.flatnonzero(steps == step)
            for rows in np.array_split(members, -(-len(members) // _BLOCK)):
                known = backend.plda.project(backend.vectors(embeddings[rows], conditions[rows]))
                own_part = (own.astype(np.float32) @ np.square(known).T + constant[:, None]).astype(np.float32)
                self._blocks.append((rows, known, own_part, other.astype(np.float32), cross.astype(np.float32)))

    def scores(self, embeddings: Floats, conditions: Floats) -> Floats:
        """(questioned, known) natural-log PLDA ratios. They are scores, not yet LRs."""
        questioned, steps = (
            self._backend.plda.project(self._backend.vectors(embeddings, conditions)),
            _steps(conditions),
        )
        scores = np.empty((len(questioned), self._size), np.float32)
        for rows, known, own_part, other, cross in self._blocks:
            other_part = (other[steps] * np.square(questioned)).sum(axis=1, keepdims=True)
            scores[:, rows] = (cross[steps] * questioned) @ known.T + own_part[steps] + other_part
        return scores


def pooled(embeddings: Floats, conditions: Floats, owners: Ints) -> tuple[Floats, Floats]:
    """Each owner's recordings as one, weighted by their certainty. Owners ascend from 0.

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
    return sums_by(owners, unit(embeddings) * shares), together


def uncertainties(conditions: Floats) -> Floats:
    """The factor on the within-speaker covariance: 1 at 8 s of net speech, 2 at 2 s."""
    return _UNCERTAINTIES[_steps(conditions)]


def _steps(conditions: Floats) -> Ints:
    return np.searchsorted(np.sqrt(_STEPS_S[:-1] * _STEPS_S[1:]), conditions[:, SPEECH])


def _normalised(vectors: Floats, conditions: Floats) -> Floats:
    """To the length that the PLDA expects, which is greater for a less certain vector."""
    lengths = np.sqrt((1 + uncertainties(conditions)) / 2).astype(vectors.dtype)
    return unit(vectors) * lengths[:, None]

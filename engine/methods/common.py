"""What the classic extractors and scorers share."""

from collections.abc import Callable

import numpy as np

from engine.domain.arrays import Bools, Floats, Ints
from engine.scoring.scorer import averaged

_GOLDEN = (5**0.5 - 1) / 2


class ClassicScorer:
    """It scores embeddings as they are, so no cohort normalises it, and it is calibrated for its own speech alone."""

    __slots__ = ()

    @property
    def axis_variances(self) -> Floats:
        return np.empty(0, np.float32)

    def projected(self, embeddings: Floats, conditions: Floats) -> Floats:
        return embeddings

    def distorted(self, embeddings: Floats, conditions: Floats) -> Bools:
        return np.zeros(len(embeddings), bool)


def with_scale(*parts: Floats) -> Floats:
    """Each row's parts end to end after a 1, from which the true size is known whatever is done to the length."""
    count = len(parts[0])
    return np.hstack([np.ones((count, 1)), *(part.reshape(count, -1) for part in parts)], dtype=np.float32)


def to_scale(embeddings: Floats) -> Floats:
    """Undoes `with_scale`."""
    return embeddings[:, 1:] / embeddings[:, :1]


def averaged_to_scale(embeddings: Floats, shares: Floats, owners: Ints) -> Floats:
    return with_scale(averaged(to_scale(embeddings), shares, owners))


def interleaved(frames: Floats, shares: Floats, owners: Ints) -> Floats:
    """From (recordings, frames, features), as many frames for each owner, each recording giving its share."""
    places = np.arange(frames.shape[1])
    scattered = (np.argsort(places * _GOLDEN % 1) + 0.5) / len(places)
    merged = []
    for rows in np.split(np.arange(len(owners)), np.flatnonzero(np.diff(owners)) + 1):
        sources = np.searchsorted(np.cumsum(shares[rows[:-1], 0]), scattered)
        merged.append(frames[rows[sources], places])
    return np.array(merged)


class TwoWayBank:
    """For a method that makes a model of one side and tests the other on it. The score is the mean of both ways."""

    def __init__(
        self, modelled: Callable[[Floats], Floats], tested: Callable[[Floats, Floats], Floats], known: Floats
    ) -> None:
        """`modelled(embeddings)` gives models, and `tested(embeddings, models)` a row of scores for each embedding."""
        self._modelled, self._tested = modelled, tested
        self._known, self._models = known, modelled(known)

    def scores(self, embeddings: Floats, conditions: Floats) -> Floats:
        forward = self._tested(embeddings, self._models)
        is_own = np.array_equal(embeddings, self._known)  # as in validation, where this halves the work
        backward = forward if is_own else self._tested(self._known, self._modelled(embeddings))
        return ((forward + backward.T) / 2).astype(np.float32)

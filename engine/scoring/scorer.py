"""What every scorer offers."""

from collections.abc import Callable
from typing import Protocol, TypeAlias

from engine.domain.arrays import Bools, Floats, Ints
from engine.scoring.plda import sums_by

Merging: TypeAlias = Callable[[Floats, Floats, Ints], Floats]
"""A scorer's `merged`."""


class ScoreBank(Protocol):
    def scores(self, vectors: Floats, conditions: Floats, /) -> Floats:
        """(questioned, known) raw scores, higher for one speaker. Swapping a pair's sides changes nothing."""
        ...


class Scorer(Protocol):
    """It takes no account of an embedding's length."""

    @property
    def axis_variances(self) -> Floats:
        """The total variance along each axis of `projected` vectors. It is empty if a cohort cannot centre them."""
        ...

    def projected(self, embeddings: Floats, conditions: Floats) -> Floats:
        """The vectors that are scored, as wide as the embeddings. Each depends on its own row alone."""
        ...

    def distorted(self, embeddings: Floats, conditions: Floats) -> Bools:
        """Says which embeddings show a raised voice or a mishap that was too mild to refuse."""
        ...

    def bank(self, vectors: Floats, conditions: Floats, /) -> ScoreBank:
        """Known vectors, made ready to be scored many times."""
        ...

    def merged(self, embeddings: Floats, shares: Floats, owners: Ints) -> Floats:
        """One embedding for each owner. Owners ascend from 0, and each one's column of shares sums to 1."""
        ...


def averaged(embeddings: Floats, shares: Floats, owners: Ints) -> Floats:
    return sums_by(owners, embeddings * shares)

"""Nuisance attribute projection (Solomonoff et al., 2005), applied only to voices that lie far out along it.

A mishap, such as a wrong speed or a raised voice, moves everyone's embedding the same way, and a PLDA takes that for
a rare trait. Ordinary voices differ along those directions too, so removing them from everyone would cost accuracy.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.domain.arrays import Floats

_MOST_DIRECTIONS = 14
_UNTOUCHED_SHARE = 0.7
"""This share of ordinary voices loses nothing. More is better at home, and worse after a mild mishap."""


@dataclass(frozen=True, slots=True, eq=False)
class NuisanceProjection:
    directions: Floats
    """(directions, dimensions), orthonormal."""
    whitening: Floats
    """It takes coordinates along the directions to where an ordinary voice lies within the unit sphere."""

    @classmethod
    def none(cls, dimensions: int) -> NuisanceProjection:
        return cls(np.empty((0, dimensions), np.float32), np.empty((0, 0), np.float32))

    @classmethod
    def fit(cls, ordinary: Floats, offsets: Floats) -> NuisanceProjection:
        """`offsets` has a row for each mishap and sex: how far it moves the mean of the `ordinary` unit vectors."""
        directions = np.linalg.svd(offsets, full_matrices=False)[2][: min(_MOST_DIRECTIONS, ordinary.shape[1] // 4)]
        along = ordinary @ directions.T
        whitening = np.linalg.inv(np.linalg.cholesky(along.T @ along / len(along))).T
        radius = np.quantile(np.linalg.norm(along @ whitening, axis=1), _UNTOUCHED_SHARE)
        return cls(directions.astype(np.float32), (whitening / radius).astype(np.float32))

    def removed_from(self, vectors: Floats) -> Floats:
        """The share removed grows smoothly from 0 to 1 outside the sphere, as in Breiman's non-negative garrote."""
        along = vectors @ self.directions.T
        squared_radii = np.square(along @ self.whitening).sum(axis=1, keepdims=True)
        return vectors - (along * (1 - np.maximum(squared_radii, 1) ** -2)) @ self.directions

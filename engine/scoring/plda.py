"""Two-covariance PLDA: a vector is its speaker's mean plus noise, and both are Gaussian.

Each vector's noise is scaled by its own `uncertainty`, so short speech counts for less.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.domain.arrays import Floats, Ints

_ITERATIONS = 10


@dataclass(frozen=True, slots=True, eq=False)
class Plda:
    mean: Floats
    basis: Floats
    """Takes centred vectors to where the noise's covariance is the identity and the speakers' is diagonal."""
    between: Floats
    """That diagonal, largest first."""

    @classmethod
    def of(cls, mean: Floats, between: Floats, within: Floats) -> Plda:
        whitening = np.linalg.inv(np.linalg.cholesky(within)).T
        variances, rotation = np.linalg.eigh(whitening.T @ between @ whitening)
        return cls(mean, (whitening @ rotation)[:, ::-1].copy(), np.maximum(variances[::-1], 1e-9))

    @classmethod
    def fit(cls, vectors: Floats, speakers: Ints, uncertainty: Floats) -> Plda:
        """By expectation-maximisation."""
        speakers = np.unique(speakers, return_inverse=True)[1]
        half = toward_sphere(np.cov(vectors.T), 0.01) / 2
        plda = cls.of(vectors.mean(axis=0), half, half)
        for _ in range(_ITERATIONS):
            plda = plda._improved(plda.project(vectors), speakers, 1 / uncertainty)
        return plda

    def covariances(self) -> tuple[Floats, Floats]:
        """Between speakers, and within one."""
        back = np.linalg.inv(self.basis)
        return (back.T * self.between) @ back, back.T @ back

    def shrunk(self, between_share: float, within_share: float) -> Plda:
        """A few hundred speakers say little about so many dimensions, so both covariances move toward a sphere."""
        between, within = self.covariances()
        return Plda.of(self.mean, toward_sphere(between, between_share), toward_sphere(within, within_share))

    def project(self, vectors: Floats) -> Floats:
        return (vectors - self.mean.astype(vectors.dtype)) @ self.basis.astype(vectors.dtype)

    def terms(self, first: Floats | float, second: Floats | float) -> tuple[Floats, Floats, Floats, Floats]:
        """For projected vectors x and y of these uncertainties, the natural-log LR is a·x² + b·y² + c·xy + d."""
        one, other = self.between + np.expand_dims(first, -1), self.between + np.expand_dims(second, -1)
        joint = one * other - self.between**2
        constant = 0.5 * np.log(one * other / joint).sum(axis=-1)
        return 0.5 * (1 / one - other / joint), 0.5 * (1 / other - one / joint), self.between / joint, constant

    def _improved(self, projected: Floats, speakers: Ints, weights: Floats) -> Plda:
        totals = np.bincount(speakers, weights)[:, None]
        variances = self.between / (1 + totals * self.between)
        means = variances * sums_by(speakers, projected * weights[:, None])
        residuals = (projected - means[speakers]) * np.sqrt(weights)[:, None]
        centre = means.mean(axis=0)
        between = (means - centre).T @ (means - centre) / len(means) + np.diag(variances.mean(axis=0))
        within = (residuals.T @ residuals + np.diag((totals * variances).sum(axis=0))) / len(projected)
        back = np.linalg.inv(self.basis)
        return Plda.of(self.mean + centre @ back, back.T @ between @ back, toward_sphere(back.T @ within @ back, 1e-6))


def toward_sphere(covariance: Floats, share: float) -> Floats:
    shrunk: Floats = (1 - share) * covariance + share * np.eye(len(covariance)) * covariance.diagonal().mean()
    return shrunk


def sums_by(groups: Ints, rows: Floats) -> Floats:
    """Each group's sum of rows. Groups are numbered from 0, with none left out."""
    order = np.argsort(groups, kind="stable")
    return np.add.reduceat(rows[order], np.flatnonzero(np.diff(groups[order], prepend=-1)))


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.sqrt(np.einsum("...i,...i", vectors, vectors)), 1e-12)[..., None]
    return scaled

"""A Gaussian mixture with diagonal covariances: the universal background model."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.domain.arrays import Floats

_BLOCK = 8192
_LEAST_VARIANCE = 0.01


@dataclass(frozen=True, slots=True, eq=False)
class Mixture:
    weights: Floats
    means: Floats
    variances: Floats

    @classmethod
    def fit(cls, frames: Floats, components: int, rng: np.random.Generator) -> Mixture:
        """Fits the mixture by EM, doubling from one Gaussian. `components` is a power of two."""
        mixture = cls(np.ones(1, np.float32), frames.mean(axis=0)[None], frames.var(axis=0)[None])
        floor = _LEAST_VARIANCE * mixture.variances
        while len(mixture.weights) < components:
            step = 0.2 * np.sqrt(mixture.variances) * rng.choice(np.array([-1, 1], np.float32), mixture.means.shape)
            mixture = cls(
                np.tile(mixture.weights / 2, 2),
                np.vstack([mixture.means - step, mixture.means + step]),
                np.tile(mixture.variances, (2, 1)),
            )
            for _ in range(12 if len(mixture.weights) == components else 4):
                counts, sums, squares = mixture.statistics(frames[:: max(components // len(mixture.weights) // 2, 1)])
                counts = counts[:, None] + 1e-3
                means = sums / counts
                mixture = cls(counts[:, 0] / counts.sum(), means, np.maximum(squares / counts - means**2, floor))
        return mixture

    def statistics(self, frames: Floats) -> tuple[Floats, Floats, Floats]:
        """Returns each component's Baum-Welch statistics of order zero, one and two."""
        precisions = 1 / self.variances
        constants = np.log(self.weights) - 0.5 * (np.log(self.variances) + self.means**2 * precisions).sum(axis=1)
        coefficients = np.column_stack([constants, self.means * precisions, -0.5 * precisions])
        sums = np.zeros_like(coefficients)
        for start in range(0, len(frames), _BLOCK):
            block = frames[start : start + _BLOCK]
            powers = np.column_stack([np.ones(len(block), np.float32), block, block**2])
            logs = powers @ coefficients.T
            logs -= logs.max(axis=1, keepdims=True)
            posteriors = np.exp(np.maximum(logs, -30, out=logs), out=logs)  # denormal numbers would slow the rest
            sums += posteriors.T @ (powers / posteriors.sum(axis=1, keepdims=True))
        width = frames.shape[1]
        return sums[:, 0], sums[:, 1 : 1 + width], sums[:, 1 + width :]

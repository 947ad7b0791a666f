"""From a score to a likelihood ratio: a line whose slope and offset depend on both sides' conditions and on sex."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from engine.domain.arrays import Bools, Floats, Ints
from engine.scoring.metrics import LN10, bits_lost
from engine.scoring.quality import BREVITY, CLIPPING, CONSTANT, MUFFLING, NOISE, WIDEBAND

_FIRST, _SECOND = np.array(
    [(CONSTANT, term) for term in (CONSTANT, BREVITY, NOISE, WIDEBAND, MUFFLING, CLIPPING)]
    + [(BREVITY, BREVITY), (BREVITY, NOISE), (NOISE, NOISE), (WIDEBAND, WIDEBAND)]
).T
"""Which terms of the two sides are multiplied. Sex is one more factor, the last."""
_RIDGE = 0.002
_DOUBT = 0.01
"""This many speakers' worth of trials is taken to carry the opposite label, which keeps the slope finite."""
_KNOTS = 41


class Method(StrEnum):
    LOGISTIC = "logistic"
    BI_GAUSSIAN = "bi-gaussianized"


@dataclass(frozen=True, slots=True, eq=False)
class Calibration:
    """With leading axes on both arrays, it is a stack of calibrations."""

    weights: Floats
    """(2, factors): for the offset and for the slope, giving log10 LRs."""
    knots: Floats
    """(2, knots): the bi-Gaussianizing curve, from and to. It has no knots for plain logistic regression."""

    @classmethod
    def fit(
        cls, scores: Floats, factors: Floats, same: Bools, weights: Floats, speakers: int, method: Method
    ) -> Calibration:
        """Logistic regression at even prior odds. The fewer the `speakers`, the more it is held back."""
        weights = weights / np.where(same, weights[same].sum(), weights[~same].sum()) / 2
        scale = float(scores.std())
        design = np.hstack([factors, factors * (scores / scale)[:, None]], dtype=np.float64)
        penalty = np.tile(np.r_[1e-3, np.ones(factors.shape[1] - 1)], 2) * _RIDGE / speakers
        targets = np.where(same, 1 - _DOUBT / speakers, _DOUBT / speakers)
        fitted = _logistic_regression(design, targets, weights, penalty) / LN10
        knots = _bi_gaussian_knots(design @ fitted, same, weights) if method is Method.BI_GAUSSIAN else np.empty((2, 0))
        return cls(fitted.reshape(2, -1) / [[1], [scale]], knots)

    @classmethod
    def stack(cls, calibrations: Sequence[Calibration]) -> Calibration:
        return cls(np.stack([each.weights for each in calibrations]), np.stack([each.knots for each in calibrations]))

    def __getitem__(self, index: int) -> Calibration:
        return Calibration(self.weights[index], self.knots[index])

    def log10_lr(self, scores: Floats, factors: Floats) -> Floats:
        """One for each trial, or a row of them for each calibration in a stack."""
        offsets, slopes = np.moveaxis(self.weights @ factors.T, -2, 0)
        return self._bent(offsets + slopes * scores)

    def against_one(self, scores: Floats, known: Floats, questioned: Floats, sexes: Ints) -> Floats:
        """The same for many known sides' terms and one questioned side's. `sexes` are 0 male, 1 female, -1 unknown.

        Where sex is unknown, the LR nearer to 1 is given.
        """
        by_known_term = self.weights @ factors_of(np.eye(len(questioned)), questioned[None], np.zeros(1, bool)).T
        offsets, slopes = by_known_term.astype(np.float32) @ known.T
        male = offsets + slopes * scores
        female = self._bent(male + float(self.weights[0, -1]) + float(self.weights[1, -1]) * scores)
        male = self._bent(male)
        return np.where(sexes < 0, nearer_to_one(male, female), np.where(sexes > 0, female, male))

    def _bent(self, log10_lr: Floats) -> Floats:
        """Beyond its knots the curve goes on at slope 1, which keeps the order."""
        if not self.knots.size:
            return log10_lr
        if self.knots.ndim > 2:
            return np.array([self[index]._bent(row) for index, row in enumerate(log10_lr)])
        bent: Floats = log10_lr + np.interp(log10_lr, self.knots[0], self.knots[1] - self.knots[0])
        return bent


def nearer_to_one(first_log10_lr: Floats, second_log10_lr: Floats) -> Floats:
    """The more cautious LR, and 1 itself where the two disagree about which way the evidence points."""
    return np.clip(0, np.minimum(first_log10_lr, second_log10_lr), np.maximum(first_log10_lr, second_log10_lr))


def factors_of(known: Floats, questioned: Floats, female: Bools) -> Floats:
    """For each trial, from its two sides' quality terms. Swapping the sides changes nothing."""
    products = (known[:, _FIRST] * questioned[:, _SECOND] + known[:, _SECOND] * questioned[:, _FIRST]) / 2
    return np.column_stack([products, np.broadcast_to(female, len(products))])


def _logistic_regression(design: Floats, targets: Floats, weights: Floats, penalty: Floats) -> Floats:
    """By Newton's method, which needs about a dozen steps for so few weights."""
    fitted = np.zeros(design.shape[1])
    for _ in range(50):
        believed = (1 + np.tanh(design @ fitted / 2)) / 2
        spread = design * np.sqrt(weights * believed * (1 - believed))[:, None]
        slope = design.T @ (weights * (believed - targets)) + penalty * fitted
        step = np.linalg.solve(spread.T @ spread + np.diag(penalty), slope)
        fitted -= step
        if step @ slope < 1e-10:
            break
    return fitted


def _bi_gaussian_knots(log10_lr: Floats, same: Bools, weights: Floats) -> Floats:
    """Morrison (2024): map the trials' quantiles onto those of the perfectly calibrated system with their Cllr."""
    from scipy.optimize import brentq
    from scipy.special import ndtr

    cost = float(np.clip(weights @ bits_lost(np.where(same, log10_lr, -log10_lr)), 1e-4, 0.999))
    nodes, masses = np.polynomial.hermite_e.hermegauss(80)
    sigma = brentq(lambda s: masses @ bits_lost((s * s / 2 + s * nodes) / LN10) / masses.sum() - cost, 1e-3, 20)
    grid = np.linspace(-1, 1, 2001) * (sigma**2 / 2 + 5 * sigma)
    ideal = (ndtr(grid / sigma - sigma / 2) + ndtr(grid / sigma + sigma / 2)) / 2
    shares = (np.arange(_KNOTS) + 0.5) / _KNOTS
    observed = np.quantile(log10_lr, shares, weights=weights, method="inverted_cdf")
    return np.array([observed, np.interp(shares, ideal, grid) / LN10])

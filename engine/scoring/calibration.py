"""From a score to a likelihood ratio: a line whose slope and offset depend on conditions, sex and the cohort's size."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from engine.domain.arrays import Bools, Floats, Ints
from engine.scoring.metrics import LN10, bits_lost
from engine.scoring.quality import BREVITY, CLIPPING, CONSTANT, MUFFLING, NOISE, WIDEBAND, quality_terms
from engine.scoring.voices import FEMALE, UNKNOWN_SEX, Voices

_FIRST, _SECOND = np.array(
    [(CONSTANT, term) for term in (CONSTANT, BREVITY, NOISE, WIDEBAND, MUFFLING, CLIPPING)]
    + [(BREVITY, BREVITY), (BREVITY, NOISE), (NOISE, NOISE), (WIDEBAND, WIDEBAND)]
).T
"""Which quality terms of the two sides are multiplied (quality measure functions, Mandasari et al., 2013)."""
_SEX, _ISOLATION = len(_FIRST), len(_FIRST) + 1
_BILINEAR_FORMS = np.eye(6, dtype=np.float32)[_FIRST, :, None] * np.eye(6, dtype=np.float32)[_SECOND, None, :]
_BILINEAR_FORMS = (_BILINEAR_FORMS + _BILINEAR_FORMS.swapaxes(1, 2)) / 2
_HALF_ISOLATED = 4
"""With a cohort of this size, an LR is half-way between a pair's alone and a large case's."""
_RIDGE = 0.002
_LABEL_SMOOTHING = 0.01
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
        targets = np.where(same, 1 - _LABEL_SMOOTHING / speakers, _LABEL_SMOOTHING / speakers)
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
        return self._warped(offsets + slopes * scores)

    def log10_lrs(self, scores: Floats, known: Voices, questioned: Voices) -> Floats:
        """The same for (questioned, known) scores, without building every pair's factors.

        The known side's sex selects the calibration, or else the questioned side's. With neither, the LR nearer to 1
        is given.
        """
        weights = self.weights.astype(np.float32)[..., None, None, :]
        forms = np.tensordot(weights[..., 0, 0, :_SEX], _BILINEAR_FORMS, 1)
        lines = quality_terms(questioned.conditions) @ forms @ quality_terms(known.conditions).T
        lines += weights[..., _ISOLATION] * isolation_of(known.cohort_sizes, questioned.cohort_sizes[:, None])
        (offsets, slopes), (more_offset, more_slope) = np.moveaxis(lines, -3, 0), np.moveaxis(weights[..., _SEX], -3, 0)
        male = offsets + slopes * scores
        male, female = self._warped(male), self._warped(male + more_offset + more_slope * scores)
        sexes = np.where(known.sexes == UNKNOWN_SEX, questioned.sexes[:, None], known.sexes)
        return np.where(sexes == UNKNOWN_SEX, _nearer_to_one(male, female), np.where(sexes == FEMALE, female, male))

    def _warped(self, log10_lr: Floats) -> Floats:
        """Beyond its knots the curve goes on at slope 1, which keeps the order."""
        if not self.knots.size:
            return log10_lr
        if self.knots.ndim > 2:
            return np.array([self[index]._warped(row) for index, row in enumerate(log10_lr)])
        warped: Floats = log10_lr + np.interp(log10_lr, self.knots[0], self.knots[1] - self.knots[0])
        return warped


def _nearer_to_one(first_log10_lr: Floats, second_log10_lr: Floats) -> Floats:
    """The more cautious LR, and 1 itself where the two disagree about which way the evidence points."""
    return np.clip(0, np.minimum(first_log10_lr, second_log10_lr), np.maximum(first_log10_lr, second_log10_lr))


def factors_of(known: Floats, questioned: Floats, female: Bools, isolation: Floats) -> Floats:
    """For each trial, from its two sides' quality terms. Swapping the sides changes nothing."""
    products = (known[:, _FIRST] * questioned[:, _SECOND] + known[:, _SECOND] * questioned[:, _FIRST]) / 2
    return np.column_stack([products, female, isolation])


def isolation_of(known_cohort_size: Ints | int, questioned_cohort_size: Ints | int) -> Floats:
    """It is 1 for a pair alone, and falls toward 0 as the smaller of the two cohorts grows.

    The smaller one counts, since many suspects say nothing of a lone caller who is unlike them all.
    """
    smaller = np.minimum(known_cohort_size, questioned_cohort_size, dtype=np.float32)
    isolation: Floats = _HALF_ISOLATED / (_HALF_ISOLATED + smaller)
    return isolation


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

"""How good a set of likelihood ratios is. Every LR here is a log10, and may be infinite.

A trial is accepted when its LR is at or above the threshold, so tied trials always fall on the same side.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from engine.domain.arrays import Floats, Ints
from engine.domain.errors import VoxcaseError
from engine.domain.evidence import Metrics

LN10 = math.log(10)
UNBOUNDED = (-math.inf, math.inf)
"""The log10 bounds of LRs that have none."""


@dataclass(frozen=True, slots=True)
class Costs:
    """The application for which a detection cost is stated."""

    prior_same: float = 0.01
    miss: float = 1.0
    false_alarm: float = 1.0

    def __post_init__(self) -> None:
        if not (0 < self.prior_same < 1 and 0 < self.miss < math.inf and 0 < self.false_alarm < math.inf):
            raise VoxcaseError("The prior must lie between 0 and 1, and both costs must be finite and above 0.")

    @property
    def log10_threshold(self) -> float:
        """Where calibrated LRs give the least expected cost."""
        return math.log10((1 - self.prior_same) * self.false_alarm / (self.prior_same * self.miss))

    def of(self, miss: Floats, false_alarm: Floats) -> Floats:
        """Normalised, so that the better of always accepting and always rejecting costs 1."""
        weights = self.prior_same * self.miss, (1 - self.prior_same) * self.false_alarm
        return (weights[0] * miss + weights[1] * false_alarm) / min(weights)


@dataclass(frozen=True, slots=True, eq=False)
class Tally:
    """Trials counted at each distinct value, ascending. It is sorted once, and every metric reads from it."""

    log10_lr: Floats
    same: Ints
    different: Ints

    @classmethod
    def of(cls, same_log10_lr: Floats, different_log10_lr: Floats) -> Tally:
        same, different = _checked(same_log10_lr, different_log10_lr)
        values, both = np.unique(np.concatenate([same, different]), return_counts=True)
        same_counts = np.bincount(np.searchsorted(values, same), minlength=len(values))
        return cls(values, same_counts, both - same_counts)

    def error_rates(self) -> tuple[Floats, Floats]:
        """The miss and false-alarm rates with each value as the threshold, and then with nothing accepted."""
        missed = np.concatenate([[0], np.cumsum(self.same)])
        rejected = np.concatenate([[0], np.cumsum(self.different)])
        return missed / missed[-1], (rejected[-1] - rejected) / rejected[-1]

    def error_rates_at(self, log10_threshold: Floats) -> tuple[Floats, Floats]:
        miss, false_alarm = self.error_rates()
        place = np.searchsorted(self.log10_lr, log10_threshold)
        return miss[place], false_alarm[place]

    def pooled(self) -> tuple[Tally, Ints]:
        """The best LRs that keep the trials' order (pool adjacent violators), and where each pool starts in this."""
        from scipy.optimize import isotonic_regression

        both = self.same + self.different
        starts = isotonic_regression(self.same / both, weights=both).blocks[:-1]
        same, different = np.add.reduceat(self.same, starts), np.add.reduceat(self.different, starts)
        with np.errstate(divide="ignore"):
            log10_lr = np.log10(same / same.sum()) - np.log10(different / different.sum())
        return Tally(log10_lr, same, different), starts

    def cross_entropy(self, log10_prior_odds: float = 0.0) -> float:
        """In bits. At even odds it is Cllr."""
        prior = 1 / (1 + 10**-log10_prior_odds)
        same, different = self.same > 0, self.different > 0  # an infinite LR costs nothing where no trial has it
        on_same = np.average(bits_lost(self.log10_lr[same] + log10_prior_odds), weights=self.same[same])
        against = -self.log10_lr[different] - log10_prior_odds
        return float(prior * on_same + (1 - prior) * np.average(bits_lost(against), weights=self.different[different]))

    def eer(self) -> float:
        """Where the miss and false-alarm rates cross, on the straight line between the two nearest thresholds."""
        miss, false_alarm = self.error_rates()
        return float(np.interp(0, miss - false_alarm, miss))

    def min_dcf(self, costs: Costs) -> float:
        return float(costs.of(*self.error_rates()).min())

    def actual_dcf(self, costs: Costs) -> float:
        return float(costs.of(*self.error_rates_at(np.array([costs.log10_threshold])))[0])

    def metrics(self) -> Metrics:
        return Metrics(
            cllr=self.cross_entropy(),
            cllr_min=self.pooled()[0].cross_entropy(),
            eer=self.eer(),
            misleading_same=float(self.same[self.log10_lr < 0].sum() / self.same.sum()),
            misleading_different=float(self.different[self.log10_lr > 0].sum() / self.different.sum()),
        )


def summarise(same_log10_lr: Floats, different_log10_lr: Floats) -> Metrics:
    return Tally.of(same_log10_lr, different_log10_lr).metrics()


def cllr(same_log10_lr: Floats, different_log10_lr: Floats) -> float:
    """The log-likelihood-ratio cost: 0 is perfect, and 1 is what always answering "LR = 1" costs."""
    same, different = _checked(same_log10_lr, different_log10_lr)
    return float(bits_lost(same).mean() + bits_lost(-different).mean()) / 2


def bits_lost(log10_odds_on_truth: Floats) -> Floats:
    return np.logaddexp(0, -LN10 * log10_odds_on_truth) / math.log(2)


def _checked(same_log10_lr: Floats, different_log10_lr: Floats) -> tuple[Floats, Floats]:
    same, different = (np.asarray(values, dtype=np.float64).ravel() for values in (same_log10_lr, different_log10_lr))
    if not (len(same) and len(different)):
        raise VoxcaseError("Validation needs both same-speaker and different-speaker trials.")
    if np.isnan(same).any() or np.isnan(different).any():
        raise VoxcaseError("A validation trial has no value.")
    return same, different

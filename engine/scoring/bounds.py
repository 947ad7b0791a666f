"""Empirical lower and upper bounds (ELUB, Vergeer et al., 2016): the strongest LRs that validation can support."""

import numpy as np

from engine.domain.arrays import Floats, Ints

_STEP = 0.01


def elub(
    same_log10_lr: Floats, same_units: Ints, different_log10_lr: Floats, different_units: Ints
) -> tuple[float, float]:
    """The range of thresholds, as log10, over which the LRs beat "LR = 1" even with one more error on each side.

    Trials with the same unit (a speaker, or a pair of speakers) count as one trial between them, so more
    recordings of the same people never widen the bounds.
    """
    reach = np.log10(max(len(same_log10_lr), len(different_log10_lr)) + 1) + 2 * _STEP
    steps = np.arange(0, reach, _STEP)

    def furthest(log10_thresholds: Floats) -> float:
        misses = _share_with_one_more(same_log10_lr, same_units, log10_thresholds)
        false_alarms = _share_with_one_more(-different_log10_lr, different_units, -log10_thresholds - 1e-12)
        thresholds = 10**log10_thresholds
        helpful = misses + thresholds * false_alarms <= np.minimum(thresholds, 1)
        return float(log10_thresholds[max(int(np.argmin(helpful)) - 1, 0)])

    lowest, highest = (float(extreme(np.r_[same_log10_lr, different_log10_lr, 0])) for extreme in (np.min, np.max))
    return round(max(furthest(-steps), lowest), 2) + 0.0, round(min(furthest(steps), highest), 2)


def widest_bounds(speakers: int, pairs: int) -> tuple[float, float]:
    """The bounds of a system that is never wrong, tried on so many speakers twice and so many pairs of speakers."""
    return elub(np.full(speakers, np.inf), np.arange(speakers), np.full(pairs, -np.inf), np.arange(pairs))


def equal_weights(units: Ints) -> Floats:
    """Weights that add up to 1 within each unit."""
    _, unit, sizes = np.unique(units, return_inverse=True, return_counts=True)
    weights: Floats = 1 / sizes[unit]
    return weights


def _share_with_one_more(values: Floats, units: Ints, limits: Floats) -> Floats:
    """The share of units at or below each limit, counting one more unit that is."""
    order = np.argsort(values)
    below = np.r_[0, np.cumsum(equal_weights(units)[order])]
    share: Floats = (below[np.searchsorted(values[order], limits, side="right")] + 1) / (below[-1] + 1)
    return share

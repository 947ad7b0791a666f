"""The data behind the validation plots, in their own units. A curve has a few hundred points however many trials."""

from typing import NamedTuple

import numpy as np

from engine.domain.arrays import Floats, Ints
from engine.scoring.metrics import Tally

_POINTS = 200
_WIDEST_LOG10_LR = 30.0


class ErrorRates(NamedTuple):
    """For the DET and ROC curves."""

    false_alarm: Floats
    miss: Floats


class Tippett(NamedTuple):
    log10_lr: Floats
    same_at_or_below: Floats
    different_at_or_above: Floats


class Distributions(NamedTuple):
    """Histograms of area 1. The outer bins also hold whatever lies beyond them."""

    log10_lr_edges: Floats
    same_density: Floats
    different_density: Floats


class Pav(NamedTuple):
    """Each pool's lowest and highest LR, against the best LR for it. Pools of one kind of trial are left out."""

    log10_lr: Floats
    best_log10_lr: Floats


class CrossEntropy(NamedTuple):
    log10_prior_odds: Floats
    bits: Floats
    best_bits: Floats
    neutral_bits: Floats


class Zoo(NamedTuple):
    """The speakers who have trials of both kinds."""

    speaker: Ints
    mean_same_log10_lr: Floats
    mean_different_log10_lr: Floats


def lr_span(tally: Tally) -> tuple[float, float]:
    """A finite range of log10 LR that holds the trials, short of any that are absurdly far out."""
    finite = np.clip(tally.log10_lr[np.isfinite(tally.log10_lr)], -_WIDEST_LOG10_LR, _WIDEST_LOG10_LR)
    low, high = (float(finite[0]), float(finite[-1])) if len(finite) else (0.0, 0.0)
    return (low, high) if high - low > 1e-6 else (low - 1, high + 1)


def error_rates(tally: Tally) -> ErrorRates:
    """True operating points, kept closely in the tails, which a DET curve magnifies."""
    miss, false_alarm = tally.error_rates()
    levels = 1 / (1 + np.exp(np.linspace(-14, 14, _POINTS)))
    steps = np.concatenate([np.searchsorted(miss, levels), np.searchsorted(-false_alarm, -levels)])
    kept = np.unique(np.concatenate([[0, len(miss) - 1], steps - 1, steps]))
    return ErrorRates(false_alarm[kept], miss[kept])


def tippett(tally: Tally) -> Tippett:
    low, high = lr_span(tally)
    inside = tally.log10_lr[(low <= tally.log10_lr) & (tally.log10_lr <= high)]
    if len(inside) <= _POINTS:  # few enough to show every step
        grid = np.unique([low, high, *inside, *np.nextafter(inside, -np.inf), *np.nextafter(inside, np.inf)])
    else:
        grid = np.linspace(low, high, _POINTS)
    return Tippett(grid, tally.error_rates_at(np.nextafter(grid, np.inf))[0], tally.error_rates_at(grid)[1])


def distributions(tally: Tally, bins: int = 40) -> Distributions:
    edges = np.linspace(*lr_span(tally), bins + 1)
    values = np.clip(tally.log10_lr, edges[0], edges[-1])
    same, different = (np.histogram(values, edges, weights=w, density=True)[0] for w in (tally.same, tally.different))
    return Distributions(edges, same, different)


def pav(tally: Tally) -> Pav:
    best, starts = tally.pooled()
    ends = np.append(starts[1:], len(tally.log10_lr)) - 1
    given = np.column_stack([tally.log10_lr[starts], tally.log10_lr[ends]]).ravel()
    calibrated = np.repeat(best.log10_lr, 2)
    finite = (np.abs(given) <= _WIDEST_LOG10_LR) & np.isfinite(calibrated)
    return Pav(given[finite], calibrated[finite])


def cross_entropy(tally: Tally) -> CrossEntropy:
    odds = np.linspace(-3, 3, 49)
    one = np.ones(1, dtype=int)
    # Pooling LRs that agree to three decimals makes this quick, and moves no cost by a thousandth of a bit.
    values, starts = np.unique(tally.log10_lr.round(3), return_index=True)
    given = Tally(values, np.add.reduceat(tally.same, starts), np.add.reduceat(tally.different, starts))
    tallies = given, tally.pooled()[0], Tally(np.zeros(1), one, one)
    return CrossEntropy(odds, *(np.array([each.cross_entropy(prior) for prior in odds]) for each in tallies))


def zoo(log10_lr: Floats, speakers: Ints) -> Zoo:
    """`speakers` has two numbers per trial. A different-speaker trial counts for both of them."""
    log10_lr = np.clip(log10_lr, -_WIDEST_LOG10_LR, _WIDEST_LOG10_LR)
    same, count = speakers[:, 0] == speakers[:, 1], int(speakers.max()) + 1
    kinds = (speakers[same, 0], log10_lr[same]), (speakers[~same].ravel(), np.repeat(log10_lr[~same], 2))
    trials = np.array([np.bincount(who, minlength=count) for who, _ in kinds])
    sums = np.array([np.bincount(who, values, minlength=count) for who, values in kinds])
    both = np.flatnonzero(trials.all(axis=0))
    return Zoo(both, *(sums[:, both] / trials[:, both]))

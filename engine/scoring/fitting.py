"""Calibrates a backend on a population, with what is needed to cross-validate it and to say how sure it is."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from engine.domain.arrays import Bools, Floats, Ints
from engine.domain.corpus import Views
from engine.domain.errors import VoxcaseError
from engine.domain.progress import Progress, silent
from engine.runtime.parallel import each
from engine.scoring.bounds import equal_weights
from engine.scoring.calibration import Calibration, Method
from engine.scoring.fusion import AnyScorer, Fusion
from engine.scoring.trials import Trials

FEWEST_SPEAKERS = 8
_FOLDS = 6
_FOLD_PAIRS = list(combinations_with_replacement(range(_FOLDS), 2))
_REPLICATES = 100
_MOST_TRIALS = 20_000


@dataclass(frozen=True, slots=True, eq=False)
class Fit:
    """All that turns embeddings into LRs, with the embedded population that it rests on."""

    backend: AnyScorer
    views: Views
    as_known: Bools
    """Which views stand for known recordings. `as_questioned` may overlap with it."""
    as_questioned: Bools
    folds: Ints
    """Each speaker's."""
    calibration: Calibration
    held_out: Calibration
    """A stack: one for each pair of folds, fitted without the speakers of both."""
    replicates: Calibration
    """A stack, each fitted on speakers drawn with replacement."""

    def trials(self) -> Trials:
        return Trials.between(
            self.views, np.flatnonzero(self.as_known), np.flatnonzero(self.as_questioned), self.backend
        )

    def cross_validated(self, trials: Trials) -> Floats:
        """Unbounded log10 LRs, each from a calibration that saw neither of the trial's speakers."""
        low, high = np.sort(self.folds[trials.speakers], axis=1).T
        log10_lr = np.empty(len(low), np.float32)
        for index, (first, second) in enumerate(_FOLD_PAIRS):
            chosen = (low == first) & (high == second)
            scores = _scores(self.backend, trials, index)[chosen]
            log10_lr[chosen] = self.held_out[index].log10_lr(scores, trials.factors[chosen])
        return log10_lr


def calibrate(
    backend: AnyScorer,
    views: Views,
    as_known: Bools | None = None,
    as_questioned: Bools | None = None,
    method: Method = Method.LOGISTIC,
    progress: Progress = silent,
) -> Fit:
    """By default every view serves on both sides. Each pair of speakers weighs the same, however many trials it has.

    A fusion's weights are fitted here too, and cross-validated with the calibration.
    """
    known, questioned = (np.ones(len(views), bool) if side is None else side for side in (as_known, as_questioned))
    trials = Trials.between(views, np.flatnonzero(known), np.flatnonzero(questioned), backend).thinned(_MOST_TRIALS)
    same, weights = trials.same, equal_weights(trials.units)
    twice = np.isin(np.arange(views.speakers.max() + 1), trials.speakers[same])
    if twice.sum() < FEWEST_SPEAKERS:
        raise VoxcaseError(
            f"Calibration needs at least {FEWEST_SPEAKERS} speakers recorded on two occasions, "
            f"and this speech has {twice.sum()}."
        )
    female = np.isin(np.arange(len(twice)), views.speakers[views.female])
    folds = np.argsort(np.lexsort((female, twice))) % _FOLDS

    def weighted(counts: Ints | Bools) -> Floats:
        """Each trial's weight, with each speaker counted so many times."""
        first, second = counts.astype(float)[trials.speakers].T
        return weights * np.where(same, first, first * second)

    def fitted(plan: int) -> Calibration:
        scaled, speakers = weighted(plans[plan]), int(plans[plan][twice].sum())
        scores, used = _scores(backend, trials, plan - 1 if 0 < plan <= len(_FOLD_PAIRS) else None), scaled > 0
        return Calibration.fit(scores[used], trials.factors[used], same[used], scaled[used], speakers, method)

    rng = np.random.default_rng(0)
    plans: list[Ints | Bools] = [folds >= 0, *(~np.isin(folds, pair) for pair in _FOLD_PAIRS)]
    if isinstance(backend, Fusion):
        backend = backend.weighed(trials.parts, same, [weighted(counts) for counts in plans])
    plans += [_drawn(twice, rng) for _ in range(_REPLICATES)]
    whole, *rest = each(fitted, range(len(plans)), progress, "Calibrating")
    held_out, replicates = Calibration.stack(rest[:-_REPLICATES]), Calibration.stack(rest[-_REPLICATES:])
    return Fit(backend, views, known, questioned, folds, whole, held_out, replicates)


def _scores(backend: AnyScorer, trials: Trials, without: int | None) -> Floats:
    """As they would be had the speakers of one pair of folds, if one is named, taken no part in a fusion's weights."""
    if not isinstance(backend, Fusion):
        return trials.scores
    return trials.parts @ (backend.weights if without is None else backend.held_out[without])


def _drawn(twice: Bools, rng: np.random.Generator) -> Ints:
    """How often each speaker is drawn. Those with two occasions are drawn apart, so that there always are some."""
    drawn = [rng.choice(group, len(group)) for group in (np.flatnonzero(twice), np.flatnonzero(~twice))]
    return np.bincount(np.concatenate(drawn), minlength=len(twice))

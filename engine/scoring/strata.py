"""The validation that stands behind one LR: cross-validated trials in conditions like its two sides'."""

from functools import cached_property

import numpy as np

from engine.domain.arrays import Bools, Floats, Ints
from engine.domain.evidence import ChanceHits, Validation
from engine.domain.method_scores import DURATIONS
from engine.domain.voiceprints import WIDEBAND_HZ
from engine.scoring.bounds import elub
from engine.scoring.fitting import Fit
from engine.scoring.intervals import cllr_interval
from engine.scoring.metrics import summarise
from engine.scoring.quality import BANDWIDTH, SNR, SPEECH
from engine.scoring.trials import Trials

_SPEECH_S = np.array([2.5, 5, 10, 20, 40])
_SNR_DB = np.array([8, 18, 28])
_GRID = (len(_SPEECH_S), len(_SNR_DB), 2)
_TAIL_SHARE = 0.01
_FEWEST_COUNTED = 10


def classes_of(conditions: Floats) -> Ints:
    """Conditions in coarse classes, by net speech, noise and band."""
    speech = np.searchsorted(np.sqrt(_SPEECH_S[:-1] * _SPEECH_S[1:]), conditions[:, SPEECH])
    noise = np.searchsorted((_SNR_DB[:-1] + _SNR_DB[1:]) / 2, conditions[:, SNR])
    return np.ravel_multi_index((speech, noise, conditions[:, BANDWIDTH] > WIDEBAND_HZ), _GRID)


class Stratum:
    """Some cross-validated trials, and what they allow to be said."""

    def __init__(self, fit: Fit, trials: Trials) -> None:
        log10_lr, same, units = fit.cross_validated(trials), trials.same, trials.units
        self._same, self._different = log10_lr[same], np.sort(log10_lr[~same])
        self._trials = log10_lr, trials.speakers
        self._speakers = len(np.unique(trials.speakers))
        self._typical = np.median(fit.views.conditions[trials.rows], axis=0)
        self.log10_bounds = elub(self._same, units[same], log10_lr[~same], units[~same])
        self.different_spread = float(self._different.std())

    @cached_property
    def validation(self) -> Validation:
        known, questioned = (
            f"{side[SPEECH]:.0f} s of speech, {side[SNR]:.0f} dB above noise" for side in self._typical
        )
        description = f"Cross-validated trials, typically with {known} (known) and {questioned} (questioned)."
        metrics = summarise(np.clip(self._same, *self.log10_bounds), np.clip(self._different, *self.log10_bounds))
        return Validation(description, self._speakers, self._same, self._different, self.log10_bounds, metrics)

    def cllr_interval(self) -> tuple[float, float]:
        log10_lr, speakers = self._trials
        return cllr_interval(np.clip(log10_lr, *self.log10_bounds), speakers)

    @property
    def speakers_on_two_occasions(self) -> int:
        known, questioned = self._trials[1].T
        return len(np.unique(known[known == questioned]))

    def different_quantile(self, share: float) -> float:
        return float(self._different[int(share * (len(self._different) - 1))])

    def chance_hits(self, log10_lr: float, comparisons: int) -> ChanceHits:
        """Counted while ten or more trials are as high. Beyond that the tail is taken to fall exponentially."""
        trials = len(self._different)
        as_high = trials - int(np.searchsorted(self._different, log10_lr))
        anchor = min(_FEWEST_COUNTED, trials)
        if as_high >= anchor:
            return ChanceHits(comparisons * as_high / trials, modelled=False)
        tail = self._different[-max(int(_TAIL_SHARE * trials), 2 * anchor) :]
        scale = max(float(np.mean(tail - tail[0])), 1 / np.log(10))  # true LRs' tail falls as 1/LR or faster
        modelled = anchor * np.exp(-min((log10_lr - float(self._different[-anchor])) / scale, 600))
        return ChanceHits(float(comparisons * max(modelled, as_high) / trials), modelled=True)


class Strata:
    """Made when first asked for."""

    def __init__(self, fit: Fit) -> None:
        self._fit = fit
        self._made: dict[tuple[int, int], Stratum] = {}

    def __getitem__(self, classes: tuple[int, int]) -> Stratum:
        """For a known side's class and a questioned side's."""
        if classes not in self._made:
            fit = self._fit
            known, questioned = self._nearest(fit.as_known, classes[0]), self._nearest(fit.as_questioned, classes[1])
            self._made[classes] = Stratum(fit, Trials.between(fit.views, known, questioned, fit.backend))
        return self._made[classes]

    def _nearest(self, allowed: Bools, chosen_class: int) -> Ints:
        """From each occasion, the view most like the class."""
        speech, noise, wideband = np.unravel_index(chosen_class, _GRID)
        rows = np.flatnonzero(allowed)
        conditions, occasions = self._fit.views.conditions[rows], self._fit.views.occasions[rows]
        distances = (
            np.log2(conditions[:, SPEECH] / _SPEECH_S[speech]) ** 2
            + ((conditions[:, SNR] - _SNR_DB[noise]) / 10) ** 2
            + 0.5 * ((conditions[:, BANDWIDTH] > WIDEBAND_HZ) != wideband)
        )
        order = np.argsort(distances, kind="stable")
        return rows[order[np.unique(occasions[order], return_index=True)[1]]]


def whole_validation(fit: Fit) -> tuple[Validation, list[tuple[str, Validation]]]:
    """Over all of a fit's trials, and by the net speech of each trial's shorter side."""
    trials = fit.trials()
    shorter = fit.views.conditions[trials.rows, SPEECH].min(axis=1)
    parts = {text: trials[(shorter >= low) & (shorter < high)] for text, (low, high) in DURATIONS.items()}
    by_duration = [(text, Stratum(fit, part).validation) for text, part in parts.items() if len(set(part.same)) == 2]
    return Stratum(fit, trials).validation, by_duration

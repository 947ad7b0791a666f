"""The validation that stands behind one LR: cross-validated trials in conditions like its two sides'."""

from functools import cached_property

import numpy as np

from engine.domain.arrays import Bools, Floats, Ints
from engine.domain.evidence import Validation
from engine.domain.method_scores import DURATIONS
from engine.domain.voiceprints import WIDEBAND_HZ
from engine.scoring.bounds import elub
from engine.scoring.chance import NullDistribution
from engine.scoring.fitting import COHORT_SIZES, Fit
from engine.scoring.intervals import cllr_interval
from engine.scoring.metrics import summarise
from engine.scoring.quality import BANDWIDTH, SNR, SPEECH
from engine.scoring.trials import Trials, fair_pairs

_SPEECH_S = np.array([2.5, 5, 10, 20, 40])
_SNR_DB = np.array([8, 18, 28])
_GRID = (len(_SPEECH_S), len(_SNR_DB), 2)


def classes_of(conditions: Floats) -> Ints:
    """Conditions in coarse classes, by net speech, noise and band."""
    speech = np.searchsorted(np.sqrt(_SPEECH_S[:-1] * _SPEECH_S[1:]), conditions[:, SPEECH])
    noise = np.searchsorted((_SNR_DB[:-1] + _SNR_DB[1:]) / 2, conditions[:, SNR])
    return np.ravel_multi_index((speech, noise, conditions[:, BANDWIDTH] > WIDEBAND_HZ), _GRID)


class Stratum:
    """Some cross-validated trials, and what they allow to be said."""

    def __init__(self, fit: Fit, trials: Trials, remark: str = "") -> None:
        self._remark = remark
        log10_lr, same, units = fit.cross_validated(trials), trials.same, trials.units
        self._same, self._different = log10_lr[same], np.sort(log10_lr[~same])
        self._trials = log10_lr, trials.speakers
        self._speakers = len(np.unique(trials.speakers))
        self._typical = np.median(fit.views.conditions[trials.rows], axis=0)
        self.log10_bounds = elub(self._same, units[same], log10_lr[~same], units[~same])

    @cached_property
    def validation(self) -> Validation:
        known, questioned = (
            f"{side[SPEECH]:.0f} s of speech, {side[SNR]:.0f} dB above noise" for side in self._typical
        )
        description = f"Cross-validated trials, typically with {known} (known) and {questioned} (questioned)."
        description += self._remark
        metrics = summarise(np.clip(self._same, *self.log10_bounds), np.clip(self._different, *self.log10_bounds))
        return Validation(description, self._speakers, self._same, self._different, self.log10_bounds, metrics)

    def cllr_interval(self) -> tuple[float, float]:
        log10_lr, speakers = self._trials
        return cllr_interval(np.clip(log10_lr, *self.log10_bounds), speakers)

    @cached_property
    def null(self) -> NullDistribution:
        return NullDistribution.of(self._different)

    @property
    def speakers_on_two_occasions(self) -> int:
        known, questioned = self._trials[1].T
        return len(np.unique(known[known == questioned]))


class Strata:
    """Made when first asked for."""

    def __init__(self, fit: Fit) -> None:
        self._fit = fit
        self._made: dict[tuple[int, int, int], Stratum] = {}

    def __getitem__(self, key: tuple[int, int, int]) -> Stratum:
        """For a known side's class, a questioned side's, and a place in `COHORT_SIZES`."""
        if key not in self._made:
            fit, (known, questioned, level) = self._fit, key
            rows = self._nearest(fit.as_known, known), self._nearest(fit.as_questioned, questioned)
            size = COHORT_SIZES[level] if fit.normaliser.is_active else 0
            trials = fit.trial_maker.trials(fair_pairs(fit.views, *rows), size, fit.shift_prior)
            self._made[key] = Stratum(fit, trials, _simulation_in_words(size) if fit.normaliser.is_active else "")
        return self._made[key]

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


def _simulation_in_words(cohort_size: int) -> str:
    against = f"up to {cohort_size} other voices" if cohort_size else "no other voice"
    return f" They were measured against {against}, and most have a simulated difference of language or recording."


def whole_validation(fit: Fit) -> tuple[Validation, list[tuple[str, Validation]]]:
    """Over all of a fit's trials, and by the net speech of each trial's shorter side."""
    trials = fit.trials()
    shorter = fit.views.conditions[trials.rows, SPEECH].min(axis=1)
    parts = {text: trials[(shorter >= low) & (shorter < high)] for text, (low, high) in DURATIONS.items()}
    by_duration = [(text, Stratum(fit, part).validation) for text, part in parts.items() if len(set(part.same)) == 2]
    return Stratum(fit, trials).validation, by_duration

"""One questioned speaker against many known people: calibrated, bounded, and checked against the mass of scores."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.domain.arrays import Floats, Ints
from engine.domain.errors import SystemMismatch
from engine.domain.evidence import ChanceHits, LikelihoodRatio, Validation
from engine.domain.voiceprints import Gallery, Voiceprint
from engine.domain.voices import Sex
from engine.runtime.parallel import each
from engine.scoring.backend import Backend, Bank, pooled
from engine.scoring.calibration import factors_of, nearer_to_one
from engine.scoring.fitting import Fit
from engine.scoring.quality import quality_terms
from engine.scoring.scorer import ScoreBank
from engine.scoring.strata import Strata, Stratum, classes_of

_SEX_CODES = {Sex.MALE: 0, Sex.FEMALE: 1, Sex.UNKNOWN: -1}
FEWEST_FOR_A_MASS = 10
_MOST_IN_A_MASS = 4000
MASS_QUANTILE = 0.75
_BLOCK = 32_768
"""People calibrated at once, so that their arrays stay in the processor's cache."""


def prepared(fit: Fit, gallery: Gallery) -> Gallery:
    """The part of indexing that is done for each person alone, and can be kept."""
    if gallery.is_prepared:
        return gallery
    rows, conditions = pooled(gallery.embeddings, gallery.conditions, gallery.owners, fit.backend.merged)
    if isinstance(fit.backend, Backend):
        rows = fit.backend.prepared(rows, conditions)
    return Gallery(rows, conditions, np.arange(len(rows)), gallery.sexes, gallery.system, is_prepared=True)


class SuspectIndex:
    def __init__(self, fit: Fit, strata: Strata, gallery: Gallery) -> None:
        self.fit, self.strata, self._people = fit, strata, prepared(fit, gallery)
        self.terms, self.classes = quality_terms(self._people.conditions), classes_of(self._people.conditions)
        self._classes_met: set[int] = set()
        sexes = np.asarray(gallery.sexes, "U1")
        self.sexes = np.select([sexes == sex.value for sex in _SEX_CODES], list(_SEX_CODES.values())).astype(np.int8)

    def bank(self, people: Ints | slice) -> ScoreBank:
        backend, rows, conditions = self.fit.backend, self._people.embeddings[people], self._people.conditions[people]
        if isinstance(backend, Backend):
            return Bank(backend, rows, conditions, prepared=True)
        return backend.bank(rows, conditions)

    @cached_property
    def _bank(self) -> ScoreBank:
        return self.bank(slice(None))

    def compare(self, voiceprints: Sequence[Voiceprint], sex: Sex = Sex.UNKNOWN) -> Scores:
        """Each person's LR, which does not depend on who else is in the index. `voiceprints` are of one speaker.

        A known person's sex selects the calibration. Where it is not recorded, the questioned speaker's `sex` does.
        """
        speaker = Gallery.of([voiceprints])
        if speaker.system != self._people.system:
            raise SystemMismatch
        embedding, conditions = pooled(speaker.embeddings, speaker.conditions, speaker.owners, self.fit.backend.merged)
        raw, terms = self._bank.scores(embedding, conditions)[0], quality_terms(conditions)[0]
        sexes = np.where(self.sexes < 0, np.int8(_SEX_CODES[sex]), self.sexes)

        def calibrated(rows: slice) -> Floats:
            return self.fit.calibration.against_one(raw[rows], self.terms[rows], terms, sexes[rows])

        log10_lr = np.concatenate(list(each(calibrated, [slice(at, at + _BLOCK) for at in range(0, len(raw), _BLOCK)])))
        return Scores(self, raw, terms, int(classes_of(conditions)[0]), sexes, log10_lr)

    def search(self, voiceprints: Sequence[Voiceprint], sex: Sex = Sex.UNKNOWN) -> Scores:
        """The same, pulled back where this speaker resembles the mass of known people more than validation expects."""
        scores = self.compare(voiceprints, sex)
        sample = np.arange(0, len(self.sexes), 1 + len(self.sexes) // _MOST_IN_A_MASS)
        if len(sample) >= FEWEST_FOR_A_MASS and scores.questioned_class not in self._classes_met:
            # The strata are slow to make, so that is done on every core.
            list(each(scores.stratum, sample[np.unique(self.classes[sample], return_index=True)[1]].tolist()))
            self._classes_met.add(scores.questioned_class)
        groups = [sample, *(sample[self.sexes[sample] == code] for code in _SEX_CODES.values())]
        pull_back = max(0.0, *(_excess(scores, group) for group in groups))
        return replace(scores, unbounded_log10=scores.unbounded_log10 - pull_back, log10_pull_back=pull_back)


@dataclass(frozen=True, slots=True, eq=False)
class Scores:
    """Arrays hold one value for each person in the index."""

    index: SuspectIndex
    raw: Floats
    questioned_terms: Floats
    questioned_class: int
    sexes: Ints
    unbounded_log10: Floats
    log10_pull_back: float = 0.0

    def stratum(self, person: int) -> Stratum:
        return self.index.strata[int(self.index.classes[person]), self.questioned_class]

    def bounded_log10(self, person: int) -> float:
        """`lr(person).log10`, without the cost of its interval."""
        low, high = self.stratum(person).log10_bounds
        return min(max(float(self.unbounded_log10[person]), low), high)

    def lr(self, person: int) -> LikelihoodRatio:
        bounds, replicates = self.stratum(person).log10_bounds, self.index.fit.replicates
        value = float(self.unbounded_log10[person])
        sexes = np.array([False, True] if self.sexes[person] < 0 else [self.sexes[person] > 0])
        factors = factors_of(self.index.terms[[person] * len(sexes)], self.questioned_terms[None], sexes)
        by_sex = replicates.log10_lr(self.raw[person], factors)
        drawn = nearer_to_one(by_sex[:, 0], by_sex[:, -1])
        low, high = np.quantile(drawn, [0.025, 0.975]) - self.log10_pull_back
        low, high = np.clip([min(low, value), max(high, value)], *bounds)
        return LikelihoodRatio(value, bounds, (float(low), float(high)))

    def chance_hits(self, person: int, comparisons: int) -> ChanceHits:
        return self.stratum(person).chance_hits(float(self.unbounded_log10[person]), comparisons)

    def validation(self, person: int) -> Validation:
        return self.stratum(person).validation


def _excess(scores: Scores, people: Ints) -> float:
    if len(people) < FEWEST_FOR_A_MASS:
        return 0.0
    people = np.delete(people, np.argmax(scores.unbounded_log10[people]))  # the best may be the speaker
    _, first, members = np.unique(scores.index.classes[people], return_index=True, return_inverse=True)
    strata = [scores.stratum(person) for person in people[first]]
    expected = np.array([stratum.different_quantile(MASS_QUANTILE) for stratum in strata])[members]
    spreads = np.array([stratum.different_spread for stratum in strata])[members]
    return excess_over(scores.unbounded_log10[people], expected, spreads)


def excess_over(log10_lr: Floats, expected_quantiles: Floats, spreads: Floats) -> float:
    """How far the upper quartile of these log10 LRs lies above validation's, less its standard error."""
    excess = np.quantile(log10_lr - expected_quantiles, MASS_QUANTILE)
    return float(excess - 1.36 * spreads.mean() / np.sqrt(len(log10_lr)))  # 1.36: of a normal sample's quartile

"""The one path from embeddings to stated likelihood ratios, for search, linking, comparison and the classroom."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.domain.arrays import Floats
from engine.domain.evidence import LikelihoodRatio, Validation
from engine.domain.voiceprints import Gallery, Voiceprint
from engine.domain.voices import Sex
from engine.scoring.backend import pooled
from engine.scoring.calibration import isolation_of
from engine.scoring.chance import LEAST_SCALE, ChanceEstimate, NullDistribution
from engine.scoring.fitting import Fit, cohort_level
from engine.scoring.normalisation import Cohort, normalised, spread_sample
from engine.scoring.strata import Strata, Stratum, classes_of
from engine.scoring.voices import Voices

_ALIKE_PEOPLE = 15
"""A pair alone is validated as if the two probably shared a language or a mishap. A lone caller can share one with
only so many suspects unnoticed, since more would be each other's cohort. Fewer would make his leads less safe."""


class LrModel:
    """A fit, with the validation trials that bound its LRs."""

    def __init__(self, fit: Fit, strata: Strata | None = None) -> None:
        self.fit, self._strata = fit, Strata(fit) if strata is None else strata

    def likelihood_ratios(
        self,
        known: Voices,
        questioned: Voices,
        known_cohort: Cohort | None = None,
        questioned_cohort: Cohort | None = None,
    ) -> LikelihoodRatios:
        """Normalises, scores, calibrates and bounds. A side that is already normalised needs no cohort."""
        known, questioned = normalised(known, known_cohort), normalised(questioned, questioned_cohort)
        bank = self.fit.backend.bank(known.vectors, known.conditions)
        scores = bank.scores(questioned.vectors, questioned.conditions)
        unbounded_log10 = self.fit.calibration.log10_lrs(scores, known, questioned)
        return LikelihoodRatios(self, known.without_vectors(), questioned.without_vectors(), scores, unbounded_log10)

    def prepared(self, gallery: Gallery) -> Gallery:
        """Pools and projects each person's recordings. It depends on nobody else, so it can be kept."""
        if gallery.is_prepared:
            return gallery
        scorer = self.fit.backend
        embeddings, conditions = pooled(gallery.embeddings, gallery.conditions, gallery.owners, scorer.merged)
        vectors = scorer.projected(embeddings, conditions)
        return Gallery(vectors, conditions, np.arange(len(vectors)), gallery.sexes, gallery.system, is_prepared=True)

    def voices(self, gallery: Gallery) -> Voices:
        return Voices.of_gallery(self.prepared(gallery))

    def voice(self, voiceprints: Sequence[Voiceprint], sex: Sex = Sex.UNKNOWN) -> Voices:
        """One speaker, from one or more recordings."""
        return self.voices(Gallery.of([voiceprints], [sex]))

    def cohort(self, voices: Voices) -> Cohort | None:
        """From voices of which any may be one person's, such as a case's calls. Too many are sampled."""
        return self.fit.normaliser.cohort_of_voices(voices[spread_sample(len(voices))])

    def stratum(self, known: Voices, questioned: Voices) -> Stratum:
        """The validation trials that are most like this one pair."""
        level = cohort_level(min(known.cohort_sizes[0], questioned.cohort_sizes[0]))
        return self._strata[int(classes_of(known.conditions)[0]), int(classes_of(questioned.conditions)[0]), level]

    def chance(self, comparisons: int, voices: int, cohort_size: int) -> ChanceEstimate:
        """As validation has it, before the case's own scores are seen. `cohort_size` is the smaller side's."""
        null = self.fit.nulls[cohort_level(cohort_size)] if self.fit.nulls else self._null_of_format_1
        isolation, alike = float(isolation_of(cohort_size, cohort_size)), min(_ALIKE_PEOPLE * voices / comparisons, 1)
        least_scale = max(isolation**2 * alike, LEAST_SCALE)
        prior_scale = max(1 - isolation * (1 - alike), least_scale)
        return ChanceEstimate(null, comparisons, voices, prior_scale, least_scale, prior_scale)

    @cached_property
    def _null_of_format_1(self) -> NullDistribution:
        """Such a system, which an old validation keeps, has none stored."""
        return Stratum(self.fit, self.fit.trials()).null


@dataclass(frozen=True, slots=True, eq=False)
class LikelihoodRatios:
    """The arrays are (questioned, known). `ratios[i]` is one questioned voice's, whose methods take a known person."""

    model: LrModel
    known: Voices
    questioned: Voices
    raw: Floats
    """These are scores, not yet LRs."""
    unbounded_log10: Floats

    def __getitem__(self, row: int) -> LikelihoodRatios:
        questioned = self.questioned[row : row + 1]
        return replace(self, questioned=questioned, raw=self.raw[row], unbounded_log10=self.unbounded_log10[row])

    @property
    def cohort_size(self) -> int:
        """The number of other people behind the smaller side's normalisation."""
        return int(min(np.median(self.known.cohort_sizes), np.median(self.questioned.cohort_sizes)))

    def stratum(self, person: int) -> Stratum:
        return self.model.stratum(self.known[person : person + 1], self.questioned)

    def bounded_log10(self, person: int) -> float:
        """This is `lr(person).log10`, without the cost of its interval."""
        low, high = self.stratum(person).log10_bounds
        return min(max(float(self.unbounded_log10[person]), low), high)

    def lr(self, person: int) -> LikelihoodRatio:
        bounds, value = self.stratum(person).log10_bounds, float(self.unbounded_log10[person])
        low, high = np.clip(self.unbounded_interval(person), *bounds)
        return LikelihoodRatio(value, bounds, (float(low), float(high)))

    def unbounded_interval(self, person: int) -> tuple[float, float]:
        """The 95 % interval of the log10 LR, from calibrations on resampled speakers."""
        one, value = slice(person, person + 1), float(self.unbounded_log10[person])
        drawn = self.model.fit.replicates.log10_lrs(self.raw[None, one], self.known[one], self.questioned)
        low, high = np.quantile(drawn, [0.025, 0.975])
        return min(float(low), value), max(float(high), value)

    def validation(self, person: int) -> Validation:
        return self.stratum(person).validation

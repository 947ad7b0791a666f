"""One questioned speaker against many known people."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.domain.arrays import Floats, Ints
from engine.domain.errors import SystemMismatch
from engine.domain.voiceprints import Gallery, Voiceprint
from engine.domain.voices import Sex
from engine.scoring.likelihood_ratios import LikelihoodRatios, LrModel
from engine.scoring.normalisation import Cohort, normalised, spread_sample
from engine.scoring.scorer import ScoreBank
from engine.scoring.voices import Voices

SHORTLIST = 128
"""Only the people with the highest scores are normalised and calibrated, which keeps a search of millions quick."""
_LARGEST_COHORT = 1000
_MOST_REMEMBERED = 100_000


@dataclass(frozen=True, slots=True, eq=False)
class Shortlist:
    """Place i of `ratios` is person `people[i]` of the index."""

    people: Ints
    ratios: LikelihoodRatios

    @property
    def best_first(self) -> list[int]:
        """Places, by the unbounded LR."""
        places: list[int] = np.argsort(-self.ratios.unbounded_log10, kind="stable").tolist()
        return places


class SuspectIndex:
    def __init__(self, model: LrModel, gallery: Gallery) -> None:
        self.model, self._system, self._people = model, gallery.system, model.voices(gallery)
        self._remembered: dict[int, tuple[Floats, int]] = {}

    def __len__(self) -> int:
        return len(self._people)

    def compare(self, voiceprints: Sequence[Voiceprint], sex: Sex = Sex.UNKNOWN) -> LikelihoodRatios:
        """Each person's LR as a pair alone, which does not depend on who else is in the index.

        `voiceprints` are of one speaker. Where a known person's sex is not recorded, `sex` selects the calibration.
        """
        return self.model.likelihood_ratios(self._people, self._speaker(voiceprints, sex))[0]

    def search(
        self, voiceprints: Sequence[Voiceprint], sex: Sex = Sex.UNKNOWN, cohort: Cohort | None = None
    ) -> Shortlist:
        """The known people are normalised against each other, and the speaker against `cohort`."""
        speaker = normalised(self._speaker(voiceprints, sex), cohort)
        people = np.arange(len(self))
        if len(self) > SHORTLIST:
            scores = self._bank.scores(speaker.vectors, speaker.conditions)[0]
            people = np.sort(np.argpartition(scores, -SHORTLIST)[-SHORTLIST:])
        return Shortlist(people, self.model.likelihood_ratios(self.normalised(people), speaker)[0])

    @cached_property
    def cohort_members(self) -> Ints:
        return spread_sample(len(self), _LARGEST_COHORT)

    @cached_property
    def cohort(self) -> Cohort | None:
        return self.model.fit.normaliser.cohort_of_suspects(self._people[self.cohort_members])

    def normalised(self, people: Ints) -> Voices:
        """In a large search the same people come up again and again, so they are remembered."""
        if not self.cohort:
            return self._people[people]
        if len(self._remembered) > _MOST_REMEMBERED:
            self._remembered = {}
        remembered = self._remembered
        if new := [person for person in people.tolist() if person not in remembered]:
            made = self.cohort.normalised(self._people[new])
            remembered.update(zip(new, zip(made.vectors, made.cohort_sizes, strict=True), strict=True))
        vectors, sizes = map(np.array, zip(*map(remembered.__getitem__, people.tolist()), strict=True))
        return replace(self._people[people], vectors=vectors, cohort_sizes=sizes)

    @cached_property
    def _bank(self) -> ScoreBank:
        return self.model.fit.backend.bank(self._people.vectors, self._people.conditions)

    def _speaker(self, voiceprints: Sequence[Voiceprint], sex: Sex) -> Voices:
        if any(voiceprint.system != self._system for voiceprint in voiceprints):
            raise SystemMismatch
        return self.model.voice(voiceprints, sex)

"""A calibration for one case: a population heard as its known side and as its questioned side."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.domain.arrays import Bools
from engine.domain.corpus import Views
from engine.domain.populations import Adaptation
from engine.domain.progress import Progress, silent
from engine.domain.voiceprints import Conditions, Gallery, Voiceprint
from engine.domain.voices import Sex
from engine.scoring.adaptation import adapted
from engine.scoring.backend import pooled
from engine.scoring.calibration import Method
from engine.scoring.fitting import Fit, calibrate
from engine.scoring.fusion import AnyScorer
from engine.scoring.index import Scores, SuspectIndex
from engine.scoring.scorer import Merging, averaged
from engine.scoring.strata import Strata, Stratum

LONGEST_IMITATED_S = 40.0
"""More speech than this earns a case no more confidence, which keeps its validation quick."""
_USUAL_RANGE = (0.1, 0.9)


@dataclass(frozen=True, slots=True, eq=False)
class CaseData:
    """All that the fit is computed from, beside the system's own scorer. Speakers are only numbers here."""

    views: Views
    as_known: Bools
    """The other views stand for the questioned side."""
    adapting: Views
    """Of other speakers than `views`, so no trial's own speakers shape the PLDA."""
    adaptation: str
    method: str

    def fitted(self, backend: AnyScorer, progress: Progress = silent) -> CaseFit:
        backend = adapted(backend, self.adapting, Adaptation(self.adaptation))
        fit = calibrate(backend, self.views, self.as_known, ~self.as_known, Method(self.method), progress)
        return CaseFit(self, fit)


@dataclass(frozen=True, slots=True, eq=False)
class CaseFit:
    data: CaseData
    fit: Fit

    def stratum(self) -> Stratum:
        return Stratum(self.fit, self.fit.trials())

    @property
    def sex(self) -> Sex:
        """Unknown where the population has both."""
        female = self.data.views.female
        return Sex.FEMALE if female.all() else Sex.UNKNOWN if female.any() else Sex.MALE

    def compare(self, known: Sequence[Voiceprint], questioned: Voiceprint, sex: Sex) -> Scores:
        """For person 0. The calibration has seen a narrow range of conditions, and is never carried beyond it."""
        gallery = Gallery.of(
            [[self._within(as_one(known, self.fit.backend.merged), self.fit.as_known)]], [self.sex or sex]
        )
        index = SuspectIndex(self.fit, _OneStratum(self.stratum()), gallery)
        return index.compare([self._within(questioned, self.fit.as_questioned)])

    def _within(self, voiceprint: Voiceprint, side: Bools) -> Voiceprint:
        low, high = np.quantile(self.fit.views.conditions[side], _USUAL_RANGE, axis=0)
        conditions = Conditions(*np.clip(voiceprint.conditions.as_row(), low, high).tolist())
        return Voiceprint(voiceprint.embedding, conditions, voiceprint.system)


class _OneStratum(Strata):
    """Every trial was made like the case, so all of them stand behind its LR."""

    def __init__(self, stratum: Stratum) -> None:
        self._stratum = stratum

    def __getitem__(self, classes: tuple[int, int]) -> Stratum:
        return self._stratum


def as_one(voiceprints: Sequence[Voiceprint], merged: Merging = averaged) -> Voiceprint:
    """One person's recordings, pooled as scoring pools them."""
    person = Gallery.of([voiceprints])
    embeddings, conditions = pooled(person.embeddings, person.conditions, person.owners, merged)
    return Voiceprint(embeddings[0], Conditions(*conditions[0].tolist()), person.system)

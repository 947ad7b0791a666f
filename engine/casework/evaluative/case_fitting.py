"""The work of validating for a case: simulate both sides, adapt, calibrate and cross-validate."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from engine.casework.context import Context
from engine.casework.evaluative.channel_simulation import described, simulation_of
from engine.casework.evaluative.lookalikes import SpeakerGallery, findings
from engine.casework.evaluative.pairs import SNR_DB, SPEECH_RATIO, Pair
from engine.casework.evaluative.population_match import matches
from engine.casework.evaluative.population_views import Excerpt, MemberEmbedding, assembled, embedded
from engine.casework.evaluative.populations import labelled, selected
from engine.domain.arrays import Floats
from engine.domain.comparisons import ConditionMatch
from engine.domain.errors import VoxcaseError
from engine.domain.evidence import Validation
from engine.domain.populations import (
    Adaptation,
    Member,
    Population,
    SavedValidation,
    Selection,
    ValidationPlan,
    occasions_in_doubt,
    speakers_of,
)
from engine.domain.progress import Progress
from engine.domain.voiceprints import Conditions
from engine.domain.voices import Sex
from engine.scoring.adaptation import check_adaptable
from engine.scoring.calibration import Method
from engine.scoring.case_fit import CaseData, CaseFit
from engine.scoring.fitting import FEWEST_SPEAKERS
from engine.scoring.quality import SNR, SPEECH
from engine.store import codec, populations
from engine.store.case_validations import Roster

if TYPE_CHECKING:
    from engine.systems.system import System

_SIDES = ("Known", "Questioned")


@dataclass(frozen=True, slots=True)
class NewValidation:
    saved: SavedValidation
    """It has no name or hash yet."""
    fit: CaseFit
    trials: Validation
    roster: Roster


class CaseFitting:
    def __init__(self, context: Context, system: System, pair: Pair, plan: ValidationPlan, progress: Progress) -> None:
        if plan.calibration not in list(Method):
            raise VoxcaseError(f"There is no calibration “{plan.calibration}”. Choose {' or '.join(Method)}.")
        if plan.adapt_with and plan.adaptation is Adaptation.NONE:
            raise VoxcaseError("A population is named for the adaptation, but no kind of adaptation is chosen.")
        check_adaptable(system.fit.backend, plan.adaptation)
        self._context, self._system, self._pair, self._plan, self._progress = context, system, pair, plan, progress
        self._sides, self._options = pair.sides(), (plan.known, plan.questioned)
        sex = self._sides[1].sex
        if sex and plan.selection.sex not in (sex, Sex.UNKNOWN):
            raise VoxcaseError(f"The questioned voice is recorded as {sex.name.lower()}, so its population must be.")
        self._selection = replace(plan.selection, sex=sex or plan.selection.sex)
        self._voices = pair.plainest_known, pair.questioned
        self._simulations = [
            simulation_of(context, *side) for side in zip(self._voices, self._sides, self._options, strict=True)
        ]
        self._notices: list[str] = []

    def run(self) -> NewValidation:
        plan, pair, system = self._plan, self._pair, self._system
        with self._context.store.reading() as db:
            population, members = populations.get(db, plan.selection.population), labelled(db, self._selection)
            other = populations.get(db, plan.adapt_with) if plan.adapt_with else population
        self._check_members(members)
        simulated = self._simulated(members)
        simulated, aside = self._adapting(simulated, population, other)
        (views, names), as_known = assembled(simulated), np.array([view.side == 0 for view in simulated])
        adapting, adapting_names = assembled(aside) if aside else (views[np.arange(0)], ())
        steps = [self._described(0, views.conditions[as_known]), self._described(1, views.conditions[~as_known])]
        data = CaseData(views, as_known, adapting, plan.adaptation.value, plan.calibration)
        fit = data.fitted(system.fit.backend, self._progress)
        stratum, used = fit.stratum(), [view.member for view in (*simulated, *aside)]
        roster = Roster(
            speakers=names,
            adapting=adapting_names,
            cleared=plan.selection.cleared,
            cleared_of=pair.suspect.id,
            population_ids=tuple({population.id: 0, other.id: 0}),
            member_ids=tuple(dict.fromkeys(member.id for member in used)),
            originals=tuple(dict.fromkeys(member.sha256 for member in used)),
        )
        duplicates = SpeakerGallery(system, views[as_known], names).duplicates()
        twice, inside = stratum.speakers_on_two_occasions, like_suspect(system, fit, roster, pair)
        if aside:
            kind = "CORAL" if plan.adaptation is Adaptation.CORAL else "interpolation"
            origin = "set aside from the population" if other == population else f"of “{other.name}” ({other.source})"
            steps.append(f"PLDA adapted by {kind} on {len(adapting_names)} voices {origin}, who are in no trial.")
        saved = SavedValidation(
            id=codec.new_id(),
            case_id=pair.case_id,
            name="",
            created_at=codec.now(),
            sha256="",
            system=system.card.name,
            fingerprint=system.fingerprint,
            population=_in_words(population, self._selection, [view.member for view in simulated]),
            simulation=tuple(steps),
            known=self._sides[0],
            questioned=self._sides[1],
            calibration=plan.calibration,
            adaptation=plan.adaptation,
            speakers=len(names),
            on_two_occasions=twice,
            metrics=stratum.validation.metrics,
            cllr_interval=stratum.cllr_interval(),
            log10_bounds=stratum.log10_bounds,
            notices=(*findings(len(names), twice, duplicates, inside).notices, *self._notices),
            matches=(*self._matches(0, simulated), *self._matches(1, simulated)),
        )
        return NewValidation(saved, fit, stratum.validation, roster)

    def _check_members(self, members: Sequence[Member]) -> None:
        """Refuses unsuitable members before any long work is done."""
        facts = self._pair.questioned.exhibit.facts
        if inside := next((member for member in members if member.sha256 == facts.sha256), None):
            raise VoxcaseError(f"{facts.name} is itself in the population. Leave out the speaker {inside.speaker}.")
        known, questioned = self._sides
        if (sex := questioned.sex or known.sex) and all(member.sex != sex for member in members):
            raise VoxcaseError(f"The suspect is recorded as {sex.name.lower()}, and nobody in this selection is.")
        if (spoken := questioned.language) and any(one.language.casefold() != spoken.casefold() for one in members):
            self._notices.append(
                f"Not all of the population is recorded as speaking {spoken}, as the questioned voice is."
            )
        if doubt := occasions_in_doubt(members):
            raise VoxcaseError(doubt)
        if (twice := sum(speaker.occasions > 1 for speaker in speakers_of(members))) < FEWEST_SPEAKERS:
            raise VoxcaseError(
                f"A validation needs at least {FEWEST_SPEAKERS} speakers recorded on two occasions, "
                f"and this selection has {twice}."
            )

    def _simulated(self, members: Sequence[Member]) -> list[MemberEmbedding]:
        """A telephone call cannot be made wideband, so it is left out of a wideband side."""
        made = embedded(self._context, self._system, members, self._simulations, self._progress)
        wideband = [side.conditions.is_wideband for side in self._sides]
        views = [view for view in made if Conditions(*view.row[1:5]).is_wideband == wideband[view.side]]
        for side, name in enumerate(_SIDES):
            lost = len(members) - sum(view.side == side for view in views)
            cause = "they are too short or too noisy" + (", or are not wideband" if wideband[side] else "")
            if lost == len(members):
                raise VoxcaseError(f"None of the recordings can stand for the {name.lower()} side: {cause}.")
            if lost:
                self._notices.append(f"{lost} of the recordings cannot stand for the {name.lower()} side: {cause}.")
        return views

    def _adapting(
        self, simulated: list[MemberEmbedding], population: Population, other: Population
    ) -> tuple[list[MemberEmbedding], list[MemberEmbedding]]:
        """Returns the views for the trials, and those for the adaptation. No speaker is in both."""
        if self._plan.adaptation is Adaptation.NONE:
            return simulated, []
        if other == population:
            chosen = set(sorted({view.speaker for view in simulated})[2::3])
            aside = [view for view in simulated if view.speaker in chosen]
            simulated = [view for view in simulated if view.speaker not in chosen]
        else:
            aside = self._strangers(self._views_of(other), simulated)
        if (count := len({view.speaker for view in aside})) < FEWEST_SPEAKERS:
            raise VoxcaseError(
                f"An adaptation needs at least {FEWEST_SPEAKERS} voices, and {count} are left. They must be neither "
                "the case's own nor, by name, file or sound, those of the validation's trials."
            )
        return simulated, aside

    def _views_of(self, other: Population) -> list[MemberEmbedding]:
        """Unlabelled calls are taken to be like the case already."""
        with self._context.store.reading() as db:
            members = selected(db, Selection(other.id))
        members = [
            member
            for member in members
            if Sex.UNKNOWN in (member.sex, self._selection.sex) or member.sex == self._selection.sex
        ]
        named, calls = [one for one in members if one.speaker], [one for one in members if not one.speaker]
        if self._plan.adaptation is Adaptation.INTERPOLATION and not named:
            raise VoxcaseError(f"Interpolation needs labelled speakers, and “{other.name}” has none. Use CORAL.")
        views = self._simulated(named) if named else []
        if self._plan.adaptation is Adaptation.CORAL:
            as_recorded = [Excerpt(self._simulations[1].seconds)]
            views += embedded(self._context, self._system, calls, as_recorded, self._progress)
        return views

    def _strangers(self, views: list[MemberEmbedding], simulated: list[MemberEmbedding]) -> list[MemberEmbedding]:
        if not views:
            return []
        gallery, (known, questioned) = SpeakerGallery(self._system, *assembled(views)), self._pair.voiceprints()
        others = [known, [questioned], *SpeakerGallery(self._system, *assembled(simulated)).voices]
        familiar = {name for voice in others for name in gallery.like(voice)} | {view.speaker for view in simulated}
        files = {view.member.sha256 for view in simulated}
        files |= {one.exhibit.facts.sha256 for one in (self._pair.questioned, *self._pair.known)}
        familiar |= {view.speaker for view in views if view.member.sha256 in files}
        if count := len(familiar & set(gallery.names)):
            self._notices.append(
                f"{count} of the adaptation's voices may be in the trials or the case, and are left out."
            )
        return [view for view in views if view.speaker not in familiar]

    def _described(self, side: int, reached: Floats) -> str:
        """Refuses a population that stayed easier than the case, and points out one that is harder."""
        simulation = self._simulations[side]
        name, wanted = _SIDES[side].lower(), simulation.target
        speech_s, snr_db = np.median(reached, axis=0)[[SPEECH, SNR]]
        if snr_db > wanted.snr_db + SNR_DB:
            raise VoxcaseError(
                f"The population cannot be made as noisy as the {name} side: it measures {snr_db:.0f} dB, and the "
                f"case {wanted.snr_db:.0f} dB. Try the other source of noise."
            )
        if snr_db < wanted.snr_db - SNR_DB or speech_s * SPEECH_RATIO < simulation.seconds:
            self._notices.append(
                f"The population's recordings are shorter or noisier than the {name} side. "
                "The case gets no credit for being better."
            )
        return described(_SIDES[side], simulation, self._sides[side], self._options[side])

    def _matches(self, side: int, simulated: Sequence[MemberEmbedding]) -> Iterator[ConditionMatch]:
        exhibit, voice = self._voices[side].exhibit, self._voices[side].voice
        speech = self._context.recording(exhibit).cut(exhibit.speech(voice))
        reached = [(view.member, Conditions(*view.row[1:5])) for view in simulated if view.side == side]
        return matches(self._context, speech, self._simulations[side], side, reached, self._progress)


def like_suspect(system: System, fit: CaseFit, roster: Roster, pair: Pair) -> tuple[str, ...]:
    """Returns the validation's speakers who may be the suspect, and have not been cleared of being this one."""
    data, known = fit.data, pair.voiceprints()[0]
    cleared = roster.cleared if roster.cleared_of == pair.suspect.id else ()
    groups = (data.views[data.as_known], roster.speakers), (data.adapting, roster.adapting)
    galleries = [SpeakerGallery(system, views, names) for views, names in groups if len(views)]
    return tuple(name for gallery in galleries for name in gallery.like_suspect(pair.suspect.name, known, cleared))


def _occasions_in_words(members: Sequence[Member]) -> str:
    """Only a speaker with several recordings gives same-speaker trials."""
    paired = [one for speaker in speakers_of(set(members)) if len(speaker.members) > 1 for one in speaker.members]
    stated = sum(one.occasion_stated for one in paired)
    if stated == len(paired):
        return "The occasions on which they were recorded are as stated with the recordings."
    if not stated:
        return "No occasions were stated with the recordings; the examiner affirms that each is a separate occasion."
    return (
        f"Occasions were stated with {stated:,} of the recordings; the examiner affirms that each of another "
        f"{len(paired) - stated:,} is a separate occasion."
    )


def _in_words(population: Population, selection: Selection, members: Sequence[Member]) -> str:
    languages = sorted({member.language or "language not recorded" for member in members})
    sexes = " and ".join(sorted({member.sex.name.lower() for member in members}))
    speakers, recordings = len({member.speaker for member in members}), len(set(members))
    sentences = [
        f"“{population.name}”: {population.source.rstrip('.')}.",
        f"{speakers:,} of its {population.speakers:,} speakers were used ({sexes}; {', '.join(languages)}), "
        f"in {recordings:,} recordings.",
        _occasions_in_words(members),
    ]
    if filters := replace(selection, sex=Sex.UNKNOWN, language="").in_words():
        sentences.append(filters)
    if left_out := len(set(selection.without)):
        sentences.append(f"The examiner left out {left_out} by name.")
    if cleared := len(set(selection.cleared)):
        sentences.append(f"The examiner knows {cleared}, whatever their likeness, not to be the suspect.")
    return " ".join(sentences)

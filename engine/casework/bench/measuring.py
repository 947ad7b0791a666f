"""Measures both voices, and a population's speakers, in one band and with the same settings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.casework.bench.voices import NotedVoices
from engine.casework.context import Context
from engine.casework.evaluative.population_measures import measured
from engine.casework.evaluative.populations import labelled
from engine.domain.arrays import Floats
from engine.domain.errors import BadInput, TooLittleSpeech, VoxcaseError
from engine.domain.notes import Measured
from engine.domain.phonetics import Measure, Measurements
from engine.domain.populations import Member, Selection
from engine.domain.progress import Progress
from engine.domain.recording import Recording
from engine.domain.spans import Spans, total_s
from engine.domain.voiceprints import MIN_SPEECH_S
from engine.phonetics.description import VERSION, Analysis, describe
from engine.speech.conditions import measure_conditions
from engine.store import exhibits, populations


def measure(context: Context, voices: NotedVoices, selection: Selection | None, progress: Progress) -> Measured:
    """A known recording with too little speech is left out. Voices of known sex keep the population to that sex."""
    exhibit, voice = voices.questioned
    if (speech_s := total_s(exhibit.speech(voice))) < MIN_SPEECH_S:
        raise BadInput(exhibit.facts.name, str(TooLittleSpeech(speech_s, MIN_SPEECH_S)))
    taken = [(exhibit, voice) for exhibit, voice in voices.all if total_s(exhibit.speech(voice)) >= MIN_SPEECH_S]
    if len(taken) < 2:
        raise VoxcaseError("None of the suspect's recordings has enough of their speech to measure.")
    progress("Measuring the voices", 0, 1)
    heard = [(context.recording(exhibit), exhibit.speech(voice)) for exhibit, voice in taken]
    analysis = Analysis(not all(_is_wideband(*one) for one in heard), voices.sex)
    made = Measurements(
        describe(heard[:1], analysis),
        describe(heard[1:], analysis),
        analysis.telephone_band,
        analysis.formant_settings.ceiling_hz,
    )
    bases = {exhibit.facts.sha256: exhibits.basis(exhibit, voice) for exhibit, voice in taken}
    if selection:
        selection = replace(selection, sex=selection.sex or voices.sex)
        with context.store.reading() as db:
            population, members = populations.get(db, selection.population), labelled(db, selection)
        inside = {member.speaker for member in members if member.sha256 in bases}
        speakers = _speakers(context, [one for one in members if one.speaker not in inside], analysis, progress)
        about = [f"“{population.name}”: {population.source.rstrip('.')}.", selection.in_words()]
        made = replace(made, population=" ".join(filter(None, about)), speakers=speakers)
    return Measured(made, bases)


def _is_wideband(recording: Recording, speech: tuple[Spans, ...]) -> bool:
    samples = recording.cut(speech)
    return bool(samples.any()) and measure_conditions(samples).is_wideband


def _speakers(
    context: Context, members: Sequence[Member], analysis: Analysis, progress: Progress
) -> tuple[dict[Measure, float], ...]:
    """A speaker's value is the mean of their recordings'. A call cannot stand beside wideband voices."""

    def values(member: Member, recording: Recording) -> Floats:
        is_comparable = analysis.telephone_band or _is_wideband(recording, member.speech)
        found = describe([(recording, member.speech)], analysis).values if is_comparable else {}
        return np.array([found.get(measure, 0) for measure in Measure] + [measure in found for measure in Measure])

    key = f"phonetics {VERSION} {analysis.formant_settings.ceiling_hz} {len(analysis.formants)}"
    rows = defaultdict(list)
    for member, row in zip(members, measured(context, members, key, values, progress), strict=True):
        rows[member.speaker].append(row)
    totals = (np.sum(theirs, axis=0).reshape(2, -1).T.tolist() for theirs in rows.values())
    means = (
        {measure: round(total / count, 2) for measure, (total, count) in zip(Measure, theirs, strict=True) if count}
        for theirs in totals
    )
    if not (speakers := sorted(filter(None, means), key=lambda one: list(one.values()))):  # the names' order is lost
        raise VoxcaseError("None of the population can be measured beside these voices. They may all be narrowband.")
    return tuple(speakers)

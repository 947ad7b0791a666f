"""Proposes the suspect's voice in interviews, by finding the officers who are heard with several suspects."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from engine.casework.batches import run_batch
from engine.casework.context import Context
from engine.casework.suspects.enrolment import KnownRecording
from engine.domain.errors import Refusal
from engine.domain.links import CHANCE_SHARE
from engine.domain.progress import Progress
from engine.domain.voiceprints import Gallery, Voiceprint
from engine.domain.voices import Diarization, Sex
from engine.scoring.grouping import Groups
from engine.scoring.linking import Linker
from engine.scoring.pairs import Pairs
from engine.store import suspects


@dataclass(frozen=True, slots=True)
class Interview:
    known: KnownRecording
    diarization: Diarization
    recurring: tuple[str, ...]
    """The labels of the voices that are also heard in another suspect's interview."""

    @property
    def proposed(self) -> str:
        """Returns the label of the one voice that does not recur. It is empty unless there is exactly one."""
        rest = [voice.label for voice in self.diarization.voices if voice.label not in self.recurring]
        return rest[0] if len(rest) == 1 else ""


def interviews(context: Context, recordings: Sequence[KnownRecording], progress: Progress) -> list[Interview]:
    """Returns those of the recordings that hold several voices. Nothing is stored, and no score is given out."""
    system = context.system

    def hear(known: KnownRecording, progress: Progress) -> tuple[KnownRecording, Diarization, dict[str, Voiceprint]]:
        recording = context.decode(known.path, coding=known.coding)
        found, prints = context.diarizer.diarize(recording, progress=progress), {}
        for voice in found.voices:
            with suppress(Refusal):
                prints[voice.label] = system.voiceprint(recording, found.usable_speech(voice))
        return known, found, prints

    batch = run_batch(recordings, lambda one: one.name, hear, lambda _, got: got, progress, "Finding voices")
    heard = [one for one in batch.done if len(one[1].voices) > 1]
    voices = [(place, label) for place, (_, _, prints) in enumerate(heard) for label in prints]
    names, recurring = [suspects.name_key(heard[place][0].name) for place, _ in voices], set()
    if len(set(names)) > 1:
        sexes = [Sex.UNKNOWN] * len(voices)

        def apart() -> Groups:
            return Groups([str(place) for place, _ in voices], sexes, ())

        gallery = Gallery.of([[heard[place][2][label]] for place, label in voices], sexes)
        groups = apart()
        for first, second, _ in (
            Linker(Pairs(system.model, gallery, None), CHANCE_SHARE, [], progress).join(apart, {}).links
        ):
            groups.join(first, second)
        recurring = {voice for at, voice in enumerate(voices) if len({names[one] for one in groups.members(at)}) > 1}
    return [
        Interview(known, found, tuple(label for label in prints if (place, label) in recurring))
        for place, (known, found, prints) in enumerate(heard)
    ]

"""What is read from many transcripts at once. It describes, and none of it enters an LR."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from engine.casework.transcripts.derived import TRANSCRIPT
from engine.casework.transcripts.reading import ExhibitTranscript, read_transcript
from engine.domain.errors import BadInput, Refusal, VoxcaseError
from engine.domain.progress import Progress
from engine.domain.workspace import Exhibit, ExhibitVoice
from engine.store import derived, exhibits, suspects
from engine.store.library import Database
from engine.store.transcripts import lead_voices, transcribed_known_recordings
from engine.transcription.idiolect import SharedWording, shared_wording
from engine.transcription.languages import LANGUAGES, known_code
from engine.transcription.scripts import Phrase, group_by_script

_MOST_OTHER_CALLS = 2_000
"""More would not change what counts as rare."""


@dataclass(frozen=True, slots=True)
class Script:
    exhibits: tuple[Exhibit, ...]
    phrases: tuple[Phrase, ...]


@dataclass(frozen=True, slots=True)
class Idiolect:
    exhibits: tuple[Exhibit, ...]
    """The first voice's and the second's."""
    wording: list[SharedWording]


@dataclass(frozen=True, slots=True)
class SpokenLanguage:
    exhibit: Exhibit
    voice: ExhibitVoice
    language: str
    """It is what the user recorded or else what the machine heard, and is empty for "not sure"."""
    mismatches: tuple[str, ...]

    @property
    def text(self) -> str:
        return f"{self.language} ({'set' if self.voice.language else 'machine'})" if self.language else "not sure"


def each_transcript(db: Database, exhibit_ids: Sequence[str], progress: Progress) -> Iterator[ExhibitTranscript]:
    for done, exhibit_id in enumerate(exhibit_ids):
        progress("Reading the transcripts", done, len(exhibit_ids))
        if read := read_transcript(db, exhibit_id):
            yield read


def of_case(db: Database, case_id: str, progress: Progress) -> Iterator[ExhibitTranscript]:
    return each_transcript(db, derived.exhibits_with(db, TRANSCRIPT, case_id), progress)


def scripts(db: Database, case_id: str, progress: Progress) -> list[Script]:
    calls = {read.exhibit.id: read for read in of_case(db, case_id, progress)}
    groups = group_by_script({key: read.turns for key, read in calls.items()})
    return [Script(tuple(calls[key].exhibit for key in group.calls), group.phrases) for group in groups]


def idiolect(db: Database, first_id: str, second_id: str, progress: Progress) -> Idiolect:
    """The others are the cases' voices in the same language, less those that are leads for the same suspect."""
    if first_id == second_id:
        raise VoxcaseError("Choose two different voices.")
    pair = [_transcribed_voice(db, voice_id) for voice_id in (first_id, second_id)]
    if len(codes := {_code(*one) for one in pair}) > 1:
        raise Refusal("The two voices were transcribed in different languages, so their wording cannot be compared.")
    leads = lead_voices(db, None)
    people = {suspect for _, voice, suspect in leads if voice in (first_id, second_id)}
    people |= {read.exhibit.suspect_id for read, _ in pair if read.exhibit.suspect_id}
    same = {first_id, second_id, *(voice for _, voice, suspect in leads if suspect in people)}
    files = {read.exhibit.facts.sha256 for read, _ in pair}
    others = (
        read.turns_of(voice)
        for read in each_transcript(db, derived.exhibits_with(db, TRANSCRIPT, None)[-_MOST_OTHER_CALLS:], progress)
        if read.exhibit.case_id and read.exhibit.facts.sha256 not in files
        for voice in read.exhibit.voices
        if voice.id not in same and _code(read, voice) in codes
    )
    first, second = (read.turns_of(voice) for read, voice in pair)
    return Idiolect(tuple(read.exhibit for read, _ in pair), shared_wording(first, second, others))


def languages(db: Database, case_id: str, population: Iterable[str], progress: Progress) -> list[SpokenLanguage]:
    """Gives each transcribed voice's language, against those of its leads' suspects and of a population."""
    leads: dict[str, list[str]] = {}
    for _, voice_id, suspect_id in lead_voices(db, case_id):
        leads.setdefault(voice_id, []).append(suspect_id)
    members = set(population)
    return [
        SpokenLanguage(
            read.exhibit,
            voice,
            language := voice.language or read.identified_language(voice),
            mismatches(db, language, leads.get(voice.id, ()), members if voice in read.exhibit.questioned else ()),
        )
        for read in of_case(db, case_id, progress)
        for voice in read.exhibit.voices
    ]


def suspects_of(db: Database, exhibit: Exhibit, voice: ExhibitVoice) -> list[str]:
    leads = lead_voices(db, exhibit.case_id) if exhibit.case_id else []
    return [suspect_id for _, voice_id, suspect_id in leads if voice_id == voice.id]


def voice_names(db: Database, case_id: str) -> dict[str, str]:
    done = set(derived.exhibits_with(db, TRANSCRIPT, case_id))
    names: dict[str, str] = {}
    for exhibit in exhibits.of_case(db, case_id):
        if exhibit.id in done:
            names |= {voice.id: f"{exhibit.facts.name} · {voice.label}" for voice in exhibit.voices}
    for exhibit in (exhibits.get(db, key) for key in transcribed_known_recordings(db)):
        name = suspects.get(db, exhibit.suspect_id or "").name
        names |= {voice.id: f"{name} · {exhibit.facts.name}" for voice in exhibit.targets}
    return names


def language_of(db: Database, voice: ExhibitVoice) -> str:
    read = None if voice.language else read_transcript(db, voice.exhibit_id)
    return read.identified_language(voice) if read else voice.language


def mismatches(db: Database, language: str, suspect_ids: Iterable[str], population: Iterable[str]) -> tuple[str, ...]:
    """Returns a sentence for each side whose language is known and is another."""
    if not (spoken := _name(language)):
        return ()
    found = []
    for suspect_id in suspect_ids:
        known = (voice for exhibit in exhibits.of_suspect(db, suspect_id) for voice in exhibit.targets)
        if (theirs := {_name(language_of(db, voice)) for voice in known} - {""}) and spoken not in theirs:
            name = suspects.get(db, suspect_id).name
            found.append(f"The call is in {spoken}, and {name} is recorded in {', '.join(sorted(theirs))}.")
    if others := {_name(one) for one in population} - {"", spoken}:
        found.append(f"The call is in {spoken}, and the population has {', '.join(sorted(others))}.")
    return tuple(found)


def _name(language: str) -> str:
    return LANGUAGES[code] if (code := known_code(language)) else language.strip().title()


def _code(read: ExhibitTranscript, voice: ExhibitVoice) -> str | None:
    return language.code if (language := read.transcribed_language(voice)) else None


def _transcribed_voice(db: Database, voice_id: str) -> tuple[ExhibitTranscript, ExhibitVoice]:
    exhibit, voice = exhibits.of_voice(db, voice_id)
    if not (read := read_transcript(db, exhibit.id)):
        raise BadInput(exhibit.facts.name, "it has not been transcribed yet.")
    return read, voice

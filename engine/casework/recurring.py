"""The same audio in two exhibits, which is one recording heard twice and says nothing about a voice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engine.domain.progress import Progress
from engine.domain.spans import Spans
from engine.domain.workspace import Exhibit, ExhibitVoice
from engine.speech.recurrence import Landmarks, RecurrenceIndex, shared_audio
from engine.store import exhibits
from engine.store.library import Database


@dataclass(frozen=True, slots=True)
class Recurrence:
    first: Exhibit
    second: Exhibit
    in_first: Spans
    in_second: Spans

    @property
    def is_same_file(self) -> bool:
        return self.first.facts.sha256 == self.second.facts.sha256


@dataclass(frozen=True, slots=True, eq=False)
class Heard:
    """A voice, with the landmarks of the speech that enters its voiceprint."""

    exhibit: Exhibit
    voice: ExhibitVoice
    landmarks: tuple[Landmarks, ...]

    @classmethod
    def of(cls, exhibit: Exhibit, voice: ExhibitVoice, channels: Sequence[Landmarks]) -> "Heard":
        spoken = zip(channels, exhibit.speech(voice), strict=True)
        return cls(exhibit, voice, tuple(marks.within(speech) for marks, speech in spoken if speech))

    @classmethod
    def stored(cls, db: Database, exhibit: Exhibit, voice: ExhibitVoice) -> "Heard":
        return cls.of(exhibit, voice, stored_landmarks(db, exhibit))

    def shares_audio_with(self, other: "Heard") -> bool:
        if self.exhibit.facts.sha256 == other.exhibit.facts.sha256:
            both = zip(self.exhibit.speech(self.voice), other.exhibit.speech(other.voice), strict=False)
            if any((ours & theirs).duration_s > 0 for ours, theirs in both):
                return True
        return any(shared_audio(ours, theirs)[0] for ours in self.landmarks for theirs in other.landmarks)


def stored_landmarks(db: Database, exhibit: Exhibit) -> list[Landmarks]:
    return [Landmarks.from_bytes(data) for data in exhibits.landmarks(db, exhibit.id)]


def recurring_pairs(
    items: Sequence[Sequence[Landmarks]], progress: Progress
) -> Iterator[tuple[int, int, Spans, Spans]]:
    """Each pair of items that share audio on any channels: their positions, and where in each."""
    owners = [position for position, channels in enumerate(items) for _ in channels]
    index = RecurrenceIndex([channel for channels in items for channel in channels])
    for position, channels in enumerate(items[:-1]):
        progress("Looking for recurring audio", position, len(items) - 1)
        found: dict[int, tuple[Spans, Spans]] = {}
        for channel in channels:
            for match, (ours, theirs) in index.matches(channel).items():
                if (other := owners[match]) > position:
                    ours_so_far, theirs_so_far = found.get(other, (Spans(), Spans()))
                    found[other] = ours | ours_so_far, theirs | theirs_so_far
        yield from ((position, other, *spans) for other, spans in sorted(found.items()))


def recurrences(db: Database, case_id: str, progress: Progress) -> list[Recurrence]:
    """Copies of one file are paired with the first of them, which stands for them all against other exhibits."""
    distinct: dict[str, Exhibit] = {}
    found = []
    for exhibit in exhibits.of_case(db, case_id):
        if (first := distinct.setdefault(exhibit.facts.sha256, exhibit)) is not exhibit:
            whole = Spans([(0, exhibit.facts.duration_s)])
            found.append(Recurrence(first, exhibit, whole, whole))
    files = list(distinct.values())
    pairs = recurring_pairs([stored_landmarks(db, exhibit) for exhibit in files], progress)
    return found + [Recurrence(files[first], files[second], ours, theirs) for first, second, ours, theirs in pairs]

"""Who spoke when."""

from dataclasses import dataclass, replace

import numpy as np

from engine.diarization.clustering import cluster
from engine.diarization.likeness import Likeness
from engine.diarization.pieces import Pieces, cut_pieces, embed_pieces, tracks_of
from engine.diarization.turns import turns_of
from engine.domain.arrays import Bools, Floats, Ints
from engine.domain.progress import Progress, silent
from engine.domain.recording import Recording
from engine.domain.spans import Spans
from engine.domain.voices import Diarization, Marks, Voice
from engine.embedding.extractor import Extractor
from engine.speech.marks import find_marks
from engine.speech.segmentation import Segmentation, Segmenter, frame_spans, frames_in

_SHORTEST_SPEECH_S = 0.12
_LONGEST_PAUSE_S = 0.7
_LONGEST_NOISE_S = 5.0
_NOISE_DOUBT = 0.1


@dataclass(frozen=True, slots=True, eq=False)
class Channel:
    """What is heard on one channel, frame by frame, before anyone is told apart."""

    marks: Marks
    tracks: Ints
    silence: Floats
    """The probability that nobody speaks."""
    speaking: Bools
    overlapped: Bools
    pieces: Pieces

    @classmethod
    def of(cls, segmentation: Segmentation, marks: Marks) -> "Channel":
        speech = (frame_spans(segmentation.speaking) - marks.not_speech).lasting(_SHORTEST_SPEECH_S)
        speaking = frames_in(speech, len(segmentation.windows))
        overlapped = segmentation.overlapped & speaking
        tracks = tracks_of(segmentation)
        pieces = cut_pieces(tracks[:, 0], speaking & ~overlapped)
        marks = replace(marks, overlap=frame_spans(segmentation.maybe_overlapped & speaking))
        return cls(marks, tracks, segmentation.classes[:, 0], speaking, overlapped, pieces)

    def doubts(self, turns: Spans) -> bool:
        """True for a few seconds that the segmentation was unsure of. Beside a clearer voice, they are noise."""
        frames = frames_in(turns, len(self.speaking)) & self.speaking
        return turns.duration_s < _LONGEST_NOISE_S and self.silence[frames].mean() > _NOISE_DOUBT


@dataclass(frozen=True, slots=True)
class Diarizer:
    segmenter: Segmenter
    extractor: Extractor
    likeness: Likeness

    def diarize(self, recording: Recording, speakers: int | None = None, progress: Progress = silent) -> Diarization:
        """`speakers` is how many there are, where the user knows. Fewer are given if there is too little speech."""
        channels = listen(self.segmenter, recording, progress)
        embeddings = [
            embed_pieces(self.extractor, samples, channel.pieces, progress) if len(channel.pieces.starts) else None
            for samples, channel in zip(recording.channels, channels, strict=True)
        ]
        return Diarization(
            find_voices(self.likeness, channels, embeddings, speakers), tuple(channel.marks for channel in channels)
        )


def listen(segmenter: Segmenter, recording: Recording, progress: Progress) -> list[Channel]:
    return [
        Channel.of(segmenter.segment(samples, progress), marks)
        for samples, marks in zip(recording.channels, find_marks(recording), strict=True)
    ]


def find_voices(
    likeness: Likeness, channels: list[Channel], embeddings: list[Floats | None], speakers: int | None
) -> tuple[Voice, ...]:
    """Separate channels hold separate parties, unless the user names fewer speakers than there are channels."""
    heard = {index: rows for index, rows in enumerate(embeddings) if rows is not None}

    def parties(indexes: list[int], count: int | None) -> list[tuple[Spans, ...]]:
        pieces = [channels[index].pieces for index in indexes]
        labels = cluster(
            likeness,
            np.concatenate([heard[index] for index in indexes]),
            np.concatenate([each.heard_s for each in pieces]),
            np.concatenate([each.tracks * len(pieces) + place for place, each in enumerate(pieces)]),
            count,
        )
        parts = np.split(labels, np.cumsum([len(each.starts) for each in pieces])[:-1])
        turns = {index: _turns(channels[index], part) for index, part in zip(indexes, parts, strict=True)}
        return [
            tuple(turns.get(index, {}).get(label, Spans()) for index in range(len(channels)))
            for label in range(labels.max() + 1)
        ]

    found: list[tuple[Spans, ...]] = []
    for index in heard:
        candidates = parties([index], None)
        found += [turns for turns in candidates if not channels[index].doubts(turns[index])] or candidates
    if heard and speakers and len(found) != speakers:
        found = parties(list(heard), speakers)
    found.sort(key=lambda turns: min(span for spans in turns for span in spans))
    return tuple(Voice(f"V{number}", turns) for number, turns in enumerate(found, 1))


def _turns(channel: Channel, labels: Ints) -> dict[int, Spans]:
    """A short pause belongs to the turn around it, but not while someone else fills it."""
    speech = turns_of(channel.pieces, labels, channel.tracks, channel.speaking, channel.overlapped)
    taken = frame_spans(channel.speaking) | channel.marks.not_speech
    return {label: spans | (spans.closing_gaps(_LONGEST_PAUSE_S) - taken) for label, spans in speech.items()}

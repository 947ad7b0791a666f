"""Who spoke when."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.diarization.clustering import cluster
from engine.diarization.likeness import Likeness
from engine.diarization.pieces import Pieces, cut_pieces, embed_pieces, tracks_of
from engine.diarization.swaps import find_swaps, legs_of, swap_note
from engine.diarization.turns import turns_of
from engine.domain.arrays import Bools, Floats, Ints, Samples
from engine.domain.progress import Progress, silent
from engine.domain.recording import Recording
from engine.domain.spans import Spans
from engine.domain.voices import Diarization, Marks, Voice
from engine.embedding.extractor import Extractor
from engine.speech.echo import Echo, echo_of, without_echoes
from engine.speech.marks import find_marks_and_echoes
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
    samples: Samples
    """As they were segmented, with any echo cancelled."""
    echoes: Sequence[Echo]

    @classmethod
    def of(cls, segmentation: Segmentation, marks: Marks, samples: Samples, echoes: Sequence[Echo]) -> "Channel":
        speech = (frame_spans(segmentation.speaking) - marks.not_speech).lasting(_SHORTEST_SPEECH_S)
        speaking = frames_in(speech, len(segmentation.windows))
        overlapped = segmentation.overlapped & speaking
        tracks = tracks_of(segmentation)
        pieces = cut_pieces(tracks[:, 0], speaking & ~overlapped)
        marks = replace(marks, overlap=frame_spans(segmentation.maybe_overlapped & speaking))
        return cls(marks, tracks, segmentation.classes[:, 0], speaking, overlapped, pieces, samples, echoes)

    def marks_among(self, voices: Sequence[Spans]) -> Marks:
        """A party's echo under the start of another's turn is overlap."""
        if not self.echoes:
            return self.marks
        under_others = ((echo_of(turns, self.echoes) - turns) & Spans.union(voices) for turns in voices)
        return replace(self.marks, overlap=Spans.union([self.marks.overlap, *under_others]))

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
            embed_pieces(self.extractor, each.samples, each.pieces, progress) if len(each.pieces.starts) else None
            for each in channels
        ]
        swaps_s = find_swaps(self.likeness, [channel.pieces for channel in channels], embeddings)
        voices = find_voices(self.likeness, channels, embeddings, speakers, swaps_s)
        marks = (channel.marks_among([one.turns[index] for one in voices]) for index, channel in enumerate(channels))
        notes = [swap_note(swaps_s)] if swaps_s else []
        if delays_s := [echo.delay_s for channel in channels for echo in channel.echoes]:
            notes.append(f"Speech echoes about {np.median(delays_s):.1f} s late. The echo is not counted as a voice.")
        return Diarization(voices, tuple(marks), notes=tuple(notes))


def listen(segmenter: Segmenter, recording: Recording, progress: Progress) -> list[Channel]:
    channels = []
    for recorded, (marks, suspected) in zip(recording.channels, find_marks_and_echoes(recording), strict=True):
        samples, echoes = without_echoes(recorded, suspected)
        channels.append(Channel.of(segmenter.segment(samples, progress), marks, samples, echoes))
    return channels


def find_voices(
    likeness: Likeness,
    channels: list[Channel],
    embeddings: list[Floats | None],
    speakers: int | None,
    swaps_s: Sequence[float] = (),
) -> tuple[Voice, ...]:
    """Each leg holds parties of its own, unless the user names another number of speakers.

    A leg is a channel, or what two channels hold in turn where the parties swap them.
    """
    heard = {index: rows for index, rows in enumerate(embeddings) if rows is not None}

    def parties(indexes: list[int], count: int | None) -> list[tuple[Spans, ...]]:
        pieces = [channels[index].pieces for index in indexes]
        rows = np.concatenate([heard[index] for index in indexes])
        seconds = np.concatenate([each.heard_s for each in pieces])
        if swaps_s and not count:
            tracks, legs = np.concatenate([each.tracks for each in pieces]), legs_of(pieces, swaps_s)
            labels = np.full(len(rows), -1)
            for leg in legs == 0, legs == 1:
                labels[leg] = labels.max() + 1 + cluster(likeness, rows[leg], seconds[leg], tracks[leg])
        else:
            tracks = np.concatenate([each.tracks * len(pieces) + place for place, each in enumerate(pieces)])
            labels = cluster(likeness, rows, seconds, tracks, count)
        parts = np.split(labels, np.cumsum([len(each.starts) for each in pieces])[:-1])
        turns = {index: _turns(channels[index], part) for index, part in zip(indexes, parts, strict=True)}
        return [
            tuple(turns.get(index, {}).get(label, Spans()) for index in range(len(channels)))
            for label in range(labels.max() + 1)
        ]

    found: list[tuple[Spans, ...]] = []
    for indexes in [list(heard)] if swaps_s else [[index] for index in heard]:
        candidates = parties(indexes, None)
        sure = [
            turns for turns in candidates if any(turns[at] and not channels[at].doubts(turns[at]) for at in indexes)
        ]
        found += sure or candidates
    if heard and speakers and len(found) != speakers:
        found = parties(list(heard), speakers)
    found.sort(key=lambda turns: min(span for spans in turns for span in spans))
    return tuple(Voice(f"V{number}", turns) for number, turns in enumerate(found, 1))


def _turns(channel: Channel, labels: Ints) -> dict[int, Spans]:
    """A short pause belongs to the turn around it, but not while someone else fills it."""
    speech = turns_of(channel.pieces, labels, channel.tracks, channel.speaking, channel.overlapped)
    taken = frame_spans(channel.speaking) | channel.marks.not_speech
    return {label: spans | (spans.closing_gaps(_LONGEST_PAUSE_S) - taken) for label, spans in speech.items()}

"""Speech packed end to end into Whisper's windows, which cost the same however little they hold."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from engine.domain.arrays import Samples, frame_power
from engine.domain.recording import RATE, Recording
from engine.domain.spans import Spans
from engine.domain.transcripts import Word
from engine.domain.voices import Diarization, Voice
from engine.transcription.whisper import WINDOW_S

_MARGIN_S = 0.25
"""Turns are cut tightly for voiceprints, which clips soft consonants. The margins also leave a pause at each join."""
_SHORTEST_S = 0.2
_ROOM_S = WINDOW_S - 0.2
_PLANNED_S = _ROOM_S - 1.5
"""Windows are counted as holding this much, which always leaves a stretch in which to find a pause."""
_LEEWAY_S = 4.0
"""How far a window may be from an even share of the speech, so as to end at a pause."""
_FRAME = RATE // 10
_LEVEL = 0.05


@dataclass(frozen=True, slots=True, order=True)
class Excerpt:
    start_s: float
    end_s: float
    channel: int

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s

    def samples(self, recording: Recording) -> Samples:
        return recording.channels[self.channel][round(self.start_s * RATE) : round(self.end_s * RATE)]


@dataclass(frozen=True, slots=True)
class Window:
    excerpts: tuple[Excerpt, ...]

    @property
    def duration_s(self) -> float:
        return sum(excerpt.duration_s for excerpt in self.excerpts)

    def placed(self) -> Iterator[tuple[float, Excerpt]]:
        """Yields each excerpt with its start in the window."""
        return zip(accumulate((one.duration_s for one in self.excerpts), initial=0.0), self.excerpts, strict=False)

    def samples(self, recording: Recording) -> Samples:
        """Each channel is brought to one level, since one party's line is often far quieter."""
        parts = [(one.channel, one.samples(recording)) for one in self.excerpts]
        gains = {
            channel: _LEVEL / max(float(np.concatenate([part for on, part in parts if on == channel]).std()), 1e-5)
            for channel in dict(parts)
        }
        return np.concatenate([(part - part.mean()) * gains[channel] for channel, part in parts if len(part)])

    def spans_of(self, voice: Voice) -> Spans:
        """Gives the times within the window at which the voice speaks."""
        return Spans(
            (at_s + start_s - one.start_s, at_s + end_s - one.start_s)
            for at_s, one in self.placed()
            for start_s, end_s in Spans([(one.start_s, one.end_s)]) & voice.turns[one.channel]
        )

    def excerpts_in(self, spans: Spans) -> list[Excerpt]:
        """Gives the parts of the recording that lie at these times within the window."""
        return [
            Excerpt(one.start_s + start_s - at_s, one.start_s + end_s - at_s, one.channel)
            for at_s, one in self.placed()
            for start_s, end_s in (Spans([(at_s, at_s + one.duration_s)]) & spans).lasting(_SHORTEST_S)
        ]

    def in_recording(self, word: Word) -> Word:
        """Moves a word from the window's time to the recording's, inside the excerpt that holds most of it."""
        at_s, one = max(
            self.placed(), key=lambda at: min(word.end_s, at[0] + at[1].duration_s) - max(word.start_s, at[0])
        )
        start_s, end_s = np.clip(np.array([word.start_s, word.end_s]) - at_s + one.start_s, one.start_s, one.end_s)
        return replace(word, start_s=round(float(start_s), 2), end_s=round(float(end_s), 2), channel=one.channel)


def speech_of(recording: Recording, diarization: Diarization, voices: Sequence[Voice]) -> list[Excerpt]:
    """Gives the voices' turns in time order, without tones, music or another channel's leak."""
    whole = Spans([(0, recording.duration_s)])
    excerpts = []
    for channel, marks in enumerate(diarization.marks):
        turns = Spans.union(voice.turns[channel] for voice in voices).widened(_MARGIN_S) & whole
        excerpts += [Excerpt(*span, channel) for span in (turns - marks.not_speech).lasting(_SHORTEST_S)]
    return sorted(excerpts)


def pack(recording: Recording, excerpts: Sequence[Excerpt]) -> list[Window]:
    """Shares the excerpts evenly among as few windows as hold them, since a scrap on its own is easily misheard."""
    windows, waiting, left_s = [], deque(excerpts), sum(one.duration_s for one in excerpts)
    while left_s > _ROOM_S:
        count = math.ceil(left_s / _PLANNED_S)
        longest_s = min(left_s / count + _LEEWAY_S, _ROOM_S)
        shortest_s = max(left_s / count - _LEEWAY_S, left_s - (count - 1) * _PLANNED_S)
        windows.append(_take(recording, waiting, shortest_s, longest_s))
        left_s -= windows[-1].duration_s
    return [*windows, Window(tuple(waiting))] if waiting else windows


def halves(recording: Recording, window: Window) -> list[Window]:
    """Cuts a window in two at a pause near its middle."""
    waiting, middle_s = deque(window.excerpts), window.duration_s / 2
    leeway_s = min(_LEEWAY_S, middle_s / 3)
    return [_take(recording, waiting, middle_s - leeway_s, middle_s + leeway_s), Window(tuple(waiting))]


def _take(recording: Recording, waiting: deque[Excerpt], shortest_s: float, longest_s: float) -> Window:
    """Removes a window's speech from the front of the queue, up to an excerpt's end or else to the quietest moment."""
    taken, taken_s = [], 0.0
    while taken_s < shortest_s:
        one = waiting.popleft()
        if taken_s + one.duration_s > longest_s:
            cut_s = _quietest_s(recording, one, shortest_s - taken_s, longest_s - taken_s)
            waiting.appendleft(replace(one, start_s=cut_s))
            one = replace(one, end_s=cut_s)
        taken.append(one)
        taken_s += one.duration_s
    return Window(tuple(taken))


def _quietest_s(recording: Recording, excerpt: Excerpt, from_s: float, to_s: float) -> float:
    """Finds the middle of the quietest frame between two times that count from the excerpt's start."""
    among = Excerpt(excerpt.start_s + from_s, excerpt.start_s + to_s, excerpt.channel)
    return among.start_s + (int(frame_power(among.samples(recording), _FRAME).argmin()) + 0.5) * _FRAME / RATE

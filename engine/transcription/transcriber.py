"""One recording's transcript. It depends only on the arguments and touches no file, so it can run on any worker."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.domain.arrays import Floats
from engine.domain.errors import VoxcaseError
from engine.domain.progress import Progress, silent
from engine.domain.recording import Recording
from engine.domain.spans import Spans
from engine.domain.transcripts import Transcript, VoiceLanguage, Word
from engine.domain.voices import Diarization, Voice
from engine.runtime.parallel import cores, each
from engine.transcription.doubts import may_be_invented, merit
from engine.transcription.languages import ENGLISH, decide_languages, disputed, language_code
from engine.transcription.tokens import words_of
from engine.transcription.turns import sentences_of
from engine.transcription.whisper import STATE_S, Whisper
from engine.transcription.windows import Excerpt, Window, halves, pack, speech_of

_BATCH, _MOST_THREADS = 2, 2
"""Two windows in step decode a third faster than in turn. A third thread would take `small` past 2 GB."""
_LANGUAGE_WINDOWS = 2
_MOST_OF_A_WINDOW = 0.7
_SKIPPED_S = 2.5
"""Speech has no pause this long once it is packed, so Whisper skipped it."""
_MOST_PASSES = 4
_SHORTEST_HALVED_S = 6.0
"""The halves of a shorter window would be scraps, which are easily misheard."""


def transcribe(
    whisper: Whisper,
    recording: Recording,
    diarization: Diarization,
    languages: Mapping[str, str] | None = None,
    progress: Progress = silent,
) -> Transcript:
    """Transcribes the voices' speech. `languages` overrules the identification for the voices whose labels it has."""
    listener = _Listener(whisper, recording, progress)
    identified = _languages(listener, diarization, languages or {})
    words: list[Word] = []
    missed: list[Excerpt] = []
    for code in dict.fromkeys(language.code for language in identified):
        voices = [voice for voice, its in zip(diarization.voices, identified, strict=True) if its.code == code]
        heard, skipped = listener.words(speech_of(recording, diarization, voices), code)
        words += heard
        missed += skipped
    channels = range(len(recording.channels))
    gaps = tuple(Spans((one.start_s, one.end_s) for one in missed if one.channel == channel) for channel in channels)
    return Transcript(whisper.name, _in_time_order(words), identified, gaps)


def translate(
    whisper: Whisper,
    recording: Recording,
    diarization: Diarization,
    transcript: Transcript,
    progress: Progress = silent,
) -> Transcript:
    """Adds English for each voice in another language. Each is heard alone, so that no sentence mixes two people."""
    listener = _Listener(whisper, recording, progress, translating=True)
    codes = {language.voice: language.code for language in transcript.languages}
    sentences: list[Word] = []
    for voice in diarization.voices:
        if (code := codes.get(voice.label, ENGLISH)) != ENGLISH:
            words, _ = listener.words(speech_of(recording, diarization, [voice]), code)
            sentences += sentences_of(_in_time_order(words))
    return replace(transcript, translation=_in_time_order(sentences))


def identify_languages(whisper: Whisper, recording: Recording, diarization: Diarization) -> tuple[VoiceLanguage, ...]:
    """Gives what `transcribe` would find for each voice, at under half the cost."""
    return _languages(_Listener(whisper, recording, silent), diarization, {})


class _Reading(NamedTuple):
    """What one decoding made of a window. The words' times are within it."""

    window: Window
    words: list[Word]
    cut_short: bool


class _Listener:
    """Whisper at work on one recording. The windows that were encoded for their language are not encoded again."""

    def __init__(self, whisper: Whisper, recording: Recording, progress: Progress, translating: bool = False) -> None:
        self.recording = recording
        self._whisper, self._progress, self._translating = whisper, progress, translating
        self._threads = min(cores(), _MOST_THREADS)
        self._encoded: dict[Window, Floats] = {}

    def language_chances(self, windows: Sequence[Window], voices: Sequence[Voice]) -> dict[str, dict[str, float]]:
        """Gives each voice's probability of each language, from the windows in which it speaks most."""
        samples = {voice.label: _fullest(windows, voice) for voice in voices}
        needed = list(dict.fromkeys(window for sample in samples.values() for window in sample))
        states = each(self._states, needed, self._progress, "Identifying the language", self._threads)
        self._encoded |= dict(zip(needed, states, strict=True))
        return {label: self._mean_chances(sample) for label, sample in samples.items() if sample}

    def words(self, speech: Sequence[Excerpt], language: str) -> tuple[list[Word], list[Excerpt]]:
        """Gives the words, and the speech that has none.

        What Whisper skipped or looped over is heard once more, and what it had no room for is heard until it is done.
        """
        words: list[Word] = []
        missed: list[Excerpt] = []
        for passes in range(1, _MOST_PASSES + 1):
            again: list[Excerpt] = []
            for window, heard, cut_short in self._decoded(pack(self.recording, speech), language):
                words += map(window.in_recording, heard)
                wordless = Spans([(0, window.duration_s)]) - Spans((word.start_s, word.end_s) for word in heard)
                is_hopeful = heard and (passes == 1 or cut_short)
                (again if is_hopeful else missed).extend(
                    window.excerpts_in(wordless.lasting(_SKIPPED_S) if heard else wordless)
                )
            if not (speech := again):
                break
        return words, [*missed, *speech]

    def _decoded(self, windows: Sequence[Window], language: str) -> Iterator[_Reading]:
        def decode(batch: Sequence[Window]) -> list[_Reading]:
            return [kept for whole in self._read(batch, language) for kept in self._whole_or_halves(whole, language)]

        batches = [windows[at : at + _BATCH] for at in range(0, len(windows), _BATCH)]
        stage = "Translating" if self._translating else "Transcribing"
        for decoded in each(decode, batches, self._progress, stage, self._threads):
            yield from decoded

    def _whole_or_halves(self, whole: _Reading, language: str) -> list[_Reading]:
        """Hears a suspicious window again in halves, and keeps the better reading.

        After a mutter, Whisper can follow its own text and ignore the clear speech that comes next. A fresh start ends
        that, and needs none of the sampling by which Whisper's own fallback gives another text on each run.
        """
        if whole.window.duration_s < _SHORTEST_HALVED_S or not may_be_invented(whole.words):
            return [whole]
        parts = self._read(halves(self.recording, whole.window), language)
        return parts if sum(merit(part.words) for part in parts) > merit(whole.words) else [whole]

    def _read(self, batch: Sequence[Window], language: str) -> list[_Reading]:
        states, lengths_s = [self._states(window) for window in batch], [window.duration_s for window in batch]
        results = self._whisper.decode(states, lengths_s, language, self._translating)
        return [_Reading(one, words_of(its.tokens), its.cut_short) for one, its in zip(batch, results, strict=True)]

    def _states(self, window: Window) -> Floats:
        known = self._encoded.get(window)
        return self._whisper.encode(window.samples(self.recording)) if known is None else known

    def _mean_chances(self, sample: Mapping[Window, Spans]) -> dict[str, float]:
        """Where others speak in the window too, the language head sees only the states of this voice's turns."""
        total_s = sum(spans.duration_s for spans in sample.values())
        mean: dict[str, float] = {}
        for window, spans in sample.items():
            states = self._states(window)
            if spans.duration_s < _MOST_OF_A_WINDOW * window.duration_s:
                states = np.concatenate([states[int(start / STATE_S) : int(end / STATE_S) + 1] for start, end in spans])
            for code, chance in self._whisper.languages(states).items():
                mean[code] = mean.get(code, 0.0) + chance * spans.duration_s / total_s
        return mean


def _languages(listener: _Listener, diarization: Diarization, given: Mapping[str, str]) -> tuple[VoiceLanguage, ...]:
    voices, labels = diarization.voices, [voice.label for voice in diarization.voices]
    if strangers := sorted(given.keys() - labels):
        raise VoxcaseError(f"There is no voice {strangers[0]}. The voices are: {', '.join(labels) or 'none'}.")
    chosen = {label: language_code(language) for label, language in given.items()}
    recording = listener.recording
    windows = pack(recording, speech_of(recording, diarization, voices))
    heard = listener.language_chances(windows, [voice for voice in voices if voice.label not in chosen])
    for voice in disputed(voices, heard):  # one voice's states in a shared window sometimes mislead the language head
        heard |= listener.language_chances(pack(recording, speech_of(recording, diarization, [voice])), [voice])
    return decide_languages(voices, heard, chosen)


def _fullest(windows: Sequence[Window], voice: Voice) -> dict[Window, Spans]:
    spoken = [(window, spans) for window in windows if (spans := window.spans_of(voice))]
    return dict(sorted(spoken, key=lambda pair: -pair[1].duration_s)[:_LANGUAGE_WINDOWS])


def _in_time_order(words: Sequence[Word]) -> tuple[Word, ...]:
    return tuple(sorted(words, key=lambda word: word.start_s))

import numpy as np
import pytest

from engine.domain.recording import RATE, Recording, SourceFormat
from engine.domain.spans import Spans
from engine.domain.transcripts import Word
from engine.domain.voices import Diarization, Marks, Voice
from engine.transcription.features import log_mel
from engine.transcription.windows import Excerpt, Window, halves, pack, speech_of

NOISE = np.random.default_rng(0).normal(0, 0.1, 400 * RATE).astype(np.float32)


def recording_of(*channels):
    return Recording(channels, SourceFormat("wav", "pcm", RATE, len(channels)))


@pytest.mark.parametrize("seed", range(20))
def test_every_moment_of_speech_is_packed_once_into_few_windows(seed):
    edges_s = np.sort(np.random.default_rng(seed).uniform(0, 400, 2 + 2 * seed**2)).reshape(-1, 2)
    speech = Spans(edges_s).lasting(0.2)
    windows = pack(recording_of(NOISE), [Excerpt(*span, 0) for span in speech])
    assert Spans((one.start_s, one.end_s) for window in windows for one in window.excerpts) == speech
    assert sum(window.duration_s for window in windows) == pytest.approx(speech.duration_s)
    assert max(len(window.samples(recording_of(NOISE))) for window in windows) <= 30 * RATE
    assert len(windows) <= speech.duration_s / 27 + 1


def test_unbroken_speech_is_cut_at_a_breath():
    samples = NOISE[: 40 * RATE].copy()
    samples[round(21.5 * RATE) : round(21.8 * RATE)] = 0
    first, _ = pack(recording_of(samples), [Excerpt(0, 40, 0)])
    assert 21.5 < first.duration_s < 21.8


def test_a_word_returns_to_its_time_and_channel():
    window = Window((Excerpt(10, 12, 0), Excerpt(50, 53, 1)))
    assert window.in_recording(Word("yes", 1.9, 2.5)) == Word("yes", 50, 50.5, 1)
    assert window.excerpts_in(Spans([(1, 4)])) == [Excerpt(11, 12, 0), Excerpt(50, 52, 1)]


def test_margins_take_in_no_tone_and_nothing_past_the_end():
    voice = Voice("V1", (Spans([(2, 400)]),))
    diarization = Diarization((voice,), (Marks(tones=Spans([(0, 2)])),))
    assert speech_of(recording_of(NOISE), diarization, [voice]) == [Excerpt(2, 400, 0)]


def test_the_spectrogram_is_librosas():
    import librosa

    power = np.abs(librosa.stft(NOISE[:RATE], n_fft=400, hop_length=160, pad_mode="reflect"))[:, :-1] ** 2
    expected = (np.log10(librosa.filters.mel(sr=RATE, n_fft=400, n_mels=80) @ power) + 4) / 4
    assert log_mel(NOISE[:RATE], 100) == pytest.approx(expected, abs=1e-4)


def test_a_window_is_halved_between_turns_or_at_a_breath():
    samples = NOISE[: 40 * RATE].copy()
    samples[round(11.5 * RATE) : round(11.8 * RATE)] = 0
    turns = Excerpt(0, 9, 0), Excerpt(20, 31, 0)
    assert halves(recording_of(samples), Window(turns)) == [Window(turns[:1]), Window(turns[1:])]
    (first,), (second,) = (half.excerpts for half in halves(recording_of(samples), Window((Excerpt(0, 20, 0),))))
    assert (first.start_s, second.end_s) == (0, 20)
    assert 11.5 < first.end_s == second.start_s < 11.8

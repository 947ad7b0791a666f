"""With the real whisper-base."""

import pickle
import re
import tomllib
from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np
import pytest

from engine.audio.decode import decode
from engine.domain.errors import VoxcaseError
from engine.domain.recording import RATE
from engine.domain.spans import Spans
from engine.domain.transcripts import text_of
from engine.domain.voices import Diarization, Marks, Voice
from engine.runtime.folders import RESOURCES
from engine.transcription import transcriber
from engine.transcription.mentions import mentions_in
from engine.transcription.tokens import Token
from engine.transcription.transcriber import transcribe, translate
from engine.transcription.turns import turns_of
from engine.transcription.whisper import Decoding

SCRIPT = tomllib.loads((RESOURCES / "demo/script.toml").read_text(encoding="utf-8"))["call"][0]["turns"]
RTTM = [line.split() for line in (RESOURCES / "demo/calls/synthetic-bank-security.rttm").read_text().splitlines()]


def likeness(said, heard):
    return SequenceMatcher(None, *(re.findall(r"\w+", text.lower()) for text in (said, heard)), autojunk=False).ratio()


def test_each_turn_has_its_words_its_voice_and_its_time(call, transcript):
    turns = turns_of(transcript.words, call[1].voices)
    assert [turn.voice for turn in turns] == ["V1", "V2"] * 4 + ["V1"]
    assert min(likeness(said, turn.text) for said, turn in zip(SCRIPT, turns, strict=True)) > 0.6
    assert likeness(" ".join(SCRIPT), text_of(transcript.words)) > 0.9
    assert [turn.start_s for turn in turns] == pytest.approx([float(row[3]) for row in RTTM], abs=0.6)
    assert [turn.end_s for turn in turns] == pytest.approx([float(row[3]) + float(row[4]) for row in RTTM], abs=0.6)
    assert [language.stated for language in transcript.languages] == ["en", "en"]
    assert {mention.value for mention in mentions_in(turns)} == {"£900"}


def test_the_result_is_the_same_whatever_the_batches_and_can_travel_to_a_worker(whisper, call, transcript, monkeypatch):
    monkeypatch.setattr(transcriber, "_BATCH", 1)
    assert pickle.loads(pickle.dumps(transcribe(whisper, *call))) == transcript


def test_silence_tones_and_music_give_no_word(whisper, system, shared):
    silence, call = (decode(shared / f"data/formats/{name}.wav") for name in ("silence", "ring-keys-music-speech"))
    assert transcribe(whisper, silence, system.diarize(silence)).words == ()
    words = transcribe(whisper, call, system.diarize(call)).words
    assert len(words) > 5
    assert words[0].start_s > 19.5


def test_each_voice_has_its_own_language_and_only_the_foreign_one_is_translated(whisper, call, shared):
    english = call[0].channels[0][10 * RATE : round(18.7 * RATE)]
    german = decode(sorted(shared.glob("data/abroad/german/*-known.opus"))[0]).channels[0][: 12 * RATE]
    recording = replace(call[0], channels=(np.concatenate([english, german]),))
    voices = Voice("V1", (Spans([(0.2, 8.5)]),)), Voice("V2", (Spans([(8.9, recording.duration_s)]),))
    diarization = Diarization(voices, (Marks(),))
    transcript = translate(whisper, recording, diarization, transcribe(whisper, recording, diarization))
    assert [language.stated for language in transcript.languages] == ["en", "de"]
    first, *others = turns_of(transcript.words, voices)
    assert "security team" in first.text.lower()
    assert {"der", "die", "das"} & set(" ".join(turn.text for turn in others).lower().split())
    assert {turn.voice for turn in turns_of(transcript.translation, voices)} == {"V2"}
    assert "the" in text_of(transcript.translation).lower().split()


def test_a_language_for_a_voice_that_is_not_there_is_refused(whisper, call):
    with pytest.raises(VoxcaseError, match="There is no voice V7"):
        transcribe(whisper, *call, {"V7": "de"})


class StoppingEarly:
    """Stands in for a Whisper that writes one word for the first second of each window, and then stops."""

    name = "stops early"

    def __init__(self, cut_short):
        self.cut_short = cut_short

    def encode(self, samples):
        return samples

    def decode(self, states, lengths_s, language, translate):
        return [Decoding((Token(b" word", 0, 1, 0.9),), self.cut_short) for _ in states]


@pytest.mark.parametrize(("cut_short", "passes"), [(False, 2), (True, 4)])
def test_speech_that_was_skipped_is_heard_again_and_then_reported_as_missed(call, cut_short, passes):
    recording = replace(call[0], channels=(call[0].channels[0][: 20 * RATE],))
    diarization = Diarization((Voice("V1", (Spans([(0, 20)]),)),), (Marks(),))
    transcript = transcribe(StoppingEarly(cut_short), recording, diarization, {"V1": "English"})
    assert [word.start_s for word in transcript.words] == list(range(passes))
    assert transcript.missed == (Spans([(passes, 20)]),)


class Scripted:
    """Stands in for a Whisper that spreads the next of its readings over each window that it is given."""

    name = "scripted"

    def __init__(self, *readings):
        self.readings = list(readings)

    def encode(self, samples):
        return samples

    def decode(self, states, lengths_s, language, translate):
        return [self._spread(*self.readings.pop(0), length_s) for length_s in lengths_s]

    def _spread(self, text, chance, length_s):
        edges_s = np.linspace(0, length_s, len(text.split()) + 1)
        words = zip(text.split(), edges_s, edges_s[1:], strict=False)
        return Decoding(tuple(Token(f" {word}".encode(), *span, chance) for word, *span in words), cut_short=False)


THRICE = " ".join(["Go to the next one."] * 3)
ASKED, ANSWERED = "What time would you like to come?", "Eight fifteen in the morning, please."


@pytest.mark.parametrize(
    ("readings", "kept", "doubtful"),
    [
        ([(THRICE, 0.9), (ASKED, 0.9), (ANSWERED, 0.9)], f"{ASKED} {ANSWERED}", False),
        ([(ASKED, 0.2), (ASKED, 0.9), (ANSWERED, 0.9)], f"{ASKED} {ANSWERED}", False),
        ([(THRICE, 0.9), (ASKED, 0.2), (ANSWERED, 0.2)], THRICE, True),
        ([(ASKED, 0.9)], ASKED, False),
    ],
)
def test_a_suspicious_window_is_heard_once_more_in_halves_and_the_better_reading_kept(call, readings, kept, doubtful):
    recording = replace(call[0], channels=(call[0].channels[0][: 12 * RATE],))
    diarization = Diarization((Voice("V1", (Spans([(0, 12)]),)),), (Marks(),))
    whisper = Scripted(*readings)
    words = transcribe(whisper, recording, diarization, {"V1": "English"}).words
    assert (text_of(words), {bool(word.doubt) for word in words}) == (kept, {doubtful})
    assert words[-1].end_s == pytest.approx(12)
    assert whisper.readings == []

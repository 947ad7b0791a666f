"""A system that knows people by their pitch, so that casework is tested quickly and without models."""

from collections import defaultdict
from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np

from engine.audio.wav import wav_bytes
from engine.domain.errors import SystemMismatch, TooLittleSpeech
from engine.domain.recording import RATE
from engine.domain.spans import Spans
from engine.domain.voiceprints import Conditions, Voiceprint
from engine.domain.voices import Diarization, Marks, Voice
from engine.methods.common import ClassicScorer, averaged_to_scale, to_scale
from engine.scoring.calibration import Calibration
from engine.scoring.chance import NullDistribution
from engine.scoring.fitting import COHORT_SIZES
from engine.scoring.index import SuspectIndex
from engine.scoring.likelihood_ratios import LrModel
from engine.scoring.normalisation import Normaliser
from tests.support.audio_files import talker
from tests.support.reports import CARD, validation

ANN, BEN, CY, DEE, EVE = 95, 135, 195, 280, 400
"""People, as their pitches in Hz."""
TURN_S, PAUSE_S = 3.0, 0.5
BOUNDS = (-2.0, 2.0)
FALSE_ALARM_RATE = 0.004
"""Of each comparison, at the strength of a true match."""
_VALIDATION = validation()


@cache
def speech(*people, seed, turn_s=TURN_S):
    """Each takes a turn, so turn i lasts from 3.5 i to 3.5 i + 3 seconds. Another seed says something else."""
    pause = np.zeros(round(PAUSE_S * RATE), np.float32)
    turns = [talker(turn_s, pitch, seed=(seed, pitch, place)) for place, pitch in enumerate(people)]
    return np.concatenate([part for turn in turns for part in (turn, pause)])


def record(path, *people, seed=0, turn_s=TURN_S):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(wav_bytes(speech(*people, seed=seed, turn_s=turn_s)))
    return path


def log_pitch(samples):
    frames = samples[: len(samples) // 640 * 640].reshape(-1, 640)
    correlation = np.fft.irfft(np.abs(np.fft.rfft(frames, 1024)) ** 2)
    return float(np.median(np.log(RATE / (30 + correlation[:, 30:230].argmax(axis=1)))))


class PitchSystem:
    def __init__(self, fingerprint="pitch"):
        self.fingerprint = fingerprint
        self.card = replace(CARD, name=fingerprint, fingerprint=fingerprint)
        self.diarized = self.embedded = self.indexed = 0

    def diarize(self, recording, speakers=None, progress=None):
        self.diarized += 1
        found = {}
        for channel, samples in enumerate(recording.channels):
            loud = np.abs(samples[: len(samples) // 160 * 160]).reshape(-1, 160).max(axis=1) > 0.004
            for span in Spans.from_frames(loud, 0.01).closing_gaps(0.2).lasting(0.2):
                pitch = log_pitch(Spans([span]).cut(samples, RATE))
                nearest = min(found, key=lambda other: abs(other - pitch), default=np.inf)
                is_new = abs(nearest - pitch) > 0.18 and len(found) != speakers
                found.setdefault(pitch if is_new else nearest, [[] for _ in recording.channels])[channel].append(span)
        voices = [Voice(f"V{number}", tuple(map(Spans, turns))) for number, turns in enumerate(found.values(), 1)]
        return Diarization(tuple(voices), tuple(Marks() for _ in recording.channels))

    def speech(self, recording, progress=None):
        return self.diarize(recording, 1).voices[0].turns

    def voiceprint(self, recording, speech):
        self.embedded += 1
        samples = recording.cut(speech)
        if len(samples) < 2 * RATE:
            raise TooLittleSpeech(len(samples) / RATE, 2.0)
        embedding = np.array([1, log_pitch(samples), *samples[RATE : RATE + 6]], np.float32)  # the tail is unique
        return Voiceprint(embedding, Conditions(len(samples) / RATE, 30.0, 3400.0, 0.0), self.fingerprint)

    @property
    def model(self):
        return _MODEL

    def prepared(self, gallery):
        return self.model.prepared(gallery)

    def index(self, gallery):
        self.indexed += 1
        if gallery.system != self.fingerprint:
            raise SystemMismatch
        return SuspectIndex(self.model, gallery)


def doubting(monkeypatch):
    """Makes the system hear one voice, whose second turn may be another person's."""
    diarize = PitchSystem.diarize

    def doubtful(self, recording, speakers=None, progress=None):
        second_turn = Spans([(TURN_S + PAUSE_S / 2, 2 * TURN_S + 1.5 * PAUSE_S)])
        return replace(diarize(self, recording, 1), marks=(Marks(second_person=second_turn),))

    monkeypatch.setattr(PitchSystem, "diarize", doubtful)


class _PitchScorer(ClassicScorer):
    """Its score is the log10 LR itself: 5 for equal pitches, and below 0 for those of two of these people."""

    merged = staticmethod(averaged_to_scale)

    def bank(self, known, conditions):
        def scores(questioned, conditions):
            return 5 - 25 * np.abs(to_scale(questioned)[:, :1] - to_scale(known)[:, 0])

        return SimpleNamespace(scores=scores)


def _model():
    weights = np.zeros((2, 12))
    weights[1, 0] = 1
    calibration = Calibration(weights, np.empty((2, 0)))
    null = NullDistribution(np.linspace(-10, 10, 25), np.log10(np.r_[[0.5] * 13, [FALSE_ALARM_RATE] * 12]))
    fit = SimpleNamespace(
        backend=_PitchScorer(),
        normaliser=Normaliser.none(),
        calibration=calibration,
        replicates=Calibration.stack([calibration]),
        nulls=[null] * len(COHORT_SIZES),
    )
    strata = defaultdict(lambda: SimpleNamespace(log10_bounds=BOUNDS, validation=_VALIDATION))
    return LrModel(fit, strata)


_MODEL = _model()

"""Refuses speech that a mishap has changed so much that strangers who share it would sound alike."""

from dataclasses import dataclass
from enum import Enum
from functools import cache

import numpy as np
from scipy import special

from engine.domain.arrays import Floats, Samples
from engine.domain.errors import Refusal
from engine.runtime.folders import RESOURCES
from engine.speech.acoustics import Acoustics, measure_acoustics

CLASSIFIER = RESOURCES / "mishaps.npz"
WARPS = np.linspace(-0.8, 0.8, 17)
"""The natural logs of the factors by which a voice's formants may lie above an average adult's."""
_INDEPENDENT_FRAMES = 4
"""What all of a voice's frames count as. They share one talker, so more would overstate how sure the warp is."""


class Mishap(Enum):
    """Something that makes different people's voices alike. Each value says what was found, and what to do."""

    TOO_FAST = (
        "The speech seems too fast or too high for an adult, as when it is played at the wrong sample rate. "
        "Listen to it, and repair its speed or use the original recording."
    )
    TOO_SLOW = (
        "The speech seems too slow or too deep, as when it is played at the wrong sample rate. "
        "Listen to it, and repair its speed or use the original recording."
    )
    MISCODED = (
        "The audio seems wrongly decoded, as when A-law is read as µ-law or the reverse. "
        "Listen to it, and repair its coding or have it exported again."
    )
    WHISPER = "The speech seems whispered, since almost none of it is voiced. Use a recording of the normal voice."
    DENOISED = "Heavy noise reduction seems to have removed part of the voice. Use the recording as it was before that."
    REVERBERANT = (
        "The speech seems strongly reverberant, as from a speakerphone or across a hall. "
        "Use a recording made nearer to the speaker."
    )


class MishapFound(Refusal):
    def __init__(self, mishap: Mishap) -> None:
        super().__init__(mishap.value)
        self.mishap = mishap


@dataclass(frozen=True, slots=True, eq=False)
class Perceptron:
    """A network with one hidden layer."""

    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats

    def logits(self, inputs: Floats) -> Floats:
        return np.maximum(inputs @ self.hidden + self.hidden_bias, 0) @ self.output + self.output_bias


@dataclass(frozen=True, slots=True, eq=False)
class MishapClassifier:
    """Fitted by tests/benchmarks/fit_mishaps.py."""

    warp: Perceptron
    """From a frame's spectral envelope to the log likelihood of each of `WARPS`."""
    kind: Perceptron
    """From `measurements` to ordinary speech, followed by each `Mishap`."""
    threshold: float
    """The log odds of a mishap above which a voice is refused."""

    def find(self, acoustics: Acoustics) -> Mishap | None:
        logits = self.kind.logits(measurements(acoustics, self.warp))
        return list(Mishap)[logits[1:].argmax()] if mishap_log_odds(logits) > self.threshold else None


def check_for_mishaps(samples: Samples) -> None:
    """Raises `MishapFound` if this net speech of one voice, 2 s or more, has clearly suffered one."""
    if mishap := shipped_classifier().find(measure_acoustics(samples)):
        raise MishapFound(mishap)


def measurements(acoustics: Acoustics, warp: Perceptron) -> Floats:
    """Returns the statistics, and the vocal tract length's warp factor with its spread and its evidence."""
    log_likelihoods = special.log_softmax(warp.logits(acoustics.envelopes), axis=1).mean(axis=0)
    posterior = special.softmax(_INDEPENDENT_FRAMES * log_likelihoods)
    mean = posterior @ WARPS
    spread = np.sqrt(posterior @ np.square(WARPS - mean))
    against_adult = log_likelihoods.max() - log_likelihoods[np.abs(WARPS) < 0.15].max()
    return np.r_[mean, spread, np.log1p(against_adult), acoustics.statistics]


def mishap_log_odds(logits: Floats) -> Floats:
    log_odds: Floats = special.logsumexp(logits[..., 1:], axis=-1) - logits[..., 0]
    return log_odds


@cache
def shipped_classifier() -> MishapClassifier:
    with np.load(CLASSIFIER) as arrays:
        warp, kind = (Perceptron(*(arrays[f"{name}_{index}"] for index in range(4))) for name in ("warp", "kind"))
        return MishapClassifier(warp, kind, float(arrays["threshold"]))

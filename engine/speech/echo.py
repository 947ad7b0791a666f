"""Echo: a party heard again on their own channel, late enough to pass for a second speaker.

It is cancelled by weighted prediction error (WPE), from the frames one delay earlier. Only the diarizer
hears the result. A voiceprint is made from the samples as they were recorded.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import scipy  # its signal module loads at first use, which is only where there is an echo
from numpy.typing import NDArray

from engine.domain.arrays import Bools, Floats, Ints, Samples, concatenate, in_blocks
from engine.domain.recording import RATE
from engine.domain.spans import Span, Spans
from engine.speech.spectrogram import FRAME_S, SILENCE, Block, frames, moving_mean

_Spectra = NDArray[np.complex64]

_DELAYS = np.arange(frames(0.1), frames(1.1))
_PROBES = 200
_LEAST_PROBES = 50
_SHOULDER = frames(0.08)
_LEAST_RISE = 0.07
_LEAST_ERRORS = 4.5
"""The rise in standard errors. Speech with no echo reached 3.9 in 132 readings, and 23 of 24 echoes passed this."""

_WINDOW, _HOP = 1024, 256
_BINS = slice(8, 256)
"""125 to 4,000 Hz."""
_TAPS = np.arange(-2, 9)
"""Frames around the delay: a little for its error, and 0.13 s for the room at the far end."""
_ROUNDS = 4
_GATE_REACH = 8
_TAIL = 0.8 ** np.arange(12, dtype=np.float32)
_FAINTEST, _DEEPEST_CUT = 1e-2, 3e-3
"""Shares of power: of a frequency's mean, below which it is silent, and of a sound, below which no echo matters."""
_MOST_FALLEN = 0.3
_OVERSUBTRACTION = 4.0
"""More takes away speech, and less leaves overlap. The settings were chosen on 23 calls simulated from read English."""
_LEAD_IN_S = 3.0


@dataclass(frozen=True, slots=True)
class Echo:
    """Within `span`, some of the speech comes back `delay_s` later."""

    span: Span
    delay_s: float


def find_echo(block: Block, not_speech: Spans) -> Echo | None:
    """A voice's pitches come back after one delay, and not after the delays on either side of it."""
    loud = np.flatnonzero(block.is_loud[: max(len(block.total) - _DELAYS[-1], 0)])
    loud = loud[np.searchsorted(np.ravel(not_speech.ranges), loud * FRAME_S, side="right") % 2 == 0]
    probes = loud[:: len(loud) // _PROBES + 1]
    if len(probes) < _LEAST_PROBES:
        return None
    likeness = block.likeness(probes, block, probes[:, None] + _DELAYS)
    rises = likeness[:, _SHOULDER:-_SHOULDER] - (likeness[:, : -2 * _SHOULDER] + likeness[:, 2 * _SHOULDER :]) / 2
    best = int(rises.mean(axis=0).argmax())
    if rises[:, best].mean() <= max(_LEAST_RISE, _LEAST_ERRORS * rises[:, best].std() / np.sqrt(len(probes))):
        return None
    return Echo(block.own.ranges[0], float(_DELAYS[best + _SHOULDER] * FRAME_S))


def without_echoes(samples: Samples, echoes: Sequence[Echo]) -> tuple[Samples, list[Echo]]:
    """Yields the samples with the echoes cancelled, and the stretches in which an echo was really taken away."""
    if not echoes:
        return samples, []
    heard: list[Echo] = []

    def parts() -> Iterator[Samples]:
        done = 0
        for echo in echoes:
            first, start, end = (round(max(at, 0) * RATE) for at in (echo.span[0] - _LEAD_IN_S, *echo.span))
            cancelled, where = _cancelled(np.array(samples[first:end]), echo.delay_s)
            placed = Spans((a + first / RATE, b + first / RATE) for a, b in where) & Spans([echo.span])
            heard.extend(Echo(span, echo.delay_s) for span in placed)
            yield from in_blocks(samples, start=done, end=start)
            yield cancelled[start - first :]
            done = end
        yield from in_blocks(samples, start=done)

    return concatenate(parts(), samples), heard


def echo_of(turns: Spans, echoes: Sequence[Echo]) -> Spans:
    """Returns the times at which these turns can be heard again."""
    return Spans.union(
        Spans((start + delay_s, end + delay_s) for start, end in turns)
        & Spans(echo.span for echo in echoes if echo.delay_s == delay_s)
        for delay_s in {echo.delay_s for echo in echoes}
    )


def _cancelled(samples: Samples, delay_s: float) -> tuple[Samples, Spans]:
    """In a mix only one party may echo, so the prediction is fitted and taken away only where it helps."""
    spectra = scipy.signal.stft(samples, nperseg=_WINDOW, noverlap=_WINDOW - _HOP)[2]
    heard, lags = spectra[_BINS], round(delay_s * RATE / _HOP) + _TAPS
    power = _power(heard)
    floor = _FAINTEST * power.mean(axis=1, keepdims=True) + SILENCE
    direct, echoing = heard, _may_echo(power, floor, lags[1])
    for _ in range(_ROUNDS):
        echo = _predicted(heard, direct, lags, echoing / (_power(direct) + floor))
        gain = np.log((power + floor) / (_power(heard - echo) + floor)).mean(axis=0)
        echoing = moving_mean(gain, _GATE_REACH) > 0
        direct = heard - echo * echoing
    # What a codec or a long reverberation leaves of the echo cannot be subtracted, so it is turned down.
    residue = _OVERSUBTRACTION * _lingering(_power(echo), 0) * echoing
    spectra[_BINS] = direct * np.sqrt(np.maximum(1 - residue / (_power(direct) + SILENCE), _DEEPEST_CUT))
    cancelled = scipy.signal.istft(spectra, nperseg=_WINDOW, noverlap=_WINDOW - _HOP)[1][: len(samples)]
    return cancelled.astype(np.float32), Spans.from_frames(echoing, _HOP / RATE)


def _may_echo(power: Floats, floor: Floats, lag: int) -> Bools:
    """An echo puts a floor under whatever was strong one delay earlier. Frames that fall through it have none."""
    earlier = _lingering(power, lag)
    strong = earlier > np.maximum(earlier.max(axis=0) / 20, 30 * floor)
    fallen = strong & (power < _DEEPEST_CUT * earlier)
    counts = [moving_mean(bins.sum(axis=0, dtype=float), _GATE_REACH) for bins in (fallen, strong)]
    return counts[0] <= _MOST_FALLEN * counts[1]


def _lingering(power: Floats, lag: int) -> Floats:
    """Returns the power `lag` frames later, dying away as it does in a room."""
    padded, lingering = np.pad(power, ((0, 0), (lag + len(_TAIL), 0))), np.zeros_like(power)
    for late, share in enumerate(_TAIL):
        np.maximum(lingering, share * padded[:, len(_TAIL) - late :][:, : power.shape[1]], out=lingering)
    return lingering


def _predicted(heard: _Spectra, direct: _Spectra, lags: Ints, weights: Floats) -> _Spectra:
    """Returns each frequency's weighted least-squares prediction of what is heard, from the earlier direct sound."""
    padded, count = np.pad(direct, ((0, 0), (lags[-1], 0))), heard.shape[1]
    predicted = np.empty_like(heard)
    for row in range(len(heard)):
        earlier = padded[row, (lags[-1] - lags)[:, None] + np.arange(count)]
        weighted = earlier.conj() * weights[row]
        products = weighted @ earlier.T
        products += np.eye(len(lags)) * (1e-4 * products.trace().real / len(lags) + 1e-12)
        predicted[row] = np.linalg.solve(products, weighted @ heard[row]) @ earlier
    return predicted


def _power(spectra: _Spectra) -> Floats:
    return np.square(np.abs(spectra))

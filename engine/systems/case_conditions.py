"""Makes a population's speech sound like one side of a case, and measures it as the case was measured."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

import numpy as np
import soxr
from scipy import signal

from engine.audio.codecs import CODECS, PHONE_RATE
from engine.audio.noise import coloured_noise, room_response
from engine.audio.telephone import Line, at_level, reverberate, transmit
from engine.domain.arrays import Samples
from engine.domain.recording import RATE
from engine.domain.voiceprints import MIN_SPEECH_S, Conditions
from engine.scoring.case_fit import LONGEST_IMITATED_S
from engine.speech.conditions import measure_conditions
from engine.speech.pauses import without_pauses
from engine.systems.simulation import excerpt

_MEASURED_TOP_HZ, _FILTER_TOP_HZ = (3300, 3750, 3940), (3300, 3400, 3900)
"""Where the band is measured to end, after a line's filter with each of these corners."""
_BASS_DB = -10.0
"""Speech behind a 300 Hz filter has less than this in 80 to 230 Hz, against 300 to 1,000 Hz."""
_MUFFLED_HZ = 3600.0
_FULL_HZ = 7500.0
_HANDSET_TILT = 0.5
_LEAST_CLIPPING = 0.005
_PROBE_S = 12
_PROBES = 4
_CLOSE_ENOUGH_DB = 0.75
_SPARE = 1.5
"""Noise buries soft speech, so more is put through than is wanted."""


@dataclass(frozen=True, slots=True, eq=False)
class ChannelSimulation:
    """Each recording gets its own excerpt, stretch of noise, handset and generated room."""

    target: Conditions
    band_hz: tuple[float, float]
    codecs: tuple[str, ...] = ()
    """Keys of `CODECS`, for a narrowband side."""
    noise: Samples | None = None
    room: Samples | bool = False

    @property
    def seconds(self) -> float:
        return min(self.target.net_speech_s, LONGEST_IMITATED_S)

    @property
    def clipped_share(self) -> float:
        return self.target.clipped_share if self.target.clipped_share >= _LEAST_CLIPPING else 0.0

    @property
    def key(self) -> str:
        """Equal for imitations that make the same sound."""
        facts = round(self.seconds, 2), round(self.target.snr_db, 2), self.band_hz, self.target.bandwidth_hz
        digest = hashlib.sha256(repr((facts, round(self.clipped_share, 4), self.codecs)).encode())
        for part in self.noise, self.room:
            digest.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
        return digest.hexdigest()

    def of(self, speech: Samples, rng: np.random.Generator) -> Samples | None:
        """None where too little speech is left. Noise is only added, so a noisier recording stays as it is."""
        speech = excerpt(speech, _SPARE * self.seconds + 1, rng)
        if self.room is not False:
            speech = reverberate(speech, room_response(rng) if self.room is True else self.room)
        noise = coloured_noise(len(speech), rng) if self.noise is None else self.noise
        noise = np.resize(np.roll(noise, rng.integers(len(noise))), len(speech))
        tilt = rng.uniform(-_HANDSET_TILT, _HANDSET_TILT)
        probe = round(min(_PROBE_S, self.seconds * _SPARE) * RATE)
        snr_db = self._added_snr_db(speech[:probe], noise[:probe], tilt)
        clip = without_pauses(self._heard(speech, noise, snr_db, tilt))[: round(self.seconds * RATE)]
        return clip if len(clip) >= MIN_SPEECH_S * RATE else None

    def _added_snr_db(self, speech: Samples, noise: Samples, tilt: float) -> float | None:
        """The level at which the result measures as the case does, counting its own noise and the codec's."""

        def measured(snr_db: float | None) -> float:
            return measure_conditions(without_pauses(self._heard(speech, noise, snr_db, tilt))).snr_db

        wanted, own = self.target.snr_db, measured(None)
        if own <= wanted + _CLOSE_ENOUGH_DB:
            return None

        def added_db(total_db: float) -> float:
            return float(-10 * np.log10(max(10 ** (-total_db / 10) - 10 ** (-own / 10), 10 ** (-own / 10 - 1))))

        snr_db = added_db(wanted)
        for _ in range(_PROBES):
            if abs((found := measured(snr_db)) - wanted) <= _CLOSE_ENOUGH_DB:
                break
            snr_db += added_db(wanted) - added_db(found)
        return snr_db

    def _heard(self, speech: Samples, noise: Samples, snr_db: float | None, tilt: float) -> Samples:
        if self.target.is_wideband:
            return self._in_the_room(speech, noise, snr_db)
        line = Line(self.band_hz, tilt, "none", snr_db, self.clipped_share)
        call = transmit(speech, line, np.random.default_rng(0), noise)
        if self.target.bandwidth_hz < _MUFFLED_HZ:
            call = _below(call, self.target.bandwidth_hz)
        call = soxr.resample(call, RATE, PHONE_RATE)
        for codec in self.codecs:
            call = CODECS[codec](np.clip(call, -0.999, 0.999))
        heard: Samples = soxr.resample(call, PHONE_RATE, RATE)
        return heard

    def _in_the_room(self, speech: Samples, noise: Samples, snr_db: float | None) -> Samples:
        mix = at_level(speech, 0.05)
        if snr_db is not None:
            mix += at_level(noise, 0.05 * 10 ** (-snr_db / 20))
        low_hz, high_hz = self.band_hz
        if low_hz:
            mix = signal.sosfilt(signal.butter(4, low_hz, "highpass", fs=RATE, output="sos"), mix).astype(np.float32)
        if self.clipped_share:
            mix = np.clip(mix / np.quantile(np.abs(mix), 1 - self.clipped_share), -1, 1).astype(np.float32)
        return _below(mix, high_hz) if high_hz < _FULL_HZ else mix


def band_of(speech: Samples, conditions: Conditions) -> tuple[float, float]:
    """The filter that a case's speech seems to have passed. In doubt, a telephone call has lost its bass."""
    top_hz = conditions.bandwidth_hz
    if conditions.is_wideband:
        return 0.0, top_hz
    hz, power = signal.welch(speech, RATE, nperseg=1024)
    has_bass = power[(hz >= 80) & (hz <= 230)].sum() > 10 ** (_BASS_DB / 10) * power[(hz >= 300) & (hz <= 1000)].sum()
    return 100.0 if has_bass else 300.0, round(
        min(top_hz, float(np.interp(top_hz, _MEASURED_TOP_HZ, _FILTER_TOP_HZ))), -1
    )


def _below(samples: Samples, top_hz: float) -> Samples:
    """A steep cut, since bandwidth is measured far down a filter's slope."""
    cut: Samples = signal.sosfilt(signal.ellip(8, 0.5, 70, 0.93 * top_hz, fs=RATE, output="sos"), samples)
    return cut.astype(np.float32)

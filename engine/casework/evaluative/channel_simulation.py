"""Turns one side of a case and the examiner's options into a channel simulation, and into words for a report."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from engine.audio.codecs import CODECS
from engine.casework.context import Context
from engine.casework.voices.recurring import LandmarkedVoice
from engine.domain.arrays import Samples
from engine.domain.errors import BadInput, VoxcaseError
from engine.domain.populations import CaseSide, SideOptions
from engine.domain.recording import RATE, Recording
from engine.domain.spans import Spans
from engine.domain.wording import percent, seconds
from engine.runtime.files import sha256_of
from engine.systems.case_conditions import ChannelSimulation, band_of

_OWN_CODECS = {
    "pcm_alaw": "alaw",
    "pcm_mulaw": "ulaw",
    "gsm_ms": "gsm",
    "adpcm_ima_wav": "adpcm",
    "g723": "g723.1",
    "g723_1": "g723.1",
    "adpcm_g726": "g726",
}
_STAND_INS = {
    "amr": "g723.1",
    "g729": "g723.1",
    "silk": "opus",
    "aac": "mp3",
    "g726": "g726",
    "adpcm": "adpcm",
    "vox": "adpcm",
}
"""The nearest in kind, for codecs that there is no encoder for."""
_LOSSLESS = ("pcm_", "sln", "s16", "flac", "alac", "wavpack")
_CHOSEN = ", as the examiner chose"
_LEAST_NOISE_S = 1.0
_MARGIN_S = 0.25
_LONGEST_RESPONSE_S = 5


def simulation_of(
    context: Context, landmarked: LandmarkedVoice, side: CaseSide, options: SideOptions
) -> ChannelSimulation:
    wideband = side.conditions.is_wideband
    if unknown := [codec for codec in options.codecs or () if codec not in CODECS]:
        raise VoxcaseError(f"There is no codec “{unknown[0]}”. Choose among: {', '.join(CODECS)}.")
    if wideband and set(options.codecs or ()) - {"none"}:
        raise VoxcaseError(
            f"{landmarked.exhibit.facts.name} is wideband, so it has not passed through a telephone codec."
        )
    if options.band_hz and not 20 <= options.band_hz[0] <= 1000 < options.band_hz[1] <= RATE / 2:
        raise VoxcaseError("A band must start between 20 and 1,000 Hz, and end between 1,000 and 8,000 Hz.")
    recording = context.recording(landmarked.exhibit)
    return ChannelSimulation(
        side.conditions,
        options.band_hz or band_of(recording.cut(landmarked.exhibit.speech(landmarked.voice)), side.conditions),
        () if wideband else _file_codecs(side.codec) if options.codecs is None else options.codecs,
        _noise(recording, landmarked) if options.exhibit_noise else None,
        _response(context, options.room) if isinstance(options.room, Path) else options.room,
    )


def described(name: str, simulation: ChannelSimulation, side: CaseSide, options: SideOptions) -> str:
    return f"{name} side: {'; '.join(_steps(simulation, side, options))}."


def _steps(simulation: ChannelSimulation, side: CaseSide, options: SideOptions) -> Iterator[str]:
    yield f"cut to at most {seconds(simulation.seconds)} of net speech"
    if isinstance(options.room, Path):
        yield f"played in the room of {options.room.name} (SHA-256 {sha256_of(options.room)[:16]}…)"
    elif options.room:
        yield "played in generated rooms"
    low_hz, high_hz = simulation.band_hz
    yield f"limited to {low_hz:,.0f}–{high_hz:,.0f} Hz" + _CHOSEN * bool(options.band_hz)
    noise = (
        "generated noise"
        if simulation.noise is None
        else f"{seconds(len(simulation.noise) / RATE)} of the exhibit's noise"
    )
    yield f"mixed with {noise} wherever it was cleaner than the case"
    if simulation.clipped_share:
        yield f"clipped in {percent(simulation.clipped_share)} of samples"
    if codecs := [codec for codec in simulation.codecs if codec != "none"]:
        stands_in = options.codecs is None and _OWN_CODECS.get(side.codec, side.codec) not in CODECS
        yield f"coded with {', then '.join(codecs)}" + (
            f", in place of {side.codec}" if stands_in else _CHOSEN * bool(options.codecs)
        )
    elif side.codec in _OWN_CODECS or not side.codec.startswith(_LOSSLESS):
        yield f"not coded, although the case's file is {side.codec}"


def _file_codecs(codec: str) -> tuple[str, ...]:
    if (own := _OWN_CODECS.get(codec, codec)) in CODECS:
        return (own,)
    return tuple(stand_in for start, stand_in in _STAND_INS.items() if codec.startswith(start))[:1]


def _noise(recording: Recording, landmarked: LandmarkedVoice) -> Samples:
    """Returns the stretches in which nobody speaks, on the channel where the voice is mostly heard."""
    exhibit, turns = landmarked.exhibit, landmarked.voice.voice.turns
    channel = max(range(len(turns)), key=lambda place: turns[place].duration_s)
    busy = exhibit.excluded | exhibit.diarization.marks[channel].unusable
    for voice in exhibit.voices:
        busy |= voice.voice.timeline
    pauses = Spans([(0, exhibit.facts.duration_s)]) - busy.widened(_MARGIN_S)
    noise = pauses.lasting(0.1).cut(recording.channels[channel], RATE)
    if (found_s := np.count_nonzero(noise) / RATE) < _LEAST_NOISE_S:
        cause = f"its pauses hold {seconds(found_s)} of noise, and {seconds(_LEAST_NOISE_S)} is needed."
        raise BadInput(exhibit.facts.name, f"{cause} Use generated noise.")
    return noise[: 60 * RATE].copy()


def _response(context: Context, path: Path) -> Samples:
    response = context.decode(path).channels[0]
    if len(response) > _LONGEST_RESPONSE_S * RATE or not response.any():
        raise BadInput(path, f"it is no room's impulse response: it is silent, or lasts over {_LONGEST_RESPONSE_S} s.")
    return response

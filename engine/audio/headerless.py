"""Files of bare samples, as telephone systems write them. Nothing in such a file says how it is coded."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import BinaryIO, Literal

import av
import numpy as np

from engine.audio.limits import Unusable, check_channels, check_length
from engine.audio.streams import bare_decoder, decode_bytes
from engine.audio.track import DecodedChannels, Track
from engine.domain.repairs import Repair
from engine.domain.spans import Spans
from engine.runtime.scratch import Scratch

CONTAINER = "headerless"
_READ_S = 8


@dataclass(frozen=True, slots=True)
class Coding:
    """One way to read a channel. `suffixes` are the file names that imply it."""

    title: str
    decoder: str
    rate: int
    bits_per_s: int
    suffixes: tuple[str, ...] = ()
    frame_bytes: int = 1

    @property
    def description(self) -> str:
        return f"{self.title} at {self.rate} Hz"

    @property
    def interleaved_bits(self) -> int:
        """Channels take turns by the sample in ADPCM, and by the frame otherwise."""
        return self.bits_per_s // self.rate if self.decoder.startswith(("g726", "adpcm")) else 8 * self.frame_bytes


def _linear(rate: int, *suffixes: str) -> Coding:
    return Coding("16-bit linear PCM", "pcm_s16le", rate, 16 * rate, suffixes, 2)


_SLN_RATES = {12: 12_000, 16: 16_000, 24: 24_000, 32: 32_000, 44: 44_100, 48: 48_000, 96: 96_000, 192: 192_000}

CODINGS: dict[str, Coding] = {
    "ulaw": Coding("G.711 µ-law", "pcm_mulaw", 8000, 64_000, ("ulaw", "mulaw", "ul", "mu", "ulw", "pcmu", "g711u")),
    "alaw": Coding("G.711 A-law", "pcm_alaw", 8000, 64_000, ("alaw", "al", "alw", "pcma", "g711a")),
    "sln": _linear(8000, "sln", "slin", "sw", "s16"),
    **{f"sln{khz}": _linear(rate, f"sln{khz}", f"slin{khz}") for khz, rate in _SLN_RATES.items()},
    "s16be": Coding("big-endian 16-bit linear PCM", "pcm_s16be", 8000, 128_000, (), 2),
    "u8": Coding("unsigned 8-bit PCM", "pcm_u8", 8000, 64_000, ("u8", "ub")),
    "s8": Coding("signed 8-bit PCM", "pcm_s8", 8000, 64_000, ("s8", "sb")),
    "gsm": Coding("GSM 06.10", "gsm", 8000, 13_200, ("gsm",), 33),
    "gsm-ms": Coding("Microsoft GSM 06.10", "gsm_ms", 8000, 13_000, (), 65),
    "g722": Coding("G.722", "g722", 16_000, 64_000, ("g722", "722")),
    "g723": Coding("G.723.1", "g723_1", 8000, 6400, ("g723", "g723_1", "tco", "rco")),
    **{
        f"g726-{kbps}": Coding(f"G.726 ({kbps} kbit/s)", "g726le", 8000, 1000 * kbps, (f"g726-{kbps}",), kbps // 8)
        for kbps in (16, 24, 32, 40)
    },
    "g726be-32": Coding("big-endian G.726 (32 kbit/s)", "g726", 8000, 32_000, ("g726",)),
    "g729": Coding("G.729", "g729", 8000, 8000, ("g729", "729"), 10),
    "ilbc": Coding("iLBC (30 ms frames)", "ilbc", 8000, 13_333, ("ilbc", "lbc"), 50),
    "ilbc20": Coding("iLBC (20 ms frames)", "ilbc", 8000, 15_200, (), 38),
    "vox": Coding("Dialogic ADPCM", "adpcm_ima_oki", 8000, 32_000, ("vox",)),
    "vox6": Coding("Dialogic ADPCM", "adpcm_ima_oki", 6000, 24_000),
}


def coding_for(suffix: str) -> str | None:
    """Returns the key of the coding that a lower-case suffix, without its dot, implies."""
    return next((key for key, coding in CODINGS.items() if suffix in coding.suffixes), None)


def read_headerless(file: BinaryIO, size: int, key: str, repair: Repair, scratch: Scratch) -> DecodedChannels:
    coding, count = CODINGS[key], repair.channels or 1
    check_channels(count)
    if count > 1 and coding.decoder == "g723_1":
        raise Unusable("G.723.1's frames vary in size, so its channels cannot be told apart. Split them first.")
    check_length(8 * size / coding.bits_per_s / count * repair.stretch(coding.rate), count)
    tracks = [
        _read_channel(_channel_bytes(file, coding, at, count), coding, Track(scratch, repair)) for at in range(count)
    ]
    length_s = max(track.position_s for track in tracks)
    parts = [track.finish(CONTAINER, key, assumed=True, length_s=length_s) for track in tracks]
    rate = repair.rate or coding.rate
    reading = f"{coding.title} at {rate} Hz" + (f" with {count} channels" if count > 1 else "")
    return DecodedChannels(
        [part.channels[0] for part in parts],
        replace(parts[0].source, rate=rate, channels=count),
        Spans.union(part.damaged for part in parts),
        [*parts[0].notes, f"The file has no header. It is assumed to be {reading}, which can be changed."],
    )


def _channel_bytes(file: BinaryIO, coding: Coding, channel: int, count: int) -> Iterator[bytes]:
    """Yields one of `count` interleaved channels, in whole frames."""
    size = coding.frame_bytes * count
    file.seek(0)
    while data := file.read(_READ_S * coding.bits_per_s // 8 // coding.frame_bytes * size):
        data = data[: len(data) // size * size]
        if count > 1:
            order: Literal["little", "big"] = "little" if coding.decoder == "g726le" else "big"
            bits = np.unpackbits(np.frombuffer(data, np.uint8), bitorder=order)
            data = np.packbits(bits.reshape(-1, count, coding.interleaved_bits)[:, channel], bitorder=order).tobytes()
        yield data


def _read_channel(blocks: Iterator[bytes], coding: Coding, track: Track) -> Track:
    decoder = bare_decoder(coding.decoder, coding.rate, "mono")
    if coding.decoder.startswith("g726"):
        decoder.options = {"bits_per_coded_sample": str(coding.bits_per_s // coding.rate)}
    elif coding.decoder == "ilbc":
        decoder.options = {"block_align": str(coding.frame_bytes)}
    for data, intact in _runs(blocks, coding, decoder):
        frames = decode_bytes(decoder, data) if intact else []
        for frame in frames:
            track.add(frame)
        if not frames:
            track.add_silence(8 * len(data) / coding.bits_per_s, damaged=True)
    if not track.position_s:
        raise Unusable("it holds no audio.")
    if track.sound_s < track.position_s / 2:
        raise Unusable(f"it has no header, and is not {coding.title}. Give its coding if you know it.")
    return track


def _runs(blocks: Iterator[bytes], coding: Coding, decoder: av.CodecContext) -> Iterator[tuple[bytes, bool]]:
    """Yields runs of whole frames, and whether each can be what the coding says."""
    size = coding.frame_bytes
    for data in blocks:
        if coding.decoder == "g723_1":  # its frames vary in size
            yield from ((bytes(packet), True) for packet in decoder.parse(data))
        elif coding.decoder == "gsm" and data:  # every frame starts with 0xD, which FFmpeg does not insist on
            intact = np.frombuffer(data, np.uint8)[::size] >> 4 == 0xD
            edges = [0, *(np.flatnonzero(np.diff(intact)) + 1), len(intact)]
            yield from ((data[a * size : b * size], bool(intact[a])) for a, b in pairwise(edges))
        elif coding.decoder == "ilbc":  # its decoder takes one frame at a time
            yield from ((data[at : at + size], True) for at in range(0, len(data), size))
        elif data:
            yield data, True

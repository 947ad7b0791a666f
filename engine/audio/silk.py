"""SILK, the codec of WeChat, QQ and Skype voice messages, which FFmpeg does not read."""

from collections.abc import Iterator
from typing import BinaryIO

import av
import numpy as np

from engine.audio.limits import Unusable, check_length
from engine.audio.track import DecodedChannels, Track
from engine.domain.repairs import Repair
from engine.runtime.scratch import Scratch

_MAGIC = b"#!SILK_V3"
_RATE = 24_000
"""The highest rate that SILK codes at."""
_FRAME_S = 0.02
_LARGEST_PACKET = 1024
_WIPED = bytes(64)
"""More empty packets in a row than the encoder sends in a pause."""
_END = b"\xff\xff"
_LARGEST_FILE_BYTES_PER_S = 12_600
"""At SILK's top rate of 100 kbit/s, with a length before each packet."""


def read_silk(file: BinaryIO, size: int, repair: Repair, scratch: Scratch) -> DecodedChannels:
    check_length(size / _LARGEST_FILE_BYTES_PER_S, 1)
    file.seek(0)
    data = file.read()
    start = data.index(_MAGIC) + len(_MAGIC)
    check_length(sum(1 for _ in _packets(data, start)) * _FRAME_S, 1)
    decoder, track, notes = _Decoder(), Track(scratch, repair), []
    packet_s, sound_bytes = _FRAME_S, 0
    for packet, after in _packets(data, start):
        if after > len(data):
            notes.append("The file is cut short: it ends in the middle of a frame.")
        elif packet is None:
            lost = (after - start) / (sound_bytes / track.sound_s * packet_s) if sound_bytes else 1
            track.add_silence(max(round(lost), 1) * packet_s, damaged=True)
        elif frames := decoder.decode(packet):
            for frame in frames:
                track.add(frame)
            packet_s = len(frames) * _FRAME_S
            sound_bytes += after - start
        else:  # an empty packet is a pause that the encoder did not send
            track.add_silence(packet_s, damaged=bool(packet))
        start = after
    if not track.sound_s:
        raise Unusable("it is a SILK file that holds no audio that can be decoded.")
    decoded = track.finish("silk", "silk")
    decoded.notes += notes
    return decoded


def _length(data: bytes, at: int) -> int:
    return int.from_bytes(data[at : at + 2], "little")


def _packets(data: bytes, at: int) -> Iterator[tuple[bytes | None, int]]:
    """Yields each packet and the offset after it. None stands for a stretch in which the packets' lengths are lost."""
    end = len(data) - len(_END) * data.endswith(_END)
    while at < end:
        if _length(data, at) <= _LARGEST_PACKET and not data.startswith(_WIPED, at):
            start, at = at + 2, at + 2 + _length(data, at)
            yield data[start:at], at
        else:
            at = next((start for start in range(at + 1, end) if _starts_a_chain(data, start, end)), end)
            yield None, at


def _starts_a_chain(data: bytes, at: int, end: int) -> bool:
    for _ in range(4):
        if not 0 < _length(data, at) <= _LARGEST_PACKET:
            return False
        at += 2 + _length(data, at)
        if at == end:
            break
    return True


class _Decoder:
    """Calls the SILK SDK packet by packet.

    `pysilk.decode` stops at the first bad packet, misreads packets of several frames, and sizes its buffer for the
    output rate although the SDK may fill it at the coded rate.
    """

    def __init__(self) -> None:
        from pysilk.backends.cffi import ffi, lib

        self._ffi, self._sdk = ffi, lib
        size = ffi.new("int32_t *")
        lib.SKP_Silk_SDK_Get_Decoder_Size(size)
        self._state = ffi.new("char[]", size[0])
        self._control = ffi.new("SKP_SILK_SDK_DecControlStruct *", {"API_sampleRate": _RATE})
        self._samples = ffi.new("int16_t[]", 960)  # a frame at the SDK's highest output rate
        self._count = ffi.new("int16_t *")
        lib.SKP_Silk_SDK_InitDecoder(self._state)

    def decode(self, packet: bytes) -> list[av.AudioFrame]:
        """Returns the packet's frames, or none if it is empty or rejected."""
        frames: list[av.AudioFrame] = []
        while packet and (not frames or self._control.moreInternalDecoderFrames):
            if self._sdk.SKP_Silk_SDK_Decode(
                self._state, self._control, 0, packet, len(packet), self._samples, self._count
            ):
                self._sdk.SKP_Silk_SDK_InitDecoder(self._state)
                return []
            samples = np.frombuffer(self._ffi.buffer(self._samples), np.int16, self._count[0])
            frames.append(av.AudioFrame.from_ndarray(samples[None], "s16", "mono"))
            frames[-1].sample_rate = _RATE
        return frames

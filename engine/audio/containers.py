"""Files that FFmpeg reads. It is handed the bytes of one file, and may open nothing else."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import BinaryIO

import av
from av.container import InputContainer

from engine.audio.headerless import CODINGS
from engine.audio.kinds import title_of
from engine.audio.lengths import check_stated_length
from engine.audio.limits import Unusable, check_channels, check_length, longest_s
from engine.audio.streams import UNTIMED, StreamReader, bare_decoder
from engine.audio.track import DecodedChannels, Track
from engine.domain.recording import SourceFormat
from engine.domain.repairs import Repair
from engine.domain.spans import Spans
from engine.runtime.scratch import Scratch

_POINTING_FORMATS = frozenset(
    {"concat", "dash", "hls", "image2", "imf", "lavfi", "rtp", "rtsp", "sap", "sbg", "sdp", "vobsub"}
)
"""Demuxers that fetch or make their sound, instead of reading it from the file."""
_INTERCHANGEABLE = ("ulaw", "alaw", "u8", "s8"), ("sln", "s16be")
"""Codings with samples of one size, which a header can mistake for each other."""
_MOST_READ_ERRORS = 100
_SAMPLED_PACKETS = 5000
_SHORTFALL_S = 0.5
"""Codecs' padding makes a stated duration differ from the decoded one by less than this."""


class NotOpened(Exception):
    """No demuxer reads the file."""


class ContainerFile:
    """A file as FFmpeg sees it: with its header's lengths repaired, and without its name."""

    def __init__(self, file: BinaryIO, size: int, kind: str | None, suffix: str = "") -> None:
        """`suffix` is for the formats that FFmpeg can only tell by name."""
        self.name = f"recording.{suffix}" if suffix.isascii() and suffix.isalnum() else "recording"
        self.suffix = suffix
        self.size = size
        self.length = check_stated_length(file, size, kind)
        self.original = file
        file.seek(0)
        self.is_rifx = file.read(4) == b"RIFX"

    def read(self, count: int) -> bytes:
        start = self.original.tell()
        data = self.original.read(count)
        for at, repair in self.length.repairs.items():
            if start <= at <= start + len(data) - len(repair):
                data = data[: at - start] + repair + data[at - start + len(repair) :]
        return data

    def seek(self, offset: int, whence: int = 0) -> int:
        try:
            return self.original.seek(offset, whence)
        except (OSError, ValueError):  # a damaged index can point anywhere, and FFmpeg expects a code
            return -1

    def tell(self) -> int:
        return self.original.tell()

    def open(self) -> InputContainer:
        container = self._open()
        if container.format.name != "aac":
            return container
        container.close()
        return self._open(fflags="noparse+nofillin")  # the parser would hide where bytes were stepped over

    def _open(self, **options: str) -> InputContainer:
        self.seek(0)
        options |= {"format_whitelist": _allowed_formats(), "protocol_whitelist": "none"}
        try:
            return av.open(self, "r", container_options=options, metadata_errors="replace")
        except av.FFmpegError as error:
            raise NotOpened from error


@cache
def _allowed_formats() -> str:
    return ",".join(sorted(av.formats_available - _POINTING_FORMATS))


def container_name(container: InputContainer) -> str:
    name = container.format.name.partition(",")[0]
    return "mp4" if name == "mov" else name


def read_container(file: ContainerFile, container: InputContainer, repair: Repair, scratch: Scratch) -> DecodedChannels:
    """Decodes every audio stream, each of which adds its channels."""
    name = container_name(container)
    streams = [stream for stream in container.streams.audio if stream.codec_context is not None]
    unknown = [stream for stream in container.streams.audio if stream.codec_context is None]
    if not streams:
        raise _without_audio(name, [_codec_tag(file, name)] if unknown else [])
    channels = sum(stream.channels for stream in streams)
    check_channels(channels)
    stated_s = _stated_s(container, streams)
    if stated_s > longest_s(channels) or name == "aac":  # which states nothing
        _check_real_length(file, channels)

    starts = [float(s.start_time * s.time_base) for s in streams if s.start_time is not None and s.time_base]
    origin_s = min(starts) if len(starts) > 1 else None
    readers = {
        s.index: StreamReader(
            s, _decoder(file, s, repair.coding), name, origin_s, Track(scratch, repair, channels - s.channels)
        )
        for s in streams
    }
    notes = [file.length.note] if file.length.note else []
    packets = _packets(container, streams, notes)
    for packet in _retimed_ogg(packets) if name == "ogg" else packets:
        readers[packet.stream_index].read(packet)
    for reader in readers.values():
        reader.finish()

    heard = [reader for reader in readers.values() if reader.track.sound_s]
    if not heard:
        raise _without_audio(name, [reader.codec for reader in readers.values() if reader.track.position_s])
    length_s = max(reader.track.position_s for reader in heard)
    if not notes and _states_its_length(name, streams) and stated_s > length_s + _SHORTFALL_S:
        notes.append(
            f"The file is cut short or has lost a part: it states {stated_s:.1f} s and holds {length_s:.1f} s."
        )
    if len(container.streams.audio) > 1:
        notes.append(_streams_note(len(container.streams.audio), len(heard)))
    return _joined(heard, name, length_s, notes)


def codings_for(source: SourceFormat) -> dict[str, str]:
    """Returns the codings that a file of this format can be read in, with their descriptions."""
    if source.assumed:
        return {key: coding.description for key, coding in CODINGS.items()}
    return {key: CODINGS[key].title for key in _interchangeable(source.codec)}


def _interchangeable(codec: str) -> tuple[str, ...]:
    return next((keys for keys in _INTERCHANGEABLE if any(CODINGS[key].decoder == codec for key in keys)), ())


def _decoder(file: ContainerFile, stream: av.AudioStream, coding: str | None) -> av.AudioCodecContext:
    name = stream.codec_context.name
    if coding:
        if coding not in (alike := _interchangeable(name)):
            others = f"can be read only as {', '.join(alike)}" if alike else "cannot be changed"
            raise Unusable(f"its header states its coding, {name}, which {others}. Its rate and speed can be changed.")
        return bare_decoder(CODINGS[coding].decoder, stream.rate, stream.layout)
    # FFmpeg reads the samples of a big-endian WAV as little-endian, which turns them into noise.
    if file.is_rifx and name.startswith("pcm_") and name.endswith("le"):
        return bare_decoder(name.removesuffix("le") + "be", stream.rate, stream.layout)
    return stream.codec_context


def _joined(readers: list[StreamReader], name: str, length_s: float, notes: list[str]) -> DecodedChannels:
    parts = [reader.track.finish(name, reader.codec, length_s=length_s) for reader in readers]
    channels = [channel for part in parts for channel in part.channels]
    for reader, part in zip(readers, parts, strict=True):
        notes += reader.notes + part.notes
    damaged = Spans.union(part.damaged for part in parts)
    return DecodedChannels(channels, replace(parts[0].source, channels=len(channels)), damaged, notes)


def _streams_note(streams: int, heard: int) -> str:
    if heard == streams:
        return f"The file has {streams} audio streams. Their channels are numbered in order."
    return f"The file has {streams} audio streams, of which {streams - heard} could not be decoded."


def _without_audio(name: str, codecs: list[str]) -> Unusable:
    if not codecs:
        return Unusable(f"it holds no audio. Its format is {title_of(name)}.")
    return Unusable(f"its audio ({', '.join(codecs)} in {title_of(name)}) cannot be decoded.")


def _codec_tag(file: ContainerFile, name: str) -> str:
    """Names a codec that FFmpeg has no decoder for, as far as the file says."""
    file.seek(0)
    _, found, chunk = file.read(4096).partition(b"fmt ")
    return f"codec 0x{int.from_bytes(chunk[4:6], 'little'):04X}" if name == "wav" and found else "an unknown codec"


def _stated_s(container: InputContainer, streams: list[av.AudioStream]) -> float:
    durations = [float(s.duration * s.time_base) for s in streams if s.duration and s.time_base]
    if not durations and len(streams) == len(container.streams):
        return (container.duration or 0) / av.time_base
    return max(durations, default=0.0)


def _states_its_length(name: str, streams: list[av.AudioStream]) -> bool:
    """Returns False where FFmpeg's duration is an estimate from the bit rate."""
    if name == "mp3":
        return bool(streams[0].start_time)  # the encoder's delay comes from the same tag as the length
    return name in ("mp4", "matroska", "flac", "nistsphere", "ogg", "caf", "wv", "tta", "ape")


def _check_real_length(file: ContainerFile, channels: int) -> None:
    """Refuses, without decoding it, a file whose packets bear out that it is too long. A header may be damaged."""
    position, seconds, size = file.tell(), 0.0, 0
    with file.open() as container:
        stream = next(stream for stream in container.streams.audio if stream.codec_context is not None)
        tick_s, frame_s = float(stream.time_base or 0), stream.frame_size / max(stream.rate, 1)
        # Where only the bit rate suggested the length, a quiet start misleads, so every packet is counted.
        sample = 0 if container_name(container) in UNTIMED else _SAMPLED_PACKETS
        for count, packet in enumerate(_packets(container, [stream], []), 1):
            seconds += (packet.duration or 0) * tick_s or frame_s
            size += packet.size
            if count == sample:
                seconds *= file.size / size
            if count == sample or seconds > longest_s(channels):
                break
    check_length(seconds, channels)
    file.seek(position)


def _packets(container: InputContainer, streams: list[av.AudioStream], notes: list[str]) -> Iterator[av.Packet]:
    """Yields the packets that can be read, carrying on after an error for as long as that brings more."""
    errors = 0
    while errors < _MOST_READ_ERRORS:
        try:
            for packet in container.demux(streams):
                if packet.size:
                    errors = 0
                    yield packet
            break
        except av.FFmpegError:
            errors += 1
        except IndexError:  # PyAV, at the end of a file in which a stream began part-way
            break
    if errors:
        notes.append("The file is damaged or cut short: its end could not be read.")


def _retimed_ogg(packets: Iterator[av.Packet]) -> Iterator[av.Packet]:
    """Ogg stamps the end of each page, so FFmpeg shows a lost page one page late. This moves the jump back."""
    pages: dict[int, list[av.Packet]] = {}
    for packet in packets:
        page = pages.setdefault(packet.stream_index, [])
        if page and packet.pos != page[-1].pos:
            last = page[-1]
            if packet.pts is not None and last.pts is not None:
                jump = max(packet.pts - last.pts - (last.duration or 0), 0)
                for early in page:
                    early.pts = None if early.pts is None else early.pts + jump
            yield from page
            page.clear()
        page.append(packet)
    for page in pages.values():
        yield from page

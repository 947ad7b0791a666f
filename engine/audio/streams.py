"""Decoding one stream's packets, so that everything stays at its time whatever is rejected or missing."""

import av

from engine.audio.track import Track

UNTIMED = frozenset({"mp3", "aac", "ac3", "eac3", "loas", "dts", "amr", "amrnb", "amrwb"})
"""Formats that are a bare run of frames. They have no timestamps, and most have no signature."""

_LEAST_GAP_S = 0.015
"""Under the 20 ms of one lost speech frame, and over the rounding of containers' clocks."""
_CLOCK_RESTART_S = 1.0
_FREE_GAPS_S, _GAPS_PER_SOUND = 600.0, 10.0
"""Gaps may total the first, plus the second times the sound so far. Beyond that the timestamps are not believed."""
_LONGEST_PACKET_S = 10.0
_TAGS = (b"ID3", b"TAG", b"APETAGEX", b"LYRICSBEGIN")

_AMR_FRAME_S = 0.02
# RFC 4867 section 5.3: the bytes in each type of frame with its header, then the first type that is not speech.
_AMR = {
    "amr_nb": ((13, 14, 16, 18, 20, 21, 27, 32, 6, 1, 1, 1, 1, 1, 1, 1), 8),
    "amr_wb": ((18, 24, 33, 37, 41, 47, 51, 59, 61, 6, 1, 1, 1, 1, 1, 1), 9),
}
_AMR_NO_DATA = 15


def bare_decoder(name: str, rate: int, layout: av.AudioLayout | str) -> av.AudioCodecContext:
    """Returns a decoder that no header has set up."""
    decoder = av.CodecContext.create(name, "r")
    assert isinstance(decoder, av.AudioCodecContext)
    decoder.sample_rate, decoder.layout = rate, layout
    return decoder


def decode_bytes(decoder: av.AudioCodecContext, data: bytes) -> list[av.AudioFrame]:
    """Gives no frames if the decoder rejects the data."""
    try:
        return decoder.decode(av.Packet(data))
    except av.FFmpegError:
        return []


class StreamReader:
    def __init__(
        self,
        stream: av.AudioStream,
        decoder: av.AudioCodecContext,
        container: str,
        origin_s: float | None,
        track: Track,
    ) -> None:
        """`origin_s` is the timestamp at which the recording starts, or None to start at this stream's first."""
        self.track = track
        self.codec: str = decoder.codec.canonical_name
        self.notes: list[str] = []
        self._decoder = decoder
        if self._decoder.codec.lossless and not self._decoder.codec.lossy:
            self._decoder.options = {"err_detect": "crccheck+explode"}
        self._container = container
        self._tick_s = float(stream.time_base or 0) if container not in UNTIMED else 0.0
        self._origin_s = origin_s
        self._lag_s = 0.0
        self._gaps_s = 0.0
        self._packet_s = 0.0
        self._sound_bytes = 0
        self._next_byte = 0
        self._doubted_frames = 0

    def read(self, packet: av.Packet) -> None:
        if self.codec in _AMR:
            self._read_amr(packet)
            return
        if self._container == "aac" and packet.pos is not None:  # the demuxer steps over lost frames without a word
            if self._sound_bytes and (lost := round(self._packets_in(packet.pos - self._next_byte))) > 0:
                self.track.add_silence(self._packet_s * lost, damaged=True)
            self._next_byte = packet.pos + packet.size
        if self._container == "mp3" and packet.size and memoryview(packet)[0] != 0xFF:
            self._skip(packet)  # the decoder would step over zeroed frames without a word
            return
        try:
            frames = self._decoder.decode(packet)
        except av.FFmpegError:
            self._skip(packet)
            return
        if not frames:
            return
        track = self.track
        self._follow(frames[0].pts)
        start_s = track.position_s
        for frame in frames:
            track.add(frame)
        self._packet_s = track.position_s - start_s
        self._sound_bytes += packet.size
        # Elsewhere the flag only means that a file's last packet is short.
        if frames[0].is_corrupt or (self._container == "mpegts" and packet.is_corrupt):
            track.mark_damaged_since(start_s)

    def finish(self) -> None:
        """Takes what the decoder still holds."""
        try:
            frames = self._decoder.decode(None)
        except av.FFmpegError:
            return
        for frame in frames:
            self.track.add(frame)

    def _skip(self, packet: av.Packet) -> None:
        """Keeps the place of a packet that cannot be decoded."""
        if self._container in UNTIMED and self._sound_bytes:
            # The parser hands over everything up to the next good frame, so only its size says how much was lost.
            lost = 1 if bytes(packet).startswith(_TAGS) else max(round(self._packets_in(packet.size)), 1)
            self.track.add_silence(self._packet_s * lost, damaged=True)
            return
        self._follow(packet.pts)
        stated_s = float((packet.duration or 0) * (packet.time_base or 0))
        self._fill(stated_s if 0 < stated_s <= _LONGEST_PACKET_S else self._packet_s, damaged=True)

    def _packets_in(self, size: int) -> float:
        """Returns how many packets fit in so many bytes, at the bit rate so far."""
        return size / self._sound_bytes * self.track.sound_s / self._packet_s

    def _follow(self, timestamp: int | None) -> None:
        """Fills the gap where the stream's clock jumps ahead of the samples. Drift and jitter are left alone."""
        if timestamp is None or not self._tick_s:
            return
        elapsed_s = timestamp * self._tick_s - self.track.position_s
        if self._origin_s is None:
            self._origin_s = elapsed_s
        lag_s = elapsed_s - self._origin_s
        gap_s = min(lag_s, lag_s - self._lag_s)
        if gap_s > _LEAST_GAP_S:
            if not self._fill(gap_s, damaged=bool(self.track.position_s)):
                self._origin_s += gap_s
            lag_s -= gap_s
        elif lag_s < -_CLOCK_RESTART_S:
            self._origin_s, lag_s = elapsed_s, 0.0
        self._lag_s = lag_s

    def _fill(self, seconds: float, *, damaged: bool) -> bool:
        if self._gaps_s + seconds <= _FREE_GAPS_S + _GAPS_PER_SOUND * self.track.sound_s:
            self._gaps_s += seconds
            self.track.add_silence(seconds, damaged=damaged)
            return True
        if not self.notes:
            self.notes.append(
                f"At {self.track.position_s:.2f} s the file's clock jumps by more than its audio can account for. "
                "The jump was left out, so later times may be early."
            )
        return False

    def _read_amr(self, packet: av.Packet) -> None:
        """Reads frame by frame, because FFmpeg rejects the frames that stand for a pause."""
        self._follow(packet.pts)
        sizes, pause_kind = _AMR[self.codec]
        data, at = bytes(packet), 0
        while at < len(data):
            header = data[at]
            kind, is_valid, is_intact = header >> 3 & 15, header > 0 and not header & 0x83, bool(header & 4)
            frame, at = data[at : at + sizes[kind]], at + sizes[kind]
            # Overwritten bytes fall into frames of any size, and one in sixteen looks sound. Two in a row seldom do.
            self._doubted_frames = max(self._doubted_frames - is_intact, 0) if is_valid else 2
            if self._doubted_frames and self._sound_bytes:
                self.track.add_silence(_AMR_FRAME_S * self._packets_in(len(frame)), damaged=True)
            elif is_intact and kind < pause_kind and (frames := decode_bytes(self._decoder, frame)):
                for decoded in frames:
                    self.track.add(decoded)
                self._sound_bytes += len(frame)
                self._packet_s = _AMR_FRAME_S
            else:
                self.track.add_silence(_AMR_FRAME_S, damaged=kind not in (pause_kind, _AMR_NO_DATA))

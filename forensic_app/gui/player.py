"""Plays the samples that are analysed. Everything else works without it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QIODevice, QObject, QTimer, Signal

from engine.audio.playback import SAMPLE_BYTES, Playlist
from engine.domain.errors import VoxcaseError
from engine.domain.recording import RATE
from forensic_app.gui.text import tr

if TYPE_CHECKING:
    from PySide6.QtMultimedia import QAudioSink

_BUFFER_BYTES = RATE * SAMPLE_BYTES // 2


def open_sink(parent: QObject) -> QAudioSink:
    try:
        from PySide6.QtMultimedia import QAudioFormat, QAudioSink, QMediaDevices
    except ImportError as error:
        raise VoxcaseError(tr("Sound cannot be played, because Qt lacks a library: {why}.", why=error)) from error
    if (device := QMediaDevices.defaultAudioOutput()).isNull():
        raise VoxcaseError(tr("Sound cannot be played, because no audio device was found."))
    coding = QAudioFormat()
    coding.setSampleRate(RATE)
    coding.setChannelCount(1)
    coding.setSampleFormat(QAudioFormat.SampleFormat.Int16)
    return QAudioSink(device, coding, parent)


class Player(QObject):
    """One sound at a time. `owner` is whatever asked for it, so that its button can offer to stop it."""

    changed = Signal()
    advanced = Signal(float)
    """The place in the recording that is being heard."""
    unavailable = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.owner: object = None
        self._playing: tuple[Playlist, QAudioSink, QIODevice] | None = None
        self._written = 0
        self._timer = QTimer(self, interval=30)
        self._timer.timeout.connect(self._feed)

    def play(self, owner: object, playlist: Playlist) -> None:
        self.stop()
        try:
            if not len(playlist):
                raise VoxcaseError(tr("There is nothing to play there."))
            sink = open_sink(self)
            sink.setBufferSize(_BUFFER_BYTES)
            if (stream := sink.start()) is None:
                sink.deleteLater()
                raise VoxcaseError(tr("Sound cannot be played, because the audio device could not be opened."))
        except VoxcaseError as error:
            self.unavailable.emit(str(error))
            return
        self.owner, self._playing, self._written = owner, (playlist, sink, stream), 0
        self._timer.start()
        self.changed.emit()
        self._feed()

    def stop(self) -> None:
        if self._playing:
            sink = self._playing[1]
            self.owner = self._playing = None
            self._timer.stop()
            sink.reset()
            sink.deleteLater()
            self.changed.emit()

    def _feed(self) -> None:
        """Silence follows the end, until the device has got that far."""
        assert self._playing
        playlist, sink, stream = self._playing
        written = stream.write(playlist.read(self._written, sink.bytesFree() // SAMPLE_BYTES))
        self._written += max(written, 0) // SAMPLE_BYTES
        heard = max(self._written - (sink.bufferSize() - sink.bytesFree()) // SAMPLE_BYTES, 0)
        if sink.state().name == "StoppedState" or (heard >= len(playlist) and not playlist.loop):
            self.stop()
        else:
            self.advanced.emit(playlist.time_at(heard))

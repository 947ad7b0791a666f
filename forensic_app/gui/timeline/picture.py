"""The timeline's picture, drawn by pyqtgraph. Its x is in seconds, and its y in pixels from the top."""

from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor

from engine.domain.recording import RATE, Recording
from engine.domain.spans import Span
from engine.speech.display import HIGHEST_PITCH_HZ, Outline, grid, pitch_hz, spectrogram
from forensic_app.gui.text import tr
from forensic_app.gui.theme import colours
from forensic_app.gui.timeline.lanes import Band, Lanes
from forensic_app.gui.timeline.time_axis import TimeAxis

_SHORTEST_VIEW_S = 0.005
_LONGEST_VIEW_WITH_PITCH_S = 30.0
_MOST_COLUMNS, _PITCH_COLUMNS = 1200, 900
_LANE_HEIGHT, _GAP = 28, 6
_LABEL_WIDTH = 112


@dataclass(frozen=True, slots=True, eq=False)
class Sound:
    recording: Recording
    outlines: tuple[Outline, ...]

    @classmethod
    def of(cls, recording: Recording) -> "Sound":
        """It reads every sample, so it belongs in the background."""
        return cls(recording, tuple(map(Outline, recording.channels)))

    @property
    def top_hz(self) -> float:
        return min(self.recording.source.rate, RATE) / 2


class Track:
    """One channel's waveform, spectrogram and pitch."""

    def __init__(self, plot: pg.PlotItem) -> None:
        self.wave, self.spectrum = Band(0, 0), Band(0, 0)
        self.curve = pg.PlotCurveItem(skipFiniteCheck=True)
        self.image = pg.ImageItem(axisOrder="col-major")
        self.pitch = pg.ScatterPlotItem(size=3.5, pen=None)
        self.items = self.image, self.curve, self.pitch
        for item in self.items:
            plot.addItem(item)

    def colour(self) -> None:
        theme = colours()
        self.curve.setPen(pg.mkPen(theme.muted))
        self.pitch.setBrush(theme.contrast)
        self.image.setLookupTable(pg.ColorMap(None, [QColor(theme.panel), QColor(theme.text)]).getLookupTable(nPts=256))


class Picture(pg.PlotWidget):
    moved = Signal()
    """Another range of time is in view."""

    def __init__(self) -> None:
        self.tracks: list[Track] = []
        super().__init__(axisItems={"bottom": TimeAxis()}, enableMenu=False)
        self.sound: Sound | None = None
        self.duration_s = 1.0
        self.with_spectrogram = self.with_pitch = True
        self.box = self.plotItem.getViewBox()
        self.box.setMouseEnabled(False, False)
        self.box.invertY()
        self.box.disableAutoRange()
        self.plotItem.hideButtons()
        self.plotItem.layout.setContentsMargins(0, 6, 8, 2)
        self.plotItem.getAxis("left").setWidth(_LABEL_WIDTH)
        self.plotItem.getAxis("left").setStyle(tickLength=0)
        self.lanes = Lanes()
        self.lanes.setZValue(5)
        self.plotItem.addItem(self.lanes)
        self._settled = QTimer(self, singleShot=True, interval=120)
        self._settled.timeout.connect(self._draw_pitch)
        self.box.sigResized.connect(self.arrange)
        self._colour()

    @property
    def span(self) -> Span:
        start, end = self.box.viewRange()[0]
        return start, end

    def show_sound(self, sound: Sound | None) -> None:
        for item in (item for track in self.tracks for item in track.items):
            self.plotItem.removeItem(item)
        self.sound = sound
        self.tracks = [Track(self.plotItem) for _ in (sound.outlines if sound else ())]
        self._colour()
        self.arrange()

    def look_at(self, start_s: float, length_s: float) -> None:
        length_s = min(max(length_s, _SHORTEST_VIEW_S), self.duration_s)
        start_s = min(max(start_s, 0), self.duration_s - length_s)
        self.box.setXRange(start_s, start_s + length_s, padding=0)
        self._draw()
        self.moved.emit()

    def zoom(self, factor: float, about_s: float) -> None:
        start, end = self.span
        factor = max(factor, _SHORTEST_VIEW_S / (end - start))
        self.look_at(about_s - (about_s - start) * factor, (end - start) * factor)

    def arrange(self) -> None:
        """Shares the height: the lanes take what they need, up to half, and the channels take the rest."""
        height, names = max(self.box.height(), 1), self.lanes.names
        self.box.setYRange(0, height, padding=0)
        lane = min(_LANE_HEIGHT, height / 2 / max(len(names), 1))
        top, below = height - lane * len(names), self.with_spectrogram or self.with_pitch
        self.lanes.bands = [Band(top + place * lane, lane) for place in range(len(names))]
        for place, track in enumerate(self.tracks):
            share = top / len(self.tracks)
            track.wave = Band(place * share, share * (0.4 if below else 1) - _GAP)
            track.spectrum = Band(track.wave.bottom + _GAP, share - track.wave.height - 2 * _GAP)
        self.lanes.waves = [track.wave for track in self.tracks]
        self.lanes.update()
        self._name_bands()
        self._draw()

    def _name_bands(self) -> None:
        names = [(band.middle, name) for band, name in zip(self.lanes.bands, self.lanes.names, strict=False)]
        pitch = tr("Pitch 0–{top:g} Hz", top=HIGHEST_PITCH_HZ) if self._shows_pitch() else tr("Pitch: zoom in")
        scales = [f"0–{self.sound.top_hz / 1000:g} kHz"] if self.sound and self.with_spectrogram else []
        scales += [pitch] * self.with_pitch
        metrics = self.fontMetrics()
        for place, track in enumerate(self.tracks, 1):
            names.append((track.wave.middle, tr("Channel {n}", n=place) if len(self.tracks) > 1 else tr("Waveform")))
            first = track.spectrum.middle - (len(scales) - 1) / 2 * metrics.height()
            names += [(first + line * metrics.height(), text) for line, text in enumerate(scales)]
        ticks = [(y, metrics.elidedText(text, Qt.TextElideMode.ElideRight, _LABEL_WIDTH - 8)) for y, text in names]
        self.plotItem.getAxis("left").setTicks([ticks])

    def _shows_pitch(self) -> bool:
        """The pitch is hidden where a syllable would be narrower than its dots."""
        return self.with_pitch and self.span[1] - self.span[0] <= _LONGEST_VIEW_WITH_PITCH_S

    def _draw(self) -> None:
        if not self.sound:
            return
        columns = max(round(self.box.width() * self.devicePixelRatioF()), 1)
        times = grid(*self.span, min(columns, _MOST_COLUMNS))
        step = times[1] - times[0]
        for track, outline, samples in zip(
            self.tracks, self.sound.outlines, self.sound.recording.channels, strict=True
        ):
            at, lows, highs = outline.between(*self.span, columns)
            heights = np.column_stack([lows, highs]).ravel() * (track.wave.height / 2 / max(outline.peak, 1e-4))
            track.curve.setData(np.repeat(at, 2), track.wave.middle - heights)
            track.image.setVisible(self.with_spectrogram)
            if self.with_spectrogram:
                levels = spectrogram(samples, times, self.sound.top_hz, outline.peak)
                track.image.setImage((levels[:, ::-1] * 255).astype(np.uint8), autoLevels=False, levels=(0, 255))
                track.image.setRect(
                    QRectF(times[0] - step / 2, track.spectrum.top, len(times) * step, track.spectrum.height)
                )
        self._settled.start()

    def _draw_pitch(self) -> None:
        """The pitch is drawn only once the view is still."""
        self._name_bands()
        (start, end), wanted = self.span, self._shows_pitch()
        for track, samples in zip(self.tracks, self.sound.recording.channels if self.sound else (), strict=True):
            times, pitches = pitch_hz(samples, grid(start, end, _PITCH_COLUMNS)) if wanted else (np.zeros(0),) * 2
            track.pitch.setData(times, track.spectrum.bottom - pitches / HIGHEST_PITCH_HZ * track.spectrum.height)

    def _colour(self) -> None:
        theme = colours()
        self.setBackground(theme.panel)
        for side in ("left", "bottom"):
            self.plotItem.getAxis(side).setPen(theme.line)
            self.plotItem.getAxis(side).setTextPen(theme.muted)
        for track in self.tracks:
            track.colour()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and "lanes" in vars(self):
            self._colour()

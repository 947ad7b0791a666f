"""One channel in the timeline: its waveform, and its spectrogram with the pitch and formant tracks over it."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor

from engine.domain.arrays import Floats
from engine.phonetics.pitch import HIGHEST_PITCH_HZ
from forensic_app.gui.theme import colours, voice_colour
from forensic_app.gui.timeline.lanes import Band

_NEAR_S = 0.02
_FORMANTS = 4


class Track:
    def __init__(self, plot: pg.PlotItem) -> None:
        self.wave, self.spectrum = Band(0, 0), Band(0, 0)
        self.curve = pg.PlotCurveItem(skipFiniteCheck=True)
        self.image = pg.ImageItem(axisOrder="col-major")
        self.pitch, self.formants = pg.ScatterPlotItem(size=3.5, pen=None), pg.ScatterPlotItem(size=3.5, symbol="s")
        self.items = self.image, self.curve, self.formants, self.pitch
        self._times_s: Floats = np.zeros(0)
        self._pitches_hz: Floats = np.zeros(0)
        self._formants_hz: Floats = np.zeros((0, 0))
        for item in self.items:
            plot.addItem(item)

    def colour(self) -> None:
        theme = colours()
        self.curve.setPen(pg.mkPen(theme.muted))
        self.pitch.setBrush(theme.contrast)
        self.formants.setBrush(voice_colour(4))
        self.formants.setPen(None)
        self.image.setLookupTable(pg.ColorMap(None, [QColor(theme.panel), QColor(theme.text)]).getLookupTable(nPts=256))

    def height_of(self, hz: Floats | float, top_hz: float) -> Floats:
        return self.spectrum.bottom - np.asarray(hz) / top_hz * self.spectrum.height

    def show_tracks(self, times_s: Floats, pitches_hz: Floats, formants_hz: Floats, top_hz: float) -> None:
        """Takes the voiced moments only. `formants_hz` has a row for each, with no columns while they are hidden."""
        self._times_s, self._pitches_hz, self._formants_hz = times_s, pitches_hz, formants_hz[:, :_FORMANTS]
        self.pitch.setData(times_s, self.height_of(pitches_hz, HIGHEST_PITCH_HZ))
        moments, numbers = np.nonzero((self._formants_hz > 0) & (self._formants_hz < top_hz))
        self.formants.setData(times_s[moments], self.height_of(formants_hz[moments, numbers], top_hz))

    def tracked_at(self, time_s: float) -> list[str]:
        """Returns F0 and the formants as they are drawn at a moment."""
        distances = np.abs(self._times_s - time_s)
        if not len(distances) or distances.min() > _NEAR_S:
            return []
        values = [self._pitches_hz[distances.argmin()], *self._formants_hz[distances.argmin()]]
        return [f"F{number} {hz:,.0f} Hz" for number, hz in enumerate(values) if hz]

"""One phrase in the questioned and the known recording, aligned and shown side by side."""

from __future__ import annotations

from dataclasses import dataclass

import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLineEdit, QWidget

from engine.domain.arrays import Floats
from engine.domain.figures import Figure
from engine.domain.notes import Example
from engine.domain.wording import Wording
from engine.phonetics.figures import phrase_figures
from forensic_app.gui.bench.phrase_marker import PhraseMarker
from forensic_app.gui.comparison.sides import VoiceInExhibit
from forensic_app.gui.desk import Desk, sentence
from forensic_app.gui.jobs import Lane
from forensic_app.gui.text import tr
from forensic_app.gui.theme import colours
from forensic_app.gui.widgets.controls import column, frame, label, push, row
from forensic_app.gui.widgets.dialogs import Form
from forensic_app.gui.widgets.figure import FigurePlot


@dataclass(frozen=True, slots=True, eq=False)
class _AlignmentDisplay:
    summary: str
    spectrograms: tuple[Floats, Floats]
    top_khz: float
    figures: tuple[Figure, ...]


class PhraseDialog(Form):
    def __init__(
        self, parent: QWidget, desk: Desk, questioned: VoiceInExhibit, known: VoiceInExhibit, say: Wording
    ) -> None:
        caution = tr(
            "Mark the same words in both recordings. This is description only, and gives no likelihood ratio: "
            "any two sounds can be aligned, so it shows neither the same words nor the same speaker."
        )
        super().__init__(parent, tr("Align a phrase"), caution, tr("Keep in the notes"))
        self._desk, self._say, self._is_aligned = desk, say, False
        self._words = QLineEdit(placeholderText=tr("The words spoken"))
        self._words.setAccessibleName(tr("The words spoken"))
        self.require(lambda: self._is_aligned)
        self.markers = PhraseMarker(desk, tr("Questioned"), questioned), PhraseMarker(desk, tr("Known"), known)
        self._align, self._summary = push(tr("Align"), self._start, "primary"), label()
        self.spectrograms, self.plots = _Spectrograms(), (FigurePlot(), FigurePlot())
        sides, outcome, pictures = (
            row(*self.markers),
            row(self._words, self._align, self._summary),
            row(self.spectrograms),
        )
        for marker in self.markers:
            marker.moved.connect(self._forget)
            sides.setStretchFactor(marker, 1)
        outcome.setStretchFactor(self._summary, 1)
        pictures.setStretchFactor(self.spectrograms, 3)
        for plot in self.plots:
            pictures.addWidget(plot, 2)
        body = column(sides, outcome, pictures)
        body.setStretchFactor(pictures, 1)
        self.add("", frame(body))
        self._align.setDefault(True)
        self.finished.connect(self._drop)
        self.resize(parent.window().size() * 0.95)
        self._forget()

    @property
    def examples(self) -> tuple[Example, Example]:
        return self.markers[0].example(self._words.text()), self.markers[1].example(self._words.text())

    def _start(self) -> None:
        marks = [(one.name, one.sound.recording, one.span, one.channel) for one in self.markers if one.sound]

        def align(_: object) -> _AlignmentDisplay:
            from engine.phonetics.alignment import TOP_HZ, Alignment, Phrase

            made = Alignment.of(*(Phrase.marked(*mark) for mark in marks))
            figures = tuple(phrase_figures(list(made.rows()), self._say).values())
            return _AlignmentDisplay(made.summary(), made.spectrograms(), TOP_HZ / 1000, figures)

        self._summary.setText(tr("Aligning…"))
        self._desk.read(self, align, self._show, Lane.AUDIO, lambda error: self._summary.setText(sentence(error)))

    def _forget(self) -> None:
        """What is shown must be of the marks as they stand."""
        self._desk.jobs.drop(self)
        self._align.setEnabled(all(marker.sound for marker in self.markers))
        self._show(None)

    def _show(self, shown: _AlignmentDisplay | None) -> None:
        self._summary.setText(
            shown.summary if shown else tr("Drag each mark's ends or type them, and listen to check.")
        )
        self.spectrograms.show_both(shown)
        self._is_aligned = shown is not None
        self.check()
        for place, plot in enumerate(self.plots):
            plot.show_figure(shown.figures[place] if shown else None)

    def _drop(self) -> None:
        for key in (self, *self.markers):
            self._desk.jobs.drop(key)


class _Spectrograms(pg.GraphicsLayoutWidget):
    """One above the other, so that aligned moments lie in one column."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Aligned spectrograms"))
        self.setBackground(colours().panel)
        self.setMinimumWidth(300)

    def show_both(self, shown: _AlignmentDisplay | None) -> None:
        self.clear()
        if not shown:
            return
        theme, time, titles = colours(), shown.figures[0].x, (tr("Questioned"), tr("Known, warped to its timing"))
        table = pg.ColorMap(None, [QColor(theme.panel), QColor(theme.text)]).getLookupTable(nPts=256)
        for place, (title, levels) in enumerate(zip(titles, shown.spectrograms, strict=True)):
            plot = self.addPlot(place, 0, enableMenu=False)
            image = pg.ImageItem(levels, axisOrder="col-major", levels=(0, 1), lut=table)
            image.setRect(area := QRectF(time.low, 0, time.high - time.low, shown.top_khz))
            plot.addItem(image)
            plot.setRange(area, padding=0)
            plot.setMouseEnabled(False, False)
            plot.hideButtons()
            plot.setTitle(title, color=theme.text, bold=True)
            plot.getAxis("left").setLabel(tr("kHz"))
            plot.getAxis("bottom").setTicks([[], list(time.ticks)])
            for side in ("left", "bottom"):
                plot.getAxis(side).setTextPen(theme.muted)

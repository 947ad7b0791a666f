"""Aligning a phrase, at the bench."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from engine.domain.recording import RATE
from engine.domain.spans import Spans
from tests.support.pitch_system import log_pitch
from tests.support.window import LEFT


def enter(user, name, value):
    user.type(name, str(value))
    QTest.keyClick(user.field(name), Qt.Key.Key_Return)
    user.wait()


def test_marked_phrases_are_aligned_and_nothing_is_stored_until_it_is_kept(user, workspace, speaker):
    user.go("Comparison")
    assert not user.button("Take notes").isEnabled()
    user.choose("Questioned voice", 0)
    user.click("Choose the suspect…")
    user.type("Find a suspect", "ben")
    user.click("Choose")
    user.click("Take notes")
    head = workspace.head
    user.click("Align a phrase…")
    dialog, plot = user.dialog, user.field("Questioned: waveform")
    enter(user, "Questioned to", 6)
    enter(user, "Questioned from", 4)
    start, end = (plot.mapFromScene(plot.plotItem.vb.mapViewToScene(QPointF(time_s, 0))) for time_s in (6, 5))
    QTest.mouseMove(plot.viewport(), start)
    QTest.mousePress(plot.viewport(), LEFT, pos=start)
    for point in ((start + end) / 2, end):
        QTest.qWait(30)  # pyqtgraph drops moves that come too fast
        QTest.mouseMove(plot.viewport(), point)
    QTest.mouseRelease(plot.viewport(), LEFT, pos=end)
    assert dialog.markers[0].span == pytest.approx((4, 5), abs=0.05)
    user.click("Questioned: listen to the phrase")
    assert speaker.heard().any()
    user.click("Align")
    assert "2.0 s in the known one" in user.text
    for marker, series in zip(dialog.markers, dialog.plots[0].figure.series, strict=True):
        marked = Spans([marker.span]).cut(marker.sound.recording.channels[0], RATE)
        assert np.median(series.y) == pytest.approx(np.exp(log_pitch(marked)), rel=0.05)  # Ben's pitch wanders
    QTest.keyClick(user.field("Known to"), Qt.Key.Key_Up)
    assert dialog.plots[0].figure is None
    enter(user, "Questioned to", 4.1)
    assert "call.wav: mark a phrase of 0.3 to 20 s." in user.text
    assert not user.button("Keep in the notes").isEnabled()
    enter(user, "Questioned from", 0.5)
    enter(user, "Questioned to", 2)
    user.type("The words spoken", "good morning")
    user.click("Align")
    assert workspace.head == head
    user.click("Keep in the notes")
    (phrase,) = workspace.notes.all()[0].phrases
    assert (phrase.questioned.start_s, phrase.questioned.end_s, phrase.known.words) == (0.5, 2, "good morning")

"""A transcript to read: it marks the word that is being heard, and says which word was clicked."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QColor, QFont, QMouseEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from engine.domain.transcripts import Act, Annotation, Turn, Word
from engine.domain.wording import clock
from forensic_app.gui.text import tr
from forensic_app.gui.theme import colours

if TYPE_CHECKING:
    from engine.casework.transcripts.reading import ExhibitTranscript

_LINGER_S = 0.5


@dataclass(frozen=True, slots=True)
class Run:
    """A piece of the text, in the styles that it names."""

    text: str
    styles: frozenset[str] = frozenset()
    word: Word | None = None
    turn: Turn | None = None


def runs_of(read: ExhibitTranscript, in_english: bool) -> list[Run]:
    """Lays the transcript out, which takes too long for the window's thread when it is hours long."""
    document = read.document
    turns = document.translated_turns if in_english else (*read.turns, *document.missed_turns)
    notes = [one for one in read.annotations if one.act is Act.NOTED]
    runs: list[Run] = []
    items: list[Turn | Annotation] = [*turns, *notes]
    for item in sorted(items, key=lambda item: item.start_s):
        runs.append(Run(("\n" if runs else "") + f"{clock(item.start_s)}  ", frozenset(["muted"])))
        if isinstance(item, Annotation):
            runs.append(Run(tr("Note by {who}: {text}", who=item.actor, text=item.note), frozenset(["note"])))
        else:
            runs += _turn_runs(item, () if in_english else read.annotations)
    return runs


def _turn_runs(turn: Turn, annotations: Sequence[Annotation]) -> list[Run]:
    near = [one for one in annotations if one.start_s <= turn.end_s and turn.start_s <= one.end_s]
    acts = [{one.act for one in near if one.covers(word)} for word in turn.words]
    signs = " ★" * any(Act.STARRED in own for own in acts) + " ✓" * all(Act.CHECKED in own for own in acts)
    runs = [Run(f"{turn.voice or tr('No voice')}{signs}: ", frozenset(["voice"]))]
    for word, own in zip(turn.words, acts, strict=True):
        styles = frozenset([*own, *(["doubtful"] if word.doubt else [])])
        if runs[-1].word and not word.attached:
            runs.append(Run(" ", styles & runs[-1].styles))
        runs.append(Run(word.text, styles, word, turn))
    return runs


class TranscriptText(QPlainTextEdit):
    clicked = Signal(float)
    """The start of the word that was clicked."""

    def __init__(self) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True, undoRedoEnabled=False)
        self.setAccessibleName(tr("What was said"))
        self.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self._runs: Sequence[Run] = ()
        self._placed: list[tuple[int, int, Word, Turn]] = []
        self._heard: tuple[int, int, Word, Turn] | None = None

    def show_runs(self, runs: Sequence[Run]) -> None:
        if runs != self._runs:
            self._runs = runs
            self._write()

    @property
    def selected_words(self) -> list[Word]:
        cursor = self.textCursor()
        first, last = cursor.selectionStart(), cursor.selectionEnd()
        return [word for start, end, word, _ in self._placed if first < last and start < last and first < end]

    @property
    def heard_turn(self) -> Turn | None:
        return self._heard[3] if self._heard else None

    def follow(self, time_s: float) -> None:
        at = bisect_right(self._placed, time_s + 1e-6, key=lambda placed: placed[2].start_s) - 1
        heard = self._placed[at] if at >= 0 and time_s < self._placed[at][2].end_s + _LINGER_S else None
        if heard is self._heard:
            return
        self._heard, marks = heard, []
        if heard:
            cursor = QTextCursor(self.document())
            cursor.setPosition(heard[0])
            if not self.textCursor().hasSelection():
                self.setTextCursor(cursor)
            cursor.setPosition(heard[1], QTextCursor.MoveMode.KeepAnchor)
            marks.append(mark := QTextEdit.ExtraSelection())
            mark.cursor, mark.format = cursor, _format(frozenset(["heard"]))
        self.setExtraSelections(marks)

    def deselect(self) -> None:
        (cursor := self.textCursor()).clearSelection()
        self.setTextCursor(cursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and not self.textCursor().hasSelection():
            at = self.textCursor().position()
            if word := next((word for start, end, word, _ in self._placed if start <= at <= end), None):
                self.clicked.emit(word.start_s)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and getattr(self, "_runs", None):
            self._write()

    def _write(self) -> None:
        scrolled, at = self.verticalScrollBar().value(), 0
        self._placed, self._heard = [], None
        for run in self._runs:
            end = at + len(run.text.encode("utf-16-le")) // 2  # as Qt counts
            if run.word and run.turn:
                self._placed.append((at, end, run.word, run.turn))
            at = end
        self._placed.sort(key=lambda placed: placed[2].start_s)
        self.setExtraSelections([])
        self.clear()
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        for styles, runs in groupby(self._runs, lambda run: run.styles):
            cursor.insertText("".join(run.text for run in runs), _format(styles))
        cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)
        self.verticalScrollBar().setValue(scrolled)


def _format(styles: frozenset[str]) -> QTextCharFormat:
    made, theme = QTextCharFormat(), colours()
    inks = {"muted": theme.muted, "doubtful": theme.muted, "note": theme.accent, "heard": theme.on_accent}
    papers = {Act.STARRED.value: theme.warning, "heard": theme.accent}
    for style in styles:
        if style in inks:
            made.setForeground(QColor(inks[style]))
        if style in papers:
            made.setBackground(QColor(papers[style]))
    if "voice" in styles:
        made.setFontWeight(QFont.Weight.Bold)
    if "doubtful" in styles:
        made.setFontItalic(True)
    if Act.CORRECTED in styles:
        made.setFontUnderline(True)
    return made

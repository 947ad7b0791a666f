"""Breaks plain text into lines and draws them. Nothing is read as markup, and scripts mix in their own directions."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from reportlab.pdfgen.canvas import Canvas

from engine.report.fonts import Font, MissingFont, font_with, main_font, shape

_LRM, _RLM, _NON_JOINER = "\u200e", "\u200f", "\u200c"
_JOINERS = _NON_JOINER + "\u200d"
_VISIBLE_FORMATS = "\u0600\u0601\u0602\u0603\u0604\u0605\u06dd\u070f\u08e2"
_VOWELS_BEFORE, _VOWELS_AFTER = "เแโใไເແໂໃໄ", "ะาำະາຳ"
"""Thai and Lao write these as letters, though they belong to the consonant beside them."""
_LONGEST_CLUSTER = 10
_VIRAMA = 9
"""The combining class of the sign that joins two consonants."""
_HAN = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
_OPENING, _CLOSING = "（《「“", "，。、；：？！）》」”"
# A line may break after a space, or beside a Chinese character, but no unit is parted from its number.
_WORD = re.compile(
    rf"[{_OPENING}]*(?:[{_HAN}]|(?:[^ {_HAN}]|(?<=\d) (?=(?:%|s|dB|k?Hz)(?![A-Za-z])))+)[{_CLOSING}]* *| +"
)


@dataclass(frozen=True, slots=True)
class Style:
    size: float
    bold: bool = False
    grey: float = 0.0

    @property
    def leading(self) -> float:
        return self.size * 1.42


class _Run(NamedTuple):
    font: Font
    pieces: tuple[tuple[str, float, float], ...]
    """Text with its x and y, at a size of 1."""
    width: float
    spelling: str = ""
    """What a reader's search and copy must find, where the glyphs do not spell it."""


def printable(text: str) -> str:
    """Shows control characters by their codes, and drops the invisible ones that could reorder a name."""
    return text if _is_plain(text) else "".join(map(_printable, unicodedata.normalize("NFC", text)))


def check_printable(text: str) -> None:
    """Raises `MissingFont`, which says what to install, if a character would be drawn as its code."""
    for character in "" if text.isascii() else printable(text):
        if not _can_draw(character):
            raise MissingFont(character, text.replace(_LRM, ""))


def wrap(text: str, style: Style, width: float) -> list[str]:
    """Returns printable lines, none wider than `width`."""
    if _is_plain(text) and width_of(text, style) <= width:
        return [text]
    lines = []
    for paragraph in text.splitlines() or [""]:
        line, used = "", 0.0
        for word in _words(printable(paragraph), style, width):
            if line and used + width_of(word.rstrip(" "), style) > width:
                lines.append(line.rstrip(" "))
                line, used = "", 0.0
            line, used = line + word, used + width_of(word, style)
        lines.append(line.rstrip(" "))
    return lines


def shortened(text: str, style: Style, width: float) -> str:
    """Returns one printable line, for running heads."""
    lines = wrap(" ".join(text.split()), style, width - width_of("…", style))
    return lines[0] + ("…" if len(lines) > 1 else "")


def width_of(line: str, style: Style) -> float:
    return sum(run.width for run in _runs(line, style.bold)) * style.size


def draw_line(canvas: Canvas, line: str, style: Style, x: float, y: float, align: float = 0.0) -> None:
    """`line` is printable, and `align` runs from 0, where it starts at x, to 1, where it ends there."""
    if not line:
        return
    runs, size = _runs(line, style.bold), style.size
    x -= align * size * sum(run.width for run in runs)
    for font, pieces, width, spelling in runs:
        thickened = style.bold and font is not main_font(True)  # the other fonts have no bold
        text = canvas.beginText(x, y)
        text.setFont(font.name, size)
        text.setFillGray(style.grey)
        if thickened:
            canvas.saveState()
            canvas.setLineWidth(size / 36)
            canvas.setStrokeGray(style.grey)
            text.setTextRenderMode(2)
        for piece, right, up in pieces:
            if right or up or len(pieces) > 1:
                text.setTextOrigin(x + right * size, y + up * size)
            text.textLine(piece)
        if spelling:
            canvas.addLiteral(f"/Span <</ActualText <FEFF{spelling.encode('utf-16-be').hex()}>>> BDC")
        canvas.drawText(text)
        if spelling:
            canvas.addLiteral("EMC")
        if thickened:
            canvas.restoreState()
        x += width * size


def _is_plain(text: str) -> bool:
    return text.isascii() and text.isprintable()


def _printable(character: str) -> str:
    category = unicodedata.category(character)
    if character.isspace():
        return " "
    if category in {"Cc", "Cs"} or character in "\ufffe\uffff":  # XML can hold none of these
        return _code(character)
    invisible = (category == "Cf" and character not in _VISIBLE_FORMATS) or "\ufe00" <= character <= "\ufe0f"
    return "" if invisible and character not in _LRM + _JOINERS else character


def _code(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def _can_draw(character: str) -> bool:
    return character in _LRM + _JOINERS or font_with(character, False) is not None


def _words(text: str, style: Style, width: float) -> Iterator[str]:
    """A word wider than the line, such as a long file name, may break between any two clusters."""
    for word in _WORD.findall(text):
        yield from _clusters(word) if width_of(word.rstrip(" "), style) > width else [word]


def _clusters(word: str) -> list[str]:
    """Keeps each letter with its marks and with the letters that are stacked on it."""
    clusters = [word[0]]
    for before, character in pairwise(word):
        leads = before in _VOWELS_BEFORE + _JOINERS or unicodedata.combining(before) == _VIRAMA
        follows = character in _VOWELS_AFTER + _JOINERS or unicodedata.category(character)[0] == "M"
        is_joined = (leads or follows) and len(clusters[-1]) < _LONGEST_CLUSTER
        clusters.append(clusters.pop() + character if is_joined else character)
    return clusters


def _runs(line: str, bold: bool) -> list[_Run]:
    """Splits the text into runs from left to right. A character that no font has is drawn as its code."""
    if line.isascii():
        return [_unshaped(main_font(bold), line)]
    runs, line = [], "".join(character if _can_draw(character) else _code(character) for character in line)
    for (font, backwards), members in groupby(_with_fonts(_in_display_order(line), bold), key=lambda each: each[1:]):
        text = "".join(member[0] for member in members)
        if all(_stands_alone(character) for character in text):
            runs.append(_unshaped(font, text))
        elif backwards:
            runs.append(_Run(font, *shape(font, _in_reading_order(text), right_to_left=True)))
        else:
            runs.append(_Run(font, *shape(font, text, right_to_left=False), spelling=text))
    return runs


def _unshaped(font: Font, text: str) -> _Run:
    return _Run(font, ((text, 0, 0),), sum(map(font.widths.__getitem__, text)))


def _with_fonts(text: str, bold: bool) -> Iterator[tuple[str, Font, bool]]:
    font: Font | None = main_font(bold)
    backwards = False
    for character in text:
        if _is_mark(character):
            font = font if font and character in font.widths else font_with(character, bold)
        elif character not in _JOINERS:
            font, backwards = font_with(character, bold), _runs_backwards(character)
        assert font
        yield character, font, backwards


def _in_display_order(line: str) -> str:
    if any(map(_runs_backwards, line)):
        from bidi.algorithm import get_display

        # The algorithm deletes the non-joiner that Persian names need, so another mark stands in for it.
        line = get_display(line.replace(_NON_JOINER, _RLM), base_dir="L").replace(_RLM, _NON_JOINER)
    return line.replace(_LRM, "")


def _runs_backwards(character: str) -> bool:
    return unicodedata.bidirectional(character) in {"R", "AL"}


def _is_mark(character: str) -> bool:
    return unicodedata.bidirectional(character) == "NSM"


def _in_reading_order(displayed: str) -> str:
    """Reverses a right-to-left run, leaving each mark after its letter."""
    letters = [""]
    for character in displayed:
        letters.append(letters.pop() + character if _is_mark(character) else character)
    return "".join(reversed(letters))


def _stands_alone(character: str) -> bool:
    """Says whether a character's glyph is independent of its neighbours."""
    simple = character < "\u0590" or "\u1e00" <= character < "\ua800" or "\uac00" <= character <= "\ud7a3"
    simple = simple or "\uff00" <= character <= "\uffef"
    return simple and unicodedata.category(character) not in {"Mn", "Cf"}

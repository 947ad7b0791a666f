"""The boxes in which a report is signed, by hand or with a certificate."""

from collections.abc import Sequence

from reportlab.pdfgen.canvas import Canvas

from engine.domain.wording import Wording
from engine.report.layout import FINE, Flow, Strip
from engine.report.text import draw_line, printable, shortened

MARK = "Signature of "
"""Each box is an annotation whose text is this and a name, by which signing finds it."""
_HEIGHT, _GAP = 50.0, 12.0


def signature_boxes(flow: Flow, say: Wording, names: Sequence[str]) -> None:
    width = (flow.width - _GAP) / 2

    def draw(canvas: Canvas, top: float) -> None:
        canvas.bookmarkHorizontalAbsolute("signatures", top)
        for place, name in enumerate(names):
            left, bottom = place * (width + _GAP), top - _HEIGHT
            canvas.setStrokeGray(0.5)
            canvas.setLineWidth(0.5)
            canvas.rect(left, bottom, width, _HEIGHT)
            canvas.linkRect(MARK + printable(name), "signatures", (left, bottom, left + width, top), relative=1)
            draw_line(canvas, shortened(say("declarations.sign", name=name), FINE, width), FINE, left, bottom - 10)

    flow.strips.append(Strip(_HEIGHT + 14, draw, 14))

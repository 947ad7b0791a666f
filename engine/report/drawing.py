"""Draws figures and timelines as vectors. Series differ in dash as well as colour, so a photocopy loses nothing."""

import math

import numpy as np
from reportlab.pdfgen.canvas import Canvas

from engine.domain.arrays import Floats
from engine.domain.figures import Axis, Figure, IconArray, Ink, Series, Shape
from engine.domain.spans import Spans
from engine.domain.wording import clock
from engine.report.crowd_layout import FIGURE_WIDTH, PERSON, crowd_places
from engine.report.text import Style, draw_line, printable, wrap

FIGURE_HEIGHT = 158.0
TIMELINE_HEIGHT = 26.0

_LABEL = Style(7.5)
_LEFT, _BELOW, _ABOVE, _LEGEND = 42.0, 27.0, 7.0, 135.0
_SHADE = 0.91
_BLUE, _ORANGE = (0.07, 0.25, 0.5), (0.75, 0.36, 0.0)
_PENS: dict[Ink, tuple[tuple[float, float, float], list[float], float]] = {
    Ink.SAME: (_BLUE, [], 1.3),
    Ink.DIFFERENT: (_ORANGE, [4, 2], 1.3),
    Ink.SYSTEM: (_BLUE, [], 1.3),
    Ink.BEST: (_ORANGE, [4, 2], 1.3),
    Ink.REFERENCE: ((0.35, 0.35, 0.35), [1, 2], 0.8),
}
_VARIANT_COLOURS = (_BLUE, _ORANGE, (0.0, 0.5, 0.37), (0.65, 0.25, 0.5), (0.25, 0.6, 0.85))
_VARIANT_DASHES: tuple[list[float], ...] = ([], [5, 2], [1.2, 1.6], [6, 1.6, 1.2, 1.6])
_BYSTANDER = (0.78, 0.78, 0.78)
_TICK_STEPS_S = (1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1200, 1800, 3600)


def draw_figure(canvas: Canvas, top: float, figure: Figure, width: float, height: float = FIGURE_HEIGHT) -> None:
    wide, high = width - _LEFT - _LEGEND, height - _BELOW - _ABOVE
    canvas.saveState()
    canvas.translate(_LEFT, top - _ABOVE - high)
    canvas.setFillGray(_SHADE)
    for span in figure.shading.ranges if figure.shading else ():
        start, end = _along(figure.x, np.array(span), wide)
        canvas.rect(start, 0, end - start, high, stroke=0, fill=1)
    _draw_axes(canvas, figure, wide, high)
    for series in figure.series:
        _draw_series(canvas, series, _along(figure.x, series.x, wide), _along(figure.y, series.y, high))
    if mark := figure.mark:
        x = _along(figure.x, np.array(mark.x), wide).item()
        _draw_mark(canvas, x, None if mark.y is None else _along(figure.y, np.array(mark.y), high).item(), high)
    canvas.translate(wide + 12, high - 10)
    _draw_legend(canvas, figure)
    canvas.restoreState()


def draw_crowd(canvas: Canvas, top: float, crowd: IconArray, width: float, height: float) -> None:
    """The caller's group is the darkest, and stands in a frame."""
    x, y, size = crowd_places(crowd, width - _LEGEND, height - _ABOVE, 40)
    canvas.saveState()
    canvas.translate(0, top - _ABOVE / 2)
    for group, (_, ink) in enumerate(crowd.groups):
        _draw_people(canvas, x[crowd.people == group], -y[crowd.people == group], size, ink)
    canvas.translate(width - _LEGEND + 12, -10)
    for text, ink in crowd.groups:
        _draw_people(canvas, np.array([10.0]), np.array([2.5]), 11, ink)
        _draw_legend_text(canvas, text)
        canvas.translate(0, -3)
    canvas.restoreState()


def _draw_people(canvas: Canvas, x: Floats, y: Floats, size: float, ink: Ink) -> None:
    if not canvas.hasForm("person"):
        canvas.beginForm("person", -1, -1, 1, 1)
        for left, top, wide, high, radius in PERSON:
            canvas.roundRect(left, -top - high, wide, high, radius, stroke=0, fill=1)
        canvas.endForm()
    canvas.saveState()
    canvas.setFillColorRGB(*(_BYSTANDER if ink is Ink.REFERENCE else _PENS[ink][0]))
    canvas.setStrokeColorRGB(*_BLUE)
    for across, up in zip(x.tolist(), y.tolist(), strict=True):
        if ink is Ink.SAME:
            wide, high = max(FIGURE_WIDTH * size, 7), max(size, 10)
            canvas.roundRect(across - wide / 2, up - high / 2, wide, high, wide / 4)
        canvas.addLiteral(f"q {size:.2f} 0 0 {size:.2f} {across:.2f} {up:.2f} cm")
        canvas.doForm("person")
        canvas.addLiteral("Q")
    canvas.restoreState()


def draw_timeline(canvas: Canvas, top: float, speech: Spans, duration_s: float, width: float) -> None:
    """Draws the whole recording as a bar, dark where its speech was used."""
    scale, bottom = width / max(duration_s, 0.1), top - 12
    canvas.saveState()
    canvas.setFillColorRGB(*_BLUE)
    for start, end in speech:
        canvas.rect(start * scale, bottom, (end - start) * scale, 11, stroke=0, fill=1)
    canvas.setLineWidth(0.5)
    canvas.rect(0, bottom, width, 11)
    step = next((step for step in _TICK_STEPS_S if duration_s / step <= 9), 3600 * math.ceil(duration_s / 9 / 3600))
    for time_s in range(0, math.floor(duration_s) + 1, step):
        x = time_s * scale
        canvas.line(x, bottom, x, bottom - 2.5)
        align = 0 if time_s == 0 else 1 if x > width - 12 else 0.5
        draw_line(canvas, clock(time_s).removesuffix(".0"), _LABEL, x, bottom - 11, align)
    canvas.restoreState()


def _along(axis: Axis, values: Floats, length: float) -> Floats:
    return (values - axis.low) * (length / (axis.high - axis.low))


def _draw_axes(canvas: Canvas, figure: Figure, wide: float, high: float) -> None:
    canvas.setLineWidth(0.3)
    canvas.setStrokeGray(0.78)
    for value, text in figure.x.ticks:
        x = _along(figure.x, np.array(value), wide).item()
        canvas.line(x, 0, x, high)
        draw_line(canvas, text, _LABEL, x, -10.5, 0.5)
    for value, text in figure.y.ticks:
        y = _along(figure.y, np.array(value), high).item()
        canvas.line(0, y, wide, y)
        draw_line(canvas, text, _LABEL, -4, y - 2.5, 1)
    canvas.setLineWidth(0.5)
    canvas.setStrokeGray(0)
    canvas.rect(0, 0, wide, high)
    draw_line(canvas, printable(figure.x.label), _LABEL, wide / 2, -22, 0.5)
    canvas.saveState()
    canvas.rotate(90)
    draw_line(canvas, printable(figure.y.label), _LABEL, high / 2, _LEFT - 9, 0.5)
    canvas.restoreState()


def _draw_series(canvas: Canvas, series: Series, x: Floats, y: Floats) -> None:
    if not len(x):
        return
    colour, dash, thickness = _PENS[series.ink]
    if series.variant is not None:
        colour = _VARIANT_COLOURS[series.variant % len(_VARIANT_COLOURS)]
        dash, thickness = _VARIANT_DASHES[series.variant % len(_VARIANT_DASHES)], 0.9
    if series.bold:
        dash, thickness = [], 2.8
    canvas.saveState()
    canvas.setStrokeColorRGB(*colour)
    canvas.setFillColorRGB(*colour, alpha=0.16)
    if series.shape is Shape.POINTS:
        canvas.setLineWidth(0.6)
        for point in zip(x.tolist(), y.tolist(), strict=True):
            canvas.circle(*point, 3.6 if series.bold else 1.9, fill=1)
    else:
        canvas.setLineWidth(thickness)
        canvas.setLineJoin(1)
        canvas.setDash(dash)
        first, *rest = (f"{across:.2f} {up:.2f}" for across, up in zip(x.tolist(), y.tolist(), strict=True))
        path = f"{first} m " + "".join(f"{point} l " for point in rest)  # ten times as quick as a path object
        if series.shape is Shape.AREA:
            canvas.addLiteral(f"{path}{x[-1]:.2f} 0 l {x[0]:.2f} 0 l f")
        canvas.addLiteral(f"{path}S")
    canvas.restoreState()


def _draw_mark(canvas: Canvas, x: float, y: float | None, high: float) -> None:
    """Draws a diamond, on top of a line where there is no `y`."""
    canvas.setFillGray(0)
    canvas.setLineWidth(1.4)
    if y is None:
        y = high
        canvas.line(x, 0, x, y)
    diamond = canvas.beginPath()
    diamond.moveTo(x - 4.5, y)
    for corner in ((x, y + 4.5), (x + 4.5, y), (x, y - 4.5)):
        diamond.lineTo(*corner)
    canvas.drawPath(diamond, stroke=0, fill=1)


def _draw_legend_text(canvas: Canvas, text: str) -> None:
    for line in wrap(text, _LABEL, _LEGEND - 38):
        draw_line(canvas, line, _LABEL, 25, 0)
        canvas.translate(0, -_LABEL.leading)
    canvas.translate(0, -5)


def _draw_legend(canvas: Canvas, figure: Figure) -> None:
    for series in (each for each in figure.series if each.label):
        x = np.array([10.0] if series.shape is Shape.POINTS else [0.0, 20.0])
        _draw_series(canvas, series, x, np.full_like(x, 5 if series.shape is Shape.AREA else 2.5))
        _draw_legend_text(canvas, series.label)
    if figure.mark:
        _draw_mark(canvas, 10, 2.5, 0)
        _draw_legend_text(canvas, figure.mark.label)
    if figure.shading:
        canvas.setFillGray(_SHADE)
        canvas.setLineWidth(0.3)
        canvas.rect(0, -1.5, 20, 8, fill=1)
        _draw_legend_text(canvas, figure.shading.label)

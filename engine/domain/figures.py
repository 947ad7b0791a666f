"""A figure as plain data, for ReportLab to draw on paper and pyqtgraph on screen.

Coordinates are already transformed and lie inside the axes, so drawing needs only a linear scale.
"""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from engine.domain.arrays import Floats, Ints


class Ink(StrEnum):
    """What a series stands for. Each display gives it a colour and a dash of its own."""

    SAME = "same"
    DIFFERENT = "different"
    SYSTEM = "system"
    BEST = "best"
    REFERENCE = "reference"


class Shape(StrEnum):
    LINE = "line"
    AREA = "area"
    """A line, filled down to the bottom of the axes."""
    POINTS = "points"


@dataclass(frozen=True, slots=True)
class Axis:
    label: str
    low: float
    high: float
    ticks: tuple[tuple[float, str], ...]
    """Each tick's coordinate and its text."""


@dataclass(frozen=True, slots=True, eq=False)
class Series:
    label: str
    """Without one, it is left out of the legend."""
    x: Floats
    y: Floats
    ink: Ink
    shape: Shape = Shape.LINE
    names: tuple[str, ...] = ()
    """One per point, where the points are speakers."""
    bold: bool = False
    variant: int | None = None
    """For one of many series of a kind. The number then chooses its colour and dash."""


@dataclass(frozen=True, slots=True)
class Mark:
    """The case's result: a point, or a vertical line where `y` is None."""

    label: str
    x: float
    y: float | None = None


@dataclass(frozen=True, slots=True)
class Shading:
    """Ranges of x to grey out."""

    label: str
    ranges: tuple[tuple[float, float], ...]


@dataclass(frozen=True, slots=True, eq=False)
class Figure:
    title: str
    x: Axis
    y: Axis
    series: tuple[Series, ...]
    mark: Mark | None = None
    shading: Shading | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Crowd:
    """People, each drawn as one small figure."""

    title: str
    groups: tuple[tuple[str, Ink], ...]
    people: Ints
    """Each person's group, in reading order."""

    def places(self, width: float, height: float, tallest: float) -> tuple[Floats, Floats, float]:
        """The middle of each figure, across and down from the top left of an area, and the figures' height."""
        count = max(len(self.people), 1)
        columns = np.arange(1, count + 1)
        sizes = np.minimum(width / columns / FIGURE_WIDTH, height / np.ceil(count / columns))
        across, size = int(columns[sizes.argmax()]), min(float(sizes.max()), tallest)
        rows, places = np.divmod(np.arange(len(self.people)), across)
        x = width / 2 + (places + 0.5 - across / 2) * size * FIGURE_WIDTH
        return x, height / 2 + (rows + 0.5 - math.ceil(count / across) / 2) * size, size


FIGURE_WIDTH = 0.56
"""Of a person with the space around them, whose height is 1."""
PERSON = (
    (-0.11, -0.45, 0.22, 0.22, 0.11),
    (-0.19, -0.20, 0.38, 0.38, 0.09),
    (-0.125, 0.05, 0.11, 0.39, 0.045),
    (0.015, 0.05, 0.11, 0.39, 0.045),
)
"""Head, body and legs as rounded rectangles about the figure's middle: left, top, width, height and radius."""

"""A figure as plain data, for ReportLab to draw on paper and pyqtgraph on screen.

Coordinates are already transformed and lie inside the axes, so drawing needs only a linear scale.
"""

from dataclasses import dataclass
from enum import StrEnum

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
class IconArray:
    """People, each drawn as one small figure."""

    title: str
    groups: tuple[tuple[str, Ink], ...]
    people: Ints
    """Each person's group, in reading order."""

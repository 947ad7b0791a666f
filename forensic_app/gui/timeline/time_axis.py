"""An axis that reads as a clock, from hours down to fractions of a millisecond."""

import math
from collections.abc import Sequence

import pyqtgraph as pg

from engine.domain.spans import Span

_STEPS_S = (
    *(factor / 10**power for power in (4, 3, 2, 1) for factor in (1, 2, 5)),
    1,
    2,
    5,
    10,
    15,
    30,
    60,
    120,
    300,
    600,
    900,
    1800,
    3600,
    7200,
)
_PIXELS_APART = 100


def time_text(time_s: float, decimals: int = 3) -> str:
    whole, fraction = divmod(round(time_s * 10**decimals), 10**decimals)
    hours, minutes, seconds = whole // 3600, whole // 60 % 60, whole % 60
    text = f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
    return f"{text}.{fraction:0{decimals}}" if decimals else text


def range_text(span: Span) -> str:
    return f"{time_text(span[0])} – {time_text(span[1])}"


class TimeAxis(pg.AxisItem):
    def __init__(self) -> None:
        super().__init__("bottom")

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        least_s = (high - low) * _PIXELS_APART / max(size, 1)
        return [(next((step for step in _STEPS_S if step >= least_s), _STEPS_S[-1]), 0)]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [time_text(value, max(math.ceil(-math.log10(spacing) - 1e-9), 0)) for value in values]

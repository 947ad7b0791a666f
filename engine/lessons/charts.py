"""Axes and curves that a lay audience can read."""

import math

import numpy as np
from scipy.ndimage import gaussian_filter1d

from engine.domain.arrays import Floats
from engine.domain.figures import Axis, Figure, Ink, Mark, Series, Shading
from engine.domain.wording import Wording, lr_number, percent
from engine.scoring.metrics import Tally
from engine.scoring.plots import round_step

_POINTS = 241
_SMALLEST_SHARE = 1e-5


def lr_axis(label: str, low: int, high: int) -> Axis:
    """Returns an axis from 10^low to 10^high, with ticks such as "1/100" and "100"."""
    step = math.ceil((high - low) / 7)
    return Axis(
        label, low, high, tuple((power, lr_number(power)) for power in range(low, high + 1) if not power % step)
    )


def plain_axis(label: str, low: float, high: float) -> Axis:
    step = round_step((high - low) / 7)
    ticks = (index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1))
    return Axis(label, low, high, tuple((tick, f"{tick:g}") for tick in ticks))


def grid_on(axis: Axis) -> Floats:
    return np.linspace(axis.low, axis.high, _POINTS)


def density(values: Floats, axis: Axis, weights: Floats | None = None) -> Floats:
    """Returns the smoothed density at each point of `grid_on(axis)`.

    What lies beyond the axis is not drawn, and still counts.
    """
    step, blur = (axis.high - axis.low) / (_POINTS - 1), 7
    edges = axis.low + step * (np.arange(-4 * blur, _POINTS + 4 * blur + 1) - 0.5)
    counts = np.histogram(values, edges, weights=weights)[0] / (len(values) if weights is None else weights.sum())
    smooth: Floats = gaussian_filter1d(counts / step, blur, mode="constant")[4 * blur : -4 * blur]
    return smooth


def upright(label: str, x: float, top: float, ink: Ink, bold: bool = False) -> Series:
    return Series(label, np.array([x, x]), np.array([0, top]), ink, bold=bold)


def tippett(
    tally: Tally | None,
    before: Tally | None,
    before_label: str,
    say: Wording,
    mark: Mark | None = None,
    shading: Shading | None = None,
) -> Figure:
    """Returns a Tippett plot on axes that stay still while the curves move.

    `before` is drawn faintly, to compare with.
    """
    x, y = lr_axis(say("plot.lr"), -5, 5), plain_axis(say("plot.tippett_share"), 0, 100)
    grid, series = grid_on(x), []
    for trials, labels, inks in (
        (tally, (say("plot.same_below"), say("plot.different_above")), (Ink.SAME, Ink.DIFFERENT)),
        (before, (before_label, ""), (Ink.REFERENCE, Ink.REFERENCE)),
    ):
        if trials:
            shares = trials.error_rates_at(np.nextafter(grid, np.inf))[0], trials.error_rates_at(grid)[1]
            series += [Series(labels[side], grid, 100 * shares[side], inks[side]) for side in (0, 1)]
    return Figure(say("plot.tippett"), x, y, tuple(series), mark, shading)


def share(value: float, say: Wording) -> str:
    """Returns a percentage that a curve's far tail cannot make look exact."""
    return percent(value) if value >= _SMALLEST_SHARE else say("amount.under", amount=percent(_SMALLEST_SHARE))


def counted(expected: float) -> str:
    """Words a count to two figures, such as a mean number of people, which may be less than one."""
    return f"{float(f'{expected:.2g}'):,f}".rstrip("0").rstrip(".")

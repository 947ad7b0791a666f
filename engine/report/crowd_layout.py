"""The geometry of a crowd of small figures, which paper and screen share."""

import math

import numpy as np

from engine.domain.arrays import Floats
from engine.domain.figures import IconArray

FIGURE_WIDTH = 0.56
"""A person whose height is 1 is this wide, with the space around them."""
PERSON = (
    (-0.11, -0.45, 0.22, 0.22, 0.11),
    (-0.19, -0.20, 0.38, 0.38, 0.09),
    (-0.125, 0.05, 0.11, 0.39, 0.045),
    (0.015, 0.05, 0.11, 0.39, 0.045),
)
"""Head, body and legs as rounded rectangles about the figure's middle: left, top, width, height and radius."""


def crowd_places(crowd: IconArray, width: float, height: float, tallest: float) -> tuple[Floats, Floats, float]:
    """Returns the middle of each figure, across and down from the top left of an area, and the figures' height."""
    count = max(len(crowd.people), 1)
    columns = np.arange(1, count + 1)
    sizes = np.minimum(width / columns / FIGURE_WIDTH, height / np.ceil(count / columns))
    across, size = int(columns[sizes.argmax()]), min(float(sizes.max()), tallest)
    rows, places = np.divmod(np.arange(len(crowd.people)), across)
    x = width / 2 + (places + 0.5 - across / 2) * size * FIGURE_WIDTH
    return x, height / 2 + (rows + 0.5 - math.ceil(count / across) / 2) * size, size

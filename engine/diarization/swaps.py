"""Two parties who swap channels part-way, as they can when a call is transferred."""

from collections.abc import Sequence

import numpy as np

from engine.diarization.segment_plda import SegmentPlda
from engine.diarization.segments import Segments
from engine.domain.arrays import Floats, Ints
from engine.domain.wording import clock

_SWAP_COST = 1.5
"""In typical segments' worth of evidence, so that one odd segment makes no swap."""
_LEAST_SIDE_S = 1.5
"""Each party must be heard for this long on each channel."""
_LEAST_ALIKE, _LEAST_MARGIN = 0.35, 0.15
"""Shares of the way from strangers' similarity to one party's own: across the swap, and above that with no swap.

In simulated calls, handsets that were passed to new people reached 0.25. Each leg is still clustered, so a swap that
is wrongly found joins no voices by itself.
"""
_MOST_LISTED = 5


def find_swaps(plda: SegmentPlda, segments: Segments, embeddings: Floats) -> list[float]:
    """Returns the times, in seconds, from which each of two channels holds the party that the other held."""
    seconds, starts_s, channels = segments.embedded_s, segments.starts_s, segments.channels
    if np.unique(channels).tolist() != [0, 1]:
        return []
    vectors, weights = plda.vectors(embeddings, seconds), plda.weights(seconds)
    # What most sets the segments apart is who speaks. It points one way on each channel, and turns round at a swap.
    centred = (vectors - np.average(vectors, axis=0, weights=weights)) * weights[:, None]
    leaning = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1] * (1 - 2 * channels)
    order = np.argsort(starts_s, kind="stable")
    swaps_s = starts_s[order][_turning_points(leaning[order], _SWAP_COST * np.abs(leaning).mean())].tolist()

    sides = [(legs_of(segments, swaps_s) == leg) & (channels == channel) for leg in (0, 1) for channel in (0, 1)]
    if min(seconds[side].sum() for side in sides) < _LEAST_SIDE_S:
        return []
    centres = np.array([np.average(vectors[side], axis=0, weights=weights[side]) for side in sides])
    alike = (centres @ centres.T - plda.strangers) / (1 - plda.strangers)
    across, staying = alike[[0, 2], [1, 3]], alike[[0, 1], [2, 3]]
    return swaps_s if across.min() > _LEAST_ALIKE and across.mean() > staying.mean() + _LEAST_MARGIN else []


def legs_of(segments: Segments, swaps_s: Sequence[float]) -> Ints:
    """Returns, for each segment, the channel that its party began on."""
    if not swaps_s:
        return segments.channels
    return (segments.channels + np.searchsorted(swaps_s, segments.starts_s, side="right")) % 2


def swap_note(swaps_s: Sequence[float]) -> str:
    more = f" and {len(swaps_s) - _MOST_LISTED:,} more times" if len(swaps_s) > _MOST_LISTED else ""
    times = ", ".join(map(clock, swaps_s[:_MOST_LISTED]))
    return f"The parties swap channels at about {times}{more}. Each is followed as one voice."


def _turning_points(values: Floats, cost: float) -> list[int]:
    """Where the values' sign turns, on the best path through two states (Viterbi)."""
    totals, paths = [0.0, 0.0], [list[int](), list[int]()]
    for place, value in enumerate(values.tolist()):
        behind = int(totals[1] < totals[0])
        if totals[1 - behind] - cost > totals[behind]:
            totals[behind], paths[behind] = totals[1 - behind] - cost, [*paths[1 - behind], place]
        totals = [totals[0] + value / 2, totals[1] - value / 2]
    return paths[int(totals[1] > totals[0])]

"""The same audio in two recordings: a duplicate, a re-encoding, an excerpt or a recorded prompt."""

from collections.abc import Sequence

import numpy as np

from engine.domain.arrays import Ints
from engine.domain.spans import Spans
from engine.speech.peaks import STEPS_PER_BIN, TICK_S, TICKS_PER_FRAME, Landmarks, landmarks

__all__ = ["Landmarks", "RecurrenceIndex", "landmarks", "shared_audio"]


def shared_audio(a: Landmarks, b: Landmarks) -> tuple[Spans, Spans]:
    """Where in `a`, and where in `b`, the same audio is. Both are empty when the two are unrelated."""
    return RecurrenceIndex([b]).matches(a).get(0, (Spans(), Spans()))


class RecurrenceIndex:
    def __init__(self, items: Sequence[Landmarks]) -> None:
        self._items = [_pairs(item) for item in items]

    def matches(self, query: Landmarks) -> dict[int, tuple[Spans, Spans]]:
        """For each item that shares audio with `query`, by position: where in the query, and where in the item."""
        keys, ticks = _pairs(query)
        found = {}
        for index, (item_keys, item_ticks) in enumerate(self._items):
            _, ours, theirs = np.intersect1d(keys, item_keys, return_indices=True)
            offsets = (item_ticks[theirs] - ticks[ours]) // TICKS_PER_FRAME
            values, votes = np.unique(offsets, return_counts=True)
            if (agreed := np.isin(offsets, values[votes >= 20])).any():
                found[index] = (_around(ticks[ours[agreed]]), _around(item_ticks[theirs[agreed]]))
        return found


def _around(ticks: Ints) -> Spans:
    return Spans((time, time + 0.1) for time in ticks * TICK_S).closing_gaps(1.0)


def _pairs(marks: Landmarks) -> tuple[Ints, Ints]:
    bins = marks.steps.astype(np.int32) // STEPS_PER_BIN
    keys = [
        (bins[:-ahead] << 8 | bins[ahead:]) << 6
        | ((marks.ticks[ahead:] - marks.ticks[:-ahead]) // TICKS_PER_FRAME) % 64
        for ahead in range(1, 7)
    ]
    return np.concatenate(keys), np.concatenate([marks.ticks[:-ahead] for ahead in range(1, 7)])

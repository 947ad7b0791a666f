"""From labelled segments back to frames: overlapped speech and scraps go to the nearest segment of their own track."""

import numpy as np

from engine.diarization.segments import Segments
from engine.domain.arrays import Bools, Ints
from engine.domain.spans import Spans
from engine.speech.segmentation import frame_spans

_NEIGHBOURS = 12
_OTHER_TRACK_FRAMES = 1200


def turns_of(segments: Segments, labels: Ints, tracks: Ints, speaking: Bools, overlapped: Bools) -> dict[int, Spans]:
    """Each party's speech. `tracks` holds each frame's local speakers, the likeliest first."""
    first, second = np.full((2, len(speaking)), -1)
    for start, end, label in zip(segments.starts, segments.ends, labels, strict=True):
        first[start:end] = label
    for found, track, frames in (
        (first, tracks[:, 0], np.flatnonzero(speaking & (first < 0))),
        (second, tracks[:, 1], np.flatnonzero(overlapped)),
    ):
        near = np.searchsorted(segments.starts, frames)[:, None] + np.arange(-_NEIGHBOURS, _NEIGHBOURS)
        near, at = np.clip(near, 0, len(labels) - 1), frames[:, None]
        distances = np.maximum(segments.starts[near] - at, at - segments.ends[near])
        costs = (
            distances + _OTHER_TRACK_FRAMES * (segments.tracks[near] != track[at]) + 10**9 * (labels[near] == first[at])
        )
        found[frames] = labels[near[np.arange(len(frames)), costs.argmin(axis=1)]]
    return {label: frame_spans((first == label) | (second == label)) for label in np.unique(labels).tolist()}

"""Scraps: the breaths, rustles and mixed segments that gather into a small cluster of their own in a long call.

A person who speaks only briefly is as small, but is clearly speech and sounds the same throughout.
"""

from collections.abc import Sequence

import numpy as np

from engine.diarization.channel import Channel
from engine.diarization.segment_plda import SegmentPlda
from engine.diarization.segments import Segments
from engine.domain.arrays import Bools, Floats, Ints

_LONGEST_S, _LARGEST_SHARE = 8.0, 0.1
"""Of a scrap, and of its leg's speech. Higher values lose the parties of short calls who are heard badly."""
_MOST_SILENCE = 0.06
"""The mean probability of silence. In simulated calls, 99 % of brief speakers stayed under 0.04."""
_LEAST_COHERENCE = 0.6
"""The mean similarity of a cluster's own segments, which is about 1 for one person. In simulated calls, brief speakers
stayed above this. It is scaled by `SegmentPlda.strength`, since a weak extractor measures it less surely."""


def find_scraps(
    plda: SegmentPlda, channels: Sequence[Channel], segments: Segments, embeddings: Floats, labels: Ints
) -> Bools:
    """Returns which of one leg's segments are in a scrap. Wideband has none, as far talkers would pass for one."""
    scraps = np.zeros(len(labels), bool)
    if any(channels[index].is_wideband for index in np.unique(segments.channels)):
        return scraps
    seconds = np.bincount(labels, segments.seconds)
    for label in np.flatnonzero(seconds < min(_LONGEST_S, _LARGEST_SHARE * seconds.sum(), seconds.max())):
        rows = labels == label
        own = segments[rows]
        scraps[rows] = _silence(channels, own) > _MOST_SILENCE or not _is_coherent(plda, own, embeddings[rows])
    return scraps


def _silence(channels: Sequence[Channel], segments: Segments) -> float:
    places = zip(segments.channels, segments.starts, segments.ends, strict=True)
    return float(np.concatenate([channels[index].silence[start:end] for index, start, end in places]).mean())


def _is_coherent(plda: SegmentPlda, segments: Segments, embeddings: Floats) -> bool:
    if len(segments) < 2:
        return True
    vectors, weights = plda.vectors(embeddings, segments.embedded_s), plda.weights(segments.embedded_s)
    pairs = np.triu(np.outer(weights, weights), 1)
    return bool(np.average(vectors @ vectors.T, weights=pairs) >= _LEAST_COHERENCE * plda.strength)

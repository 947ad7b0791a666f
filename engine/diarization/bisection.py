"""The likeliest way for one cluster to be two people: a spectral bisection, improved by single moves."""

import numpy as np

from engine.diarization.segments import LOCAL_SPEAKERS, Segments
from engine.domain.arrays import Bools, Floats
from engine.speech.segmentation import FRAME_S

_MOST_BISECTED = 300
_UNBROKEN_LINK, _PAUSE_LINK, _PAUSE_S, _TWO_SPEAKERS_LINK = 0.1, 0.06, 0.5, -0.15
"""Affinities for neighbours with no pause between them, for neighbours across a pause (fading over `_PAUSE_S`), and for
two local speakers of one window. Stronger links keep turns whole, and hide changes that the segmentation missed."""
_STARTS = 2


def bisect(vectors: Floats, weights: Floats, segments: Segments) -> Bools:
    """Returns which of three or more segments form one half. In a large cluster, the shortest follow the longest."""
    centred = (vectors - np.average(vectors, axis=0, weights=weights)) * weights[:, None]
    rows = np.sort(np.argsort(-segments.seconds, kind="stable")[:_MOST_BISECTED])
    affinity = centred[rows] @ centred[rows].T + _links(segments[rows], weights[rows])
    np.fill_diagonal(affinity, 0)
    affinity += affinity.mean() - affinity.mean(axis=0) - affinity.mean(axis=1, keepdims=True)
    starts = np.where(np.linalg.eigh(affinity)[1][:, -_STARTS:].T > 0, 1, -1)
    np.fill_diagonal(affinity, 0)
    signs = max((_improved(affinity, start) for start in starts), key=lambda signs: signs @ affinity @ signs)
    half: Bools = centred @ (signs @ centred[rows]) > 0
    half[rows] = signs > 0
    return half == half[0]


def _links(segments: Segments, weights: Floats) -> Floats:
    pauses_s = FRAME_S * np.maximum(segments.starts[:, None] - segments.ends, segments.starts - segments.ends[:, None])
    windows, places = segments.tracks // LOCAL_SPEAKERS, np.arange(len(segments))
    two_speakers = (windows[:, None] == windows) & (segments.tracks[:, None] != segments.tracks)
    neighbours = (np.abs(places[:, None] - places) == 1) & (pauses_s >= 0)
    continuity = _PAUSE_LINK * np.exp(-np.abs(pauses_s) / _PAUSE_S) + _UNBROKEN_LINK * (pauses_s == 0)
    return np.where(two_speakers, _TWO_SPEAKERS_LINK * np.sqrt(np.outer(weights, weights)), neighbours * continuity)


def _improved(affinity: Floats, signs: Floats) -> Floats:
    """Moves the worst placed segment across, until each is drawn more to its own half."""
    for _ in signs:
        if (pulls := signs * (affinity @ signs)).min() >= 0:
            break
        signs[pulls.argmin()] *= -1
    return signs

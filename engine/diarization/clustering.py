"""Clusters segments by speaker: agglomerative clustering (AHC), then VBx, then AHC again, then reassignment."""

from collections.abc import Callable
from functools import partial

import numpy as np

from engine.diarization.agreement import agreement
from engine.diarization.segment_plda import SegmentPlda
from engine.diarization.vbx import vbx
from engine.domain.arrays import Bools, Floats, Ints
from engine.scoring.plda import sums_by, unit

_MOST_CLUSTERED = 1000
"""AHC takes memory as the square of this. In a long recording, the shorter segments are only assigned."""
_FIRST_THRESHOLD = 0.8
"""A share for `SegmentPlda.threshold`. It is high, because VBx can drop a cluster but cannot split one."""
_LAST_THRESHOLD = (0.9, 0.68)
"""Shares over `SegmentPlda.strength`, since a weak extractor finds more strangers alike.

Higher values split more speakers and merge fewer strangers.
"""
_SMALL_CLUSTER_BONUS = (0.3, 0.15)
"""It runs over the same range, since a weak extractor also splits more scraps from their speaker."""
_SAME_TRACK_BONUS = 0.1
"""More of it places short segments better, and follows more of the segmentation's mistakes."""
LEAST_VOICE_S = 1.0
_REPEAT_COSINE = 0.8


def cluster(plda: SegmentPlda, embeddings: Floats, seconds: Floats, tracks: Ints, speakers: int | None = None) -> Ints:
    """Returns each segment's cluster. `tracks` are numbered as in `Segments`."""
    vectors, weights = plda.vectors(embeddings, seconds), plda.weights(seconds)
    seeds = np.sort(np.argsort(-seconds + np.random.default_rng(0).random(len(seconds)) / 100)[:_MOST_CLUSTERED])
    seeds = seeds[_unrepeated(vectors[seeds], speakers or 1)]
    ahc = partial(_ahc, vectors[seeds], weights[seeds])
    labels = ahc(np.arange(len(seeds)), plda.threshold(_FIRST_THRESHOLD), speakers or 1)
    share, bonus = (float(np.interp(plda.strength, (0, 1), ends)) for ends in (_LAST_THRESHOLD, _SMALL_CLUSTER_BONUS))
    if speakers:
        labels = _reassigned(vectors[seeds], weights[seeds], seconds[seeds], tracks[seeds], labels, speakers)
        labels = ahc(labels, -np.inf, speakers, bonus)
    else:
        projected, seed_tracks = plda.projected(embeddings[seeds], seconds[seeds]), _renumbered(tracks[seeds])
        labels = vbx(projected, plda.plda.between, seconds[seeds], seed_tracks, labels)
        # Given enough speech, VBx tells one person's manners of speaking apart. Distance does not.
        labels = ahc(labels, plda.threshold(share), 1, bonus, partial(agreement, tracks[seeds], seconds[seeds]))
    labels = np.argmax(vectors @ unit(sums_by(labels, vectors[seeds] * weights[seeds, None])).T, axis=1)
    return _reassigned(vectors, weights, seconds, tracks, _renumbered(labels), speakers)


def _renumbered(labels: Ints) -> Ints:
    return np.unique(labels, return_inverse=True)[1]


def _unrepeated(vectors: Floats, fewest: int) -> Bools:
    """Repeats of one sound, such as a looped announcement, would pass for a party apart from the rest of its voice."""
    directions = unit(vectors)
    first = ~np.tril(directions @ directions.T > _REPEAT_COSINE, -1).any(axis=1)
    return first | (first.sum() < fewest)


def _ahc(
    vectors: Floats,
    weights: Floats,
    labels: Ints,
    threshold: float,
    fewest: int,
    small_bonus: float = 0.0,
    opinion: Callable[[Ints, int], Floats] | None = None,
) -> Ints:
    """Merges the two nearest clusters while they are similar enough, by `centroid_similarity`.

    For two segments that is their product; for clusters it also ignores whatever the whole call has in common. A small
    cluster merges more readily, and the segmentation's `opinion` counts for more with it.
    """
    sums, masses = sums_by(labels, vectors * weights[:, None]), np.bincount(labels, weights)
    noises = np.bincount(labels, weights * (1 - weights))
    merged, standing = np.arange(len(masses)), np.ones(len(masses), bool)

    def similarities(rows: Ints) -> Floats:
        surplus = ((np.square(sums).sum(axis=1) - noises) / masses**2 - 1) / 2
        alike = sums[rows] @ sums.T / np.outer(masses[rows], masses) - surplus - surplus[rows, None]
        smaller = np.minimum.outer(masses[rows], masses)
        alike += small_bonus / np.sqrt(smaller)
        if opinion:
            alike += opinion(merged[labels], len(masses))[rows] * (1 + 1 / smaller)
        if threshold == -np.inf:  # with the count given, a stray noise must not take a party's place (Ward's rule)
            alike = (alike - 1) / np.add.outer(1 / masses[rows], 1 / masses)
        return np.where(standing & (rows[:, None] != np.arange(len(masses))), alike, -np.inf)

    alike = similarities(merged)
    for _ in range(len(masses) - fewest):
        first, second = np.unravel_index(np.argmax(alike), alike.shape)
        if alike[first, second] < threshold:
            break
        for totals in sums, masses, noises:
            totals[first] += totals[second]
        merged[merged == second], standing[second] = first, False
        alike[second] = alike[:, second] = -np.inf
        alike[first] = alike[:, first] = similarities(np.array([first]))[0]
    return _renumbered(merged)[labels]


def _reassigned(
    vectors: Floats, weights: Floats, seconds: Floats, tracks: Ints, labels: Ints, speakers: int | None
) -> Ints:
    """Each segment goes to the party that it is most like without itself, helped by its track's other segments."""
    tracks = _renumbered(tracks)
    for _ in range(4):
        own = np.eye(labels.max() + 1)[labels] * weights[:, None]
        sums, masses = own.T @ vectors, own.sum(axis=0) - own
        products = vectors @ sums.T - own * np.square(vectors).sum(axis=1, keepdims=True)
        alike = (products + 0.05 * _FIRST_THRESHOLD) / (masses + 0.05)  # a party of one segment is surely like itself
        in_track = np.zeros((tracks.max() + 1, own.shape[1]))
        np.add.at(in_track, tracks, own)
        others = in_track[tracks] - own
        alike += _SAME_TRACK_BONUS / weights[:, None] * others / (others.sum(axis=1, keepdims=True) + 0.2)
        spoken = np.bincount(labels, seconds)
        alike[:, spoken < min(LEAST_VOICE_S, np.sort(spoken)[-min(speakers or 1, len(spoken))])] = -np.inf
        moved = _renumbered(alike.argmax(axis=1))
        if moved.max() + 1 < (speakers or 1):
            break
        labels = moved
    return labels

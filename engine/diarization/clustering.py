"""Groups pieces into parties: merge the most alike, let the evidence thin the groups out, and merge again."""

from collections.abc import Callable
from functools import partial

import numpy as np

from engine.diarization.agreement import agreement
from engine.diarization.bayesian import refined
from engine.diarization.likeness import Likeness
from engine.domain.arrays import Bools, Floats, Ints
from engine.scoring.plda import sums_by, unit

_MOST_CLUSTERED = 1000
_SURELY_ONE = 0.8
_PROBABLY_ONE = (0.9, 0.68)
"""Shares of the way from strangers' likeness to one party's own, as the fitted system measured them.

The second runs from an extractor that hears nothing of the speaker to one that hears nothing else, since a weak
extractor finds more strangers alike.
"""
_SMALL_GROUP_DOUBT = (0.3, 0.15)
"""Over the same range, since a weak extractor also splits more scraps from their speaker."""
_SAME_TRACK_BONUS = 0.1
_LEAST_PARTY_S = 0.8
_REPEAT_COSINE = 0.8


def cluster(likeness: Likeness, embeddings: Floats, seconds: Floats, tracks: Ints, speakers: int | None = None) -> Ints:
    """A party's number for each piece. In a long recording the longest pieces are clustered and the rest assigned.

    Unless `speakers` is given, `tracks` are one channel's, numbered as `tracks_of` does.
    """
    vectors, weights = likeness.vectors(embeddings, seconds), likeness.weights(seconds)
    local, tracks = tracks, np.unique(tracks, return_inverse=True)[1]

    def level(share: float) -> float:
        return likeness.strangers + share * (1 - likeness.strangers)

    seeds = np.sort(np.argsort(-seconds + np.random.default_rng(0).random(len(seconds)) / 100)[:_MOST_CLUSTERED])
    seeds = seeds[_unrepeated(vectors[seeds], speakers or 1)]
    labels = _merged(vectors[seeds], weights[seeds], np.arange(len(seeds)), level(_SURELY_ONE), speakers or 1)
    strength = likeness.weights(np.array(np.inf))
    share, doubt = (float(np.interp(strength, (0, 1), ends)) for ends in (_PROBABLY_ONE, _SMALL_GROUP_DOUBT))
    if speakers:
        labels = _reassigned(vectors[seeds], weights[seeds], seconds[seeds], tracks[seeds], labels, speakers)
        labels = _merged(vectors[seeds], weights[seeds], labels, -np.inf, speakers, doubt)
    else:
        projected = likeness.projected(embeddings[seeds], seconds[seeds])
        seed_tracks = np.unique(tracks[seeds], return_inverse=True)[1]
        labels = refined(projected, likeness.plda.between, seconds[seeds], seed_tracks, labels)
        # Given enough speech, the Bayesian model tells one person's manners of speaking apart. Distance does not.
        heard = partial(agreement, local[seeds], seconds[seeds])
        labels = _merged(vectors[seeds], weights[seeds], labels, level(share), 1, doubt, heard)
    labels = np.argmax(vectors @ unit(sums_by(labels, vectors[seeds] * weights[seeds, None])).T, axis=1)
    return _reassigned(vectors, weights, seconds, tracks, np.unique(labels, return_inverse=True)[1], speakers)


def _unrepeated(vectors: Floats, fewest: int) -> Bools:
    """Repeats of one sound, such as a looped announcement, would pass for a party apart from the rest of its voice."""
    directions = unit(vectors)
    first = ~np.tril(directions @ directions.T > _REPEAT_COSINE, -1).any(axis=1)
    return first | (first.sum() < fewest)


def _merged(
    vectors: Floats,
    weights: Floats,
    labels: Ints,
    threshold: float,
    fewest: int,
    doubt: float = 0.0,
    heard: Callable[[Ints, int], Floats] | None = None,
) -> Ints:
    """Merges the two nearest groups while they are alike enough. With `doubt`, a small one merges more readily.

    Likeness is 1 less half the squared distance between their centres, with the pieces' own noise taken out. For
    two pieces that is their product; for groups it also ignores whatever the whole call has in common. `heard` is the
    segmentation's opinion of the groups, which counts for more with a small one.
    """
    sums, masses = sums_by(labels, vectors * weights[:, None]), np.bincount(labels, weights)
    noises = np.bincount(labels, weights * (1 - weights))
    merged, standing = np.arange(len(masses)), np.ones(len(masses), bool)

    def likenesses(rows: Ints) -> Floats:
        surplus = ((np.square(sums).sum(axis=1) - noises) / masses**2 - 1) / 2
        alike = sums[rows] @ sums.T / np.outer(masses[rows], masses) - surplus - surplus[rows, None]
        smaller = np.minimum.outer(masses[rows], masses)
        alike += doubt / np.sqrt(smaller)
        if heard:
            alike += heard(merged[labels], len(masses))[rows] * (1 + 1 / smaller)
        if threshold == -np.inf:  # with the count given, a stray noise must not take a party's place (Ward's rule)
            alike = (alike - 1) / np.add.outer(1 / masses[rows], 1 / masses)
        return np.where(standing & (rows[:, None] != np.arange(len(masses))), alike, -np.inf)

    alike = likenesses(merged)
    for _ in range(len(masses) - fewest):
        first, second = np.unravel_index(np.argmax(alike), alike.shape)
        if alike[first, second] < threshold:
            break
        for totals in sums, masses, noises:
            totals[first] += totals[second]
        merged[merged == second], standing[second] = first, False
        alike[second] = alike[:, second] = -np.inf
        alike[first] = alike[:, first] = likenesses(np.array([first]))[0]
    return np.unique(merged, return_inverse=True)[1][labels]


def _reassigned(
    vectors: Floats, weights: Floats, seconds: Floats, tracks: Ints, labels: Ints, speakers: int | None
) -> Ints:
    """Each piece goes to the party that it is most like without itself, helped by its track's other pieces."""
    for _ in range(4):
        own = np.eye(labels.max() + 1)[labels] * weights[:, None]
        sums, masses = own.T @ vectors, own.sum(axis=0) - own
        products = vectors @ sums.T - own * np.square(vectors).sum(axis=1, keepdims=True)
        alike = (products + 0.05 * _SURELY_ONE) / (masses + 0.05)  # a party of one piece is surely like itself
        in_track = np.zeros((tracks.max() + 1, own.shape[1]))
        np.add.at(in_track, tracks, own)
        others = in_track[tracks] - own
        alike += _SAME_TRACK_BONUS / weights[:, None] * others / (others.sum(axis=1, keepdims=True) + 0.2)
        spoken = np.bincount(labels, seconds)
        alike[:, spoken < min(_LEAST_PARTY_S, np.sort(spoken)[-min(speakers or 1, len(spoken))])] = -np.inf
        moved = np.unique(alike.argmax(axis=1), return_inverse=True)[1]
        if moved.max() + 1 < (speakers or 1):
            break
        labels = moved
    return labels

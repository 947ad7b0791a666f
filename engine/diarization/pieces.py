"""Cuts speech where the segmentation hears a pause or another speaker, and embeds each piece once."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from engine.domain.arrays import Bools, Floats, Ints, Samples
from engine.domain.progress import Progress
from engine.domain.recording import RATE
from engine.embedding.extractor import Extractor
from engine.runtime.parallel import each
from engine.speech.segmentation import FIRST_FRAME_S, FRAME_S, Segmentation

LOCAL_SPEAKERS = 3
_LONGEST_S = 2.0
_LONGEST_HEARD_S = 1.25
"""The middle of a piece tells its party nearly as well as all of it, and embedding is most of the work."""
_SHORTEST_S = 0.25
_STEP_S = 0.125
_BATCH_S = 12.0


@dataclass(frozen=True, slots=True, eq=False)
class Pieces:
    """Stretches of one channel in which one person talks alone, in order of time."""

    starts: Ints
    """In segmentation frames, as `ends` is."""
    ends: Ints
    tracks: Ints
    """Equal where the segmentation heard one speaker, within one of its windows."""

    @property
    def seconds(self) -> Floats:
        return (self.ends - self.starts) * FRAME_S

    @property
    def heard_s(self) -> Floats:
        """How much of each piece is embedded. Whole steps give batches of equal length, so nothing is padded."""
        return np.clip(self.seconds // _STEP_S * _STEP_S, _SHORTEST_S, _LONGEST_HEARD_S)


def tracks_of(segmentation: Segmentation) -> Ints:
    """Each frame's three local speakers as tracks, the likeliest first."""
    tracks: Ints = LOCAL_SPEAKERS * segmentation.windows[:, None] + np.argsort(-segmentation.activity, axis=1)
    return tracks


def cut_pieces(tracks: Ints, alone: Bools) -> Pieces:
    """`tracks` holds each frame's likeliest track."""
    labels = np.where(alone, tracks, -1)
    changes = np.flatnonzero(np.diff(labels, prepend=-2, append=-2))
    rows = [
        (*piece, labels[start])
        for start, end in pairwise(changes)
        if labels[start] >= 0 and (end - start) * FRAME_S >= _SHORTEST_S
        for piece in pairwise(np.linspace(start, end, 1 + math.ceil((end - start) * FRAME_S / _LONGEST_S)))
    ]
    return Pieces(*np.array(rows, int).reshape(-1, 3).T)


def embed_pieces(extractor: Extractor, samples: Samples, pieces: Pieces, progress: Progress) -> Floats:
    heard_s = pieces.heard_s
    starts = ((FIRST_FRAME_S + (pieces.starts + pieces.ends) / 2 * FRAME_S - heard_s / 2) * RATE).astype(int)
    batches = [
        batch
        for length_s in np.unique(heard_s)[::-1]
        for rows in [np.flatnonzero(heard_s == length_s)]
        for batch in np.array_split(rows, math.ceil(len(rows) * length_s / _BATCH_S))
    ]

    def embed(batch: Ints) -> Floats:
        return extractor.embed([samples[starts[row] :][: round(heard_s[row] * RATE)] for row in batch])

    embeddings = np.concatenate(list(each(embed, batches, progress, "Telling voices apart")))
    return embeddings[np.argsort(np.concatenate(batches))]

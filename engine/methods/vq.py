"""Vector quantisation (Soong et al., 1985): how closely one side's codebook can stand for the other side's frames."""

from dataclasses import dataclass

import numpy as np

from engine.domain.arrays import Floats, Ints
from engine.methods.common import ClassicScorer, TwoWayBank, interleaved, to_scale, with_scale
from engine.runtime.parallel import each
from engine.scoring.scorer import ScoreBank

_BLOCK = 64
"""Codebooks whose distances to one recording's frames fit in the processor's cache."""


def codebook_of(frames: Floats, size: int) -> Floats:
    """By k-means from evenly spaced frames. A word that no frame chose gives its place to a copy of another."""
    from scipy.cluster.vq import kmeans

    words = kmeans(frames, frames[np.linspace(0, len(frames) - 1, size).astype(int)], thresh=1e-3)[0]
    return np.resize(words, (size, frames.shape[1]))


@dataclass(frozen=True, slots=True, eq=False)
class Distortion(ClassicScorer):
    """An embedding is a codebook followed by a sample of frames."""

    universal: Floats
    """A codebook of the same size for all speakers. Frames that any codebook fits well must not score high."""

    def bank(self, embeddings: Floats, conditions: Floats) -> ScoreBank:
        return TwoWayBank(lambda rows: _linear(self._parts(rows)[0]), self._tested, embeddings)

    def merged(self, embeddings: Floats, shares: Floats, owners: Ints) -> Floats:
        """Words are in no order, so they are clustered again instead of averaged."""
        books, frames = self._parts(embeddings)
        together = np.split(books, np.flatnonzero(np.diff(owners)) + 1)
        merged = [codebook_of(np.concatenate(own.swapaxes(0, 1)), len(self.universal)) for own in together]
        return with_scale(np.array(merged), interleaved(frames, shares, owners))

    def _parts(self, embeddings: Floats) -> list[Floats]:
        rows = to_scale(embeddings).reshape(len(embeddings), -1, self.universal.shape[1])
        return np.split(rows, [len(self.universal)], axis=1)

    def _tested(self, embeddings: Floats, books: Floats) -> Floats:
        """The universal codebook's mean squared distortion, less each speaker's."""
        universal = _linear(self.universal[None])

        def gains(frames: Floats) -> Floats:
            columns = np.vstack([frames.T, np.ones(len(frames), np.float32)])
            blocks = [universal, *(books[start : start + _BLOCK] for start in range(0, len(books), _BLOCK))]
            distortions = np.concatenate([(block @ columns).min(axis=1).mean(axis=1) for block in blocks])
            return distortions[0] - distortions[1:]

        return np.array(list(each(gains, list(self._parts(embeddings)[1]))))


def _linear(books: Floats) -> Floats:
    """Each word w as (-2w, w·w). Times (x, 1) that is the squared distance to x, less an x·x which cancels."""
    return np.concatenate([-2 * books, np.square(books).sum(axis=-1, keepdims=True)], axis=-1)

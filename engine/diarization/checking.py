"""Aids to listening: speech that fits its voice badly, and speech that sounds like a sample. Neither is evidence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.diarization.likeness import Likeness
from engine.diarization.pieces import cut_pieces, embed_pieces
from engine.domain.arrays import Bools, Floats, Ints
from engine.domain.errors import TooLittleSpeech
from engine.domain.progress import Progress
from engine.domain.recording import Recording
from engine.domain.spans import Spans
from engine.embedding.extractor import Extractor
from engine.speech.segmentation import FIRST_FRAME_S, FRAME_S, frames_in

Speech = tuple[Spans, ...]
"""One set of spans for each channel."""

_SHORTEST_JUDGED_S = 0.6
_LEAST_SAMPLE_S = 1.5
_LONGEST_PAUSE_S = 0.6


@dataclass(frozen=True, slots=True, eq=False)
class HeardPieces:
    """Each voice's speech in pieces of 2 s or less, as `Likeness` sees them. Nothing of this is ever stored."""

    spans: Floats
    voices: Ints
    vectors: Floats
    weights: Floats
    halfway: float
    """Between the product of one party's pieces and that of two strangers'."""

    @classmethod
    def of(
        cls,
        extractor: Extractor,
        likeness: Likeness,
        recording: Recording,
        voices: Sequence[Speech],
        progress: Progress,
    ) -> "HeardPieces":
        """The voices do not overlap."""
        count, parts = max(int((recording.duration_s - FIRST_FRAME_S) / FRAME_S), 0), []
        for channel, samples in enumerate(recording.channels):
            owners = np.full(count, -1)
            for position, speech in enumerate(voices):
                owners[frames_in(speech[channel], count)] = position
            if len((pieces := cut_pieces(owners, owners >= 0)).starts):
                spans = FIRST_FRAME_S + np.column_stack([pieces.starts, pieces.ends]) * FRAME_S
                vectors = likeness.vectors(embed_pieces(extractor, samples, pieces, progress), pieces.heard_s)
                parts.append((spans, pieces.tracks, vectors, likeness.weights(pieces.heard_s)))
        if not parts:
            raise TooLittleSpeech(0.0, _LEAST_SAMPLE_S)
        spans, owners, vectors, weights = map(np.concatenate, zip(*parts, strict=True))
        return cls(spans, owners, vectors, weights, (1 + likeness.strangers) / 2)

    def doubtful(self) -> Spans:
        """Pieces that are more like another voice than the rest of their own, or are like no voice at all."""
        rows, own = np.arange(len(self.voices)), np.unique(self.voices, return_inverse=True)[1]
        shares = np.eye(own.max() + 1)[own] * self.weights[:, None]
        sums, totals = self.vectors @ (self.vectors.T @ shares), np.tile(shares.sum(axis=0), (len(rows), 1))
        sums[rows, own] -= self.weights * (self.vectors**2).sum(axis=1)  # a piece must not vouch for itself
        totals[rows, own] -= self.weights
        fits = sums / np.maximum(totals, 1e-9)
        misfit = (fits.argmax(axis=1) != own) | (fits[rows, own] < self.halfway / 2)
        return self._spans_of(misfit & (np.diff(self.spans)[:, 0] >= _SHORTEST_JUDGED_S))

    def like(self, sample: Spans) -> Spans:
        """The pieces that sound like those inside the sample."""
        inside_s = np.array([(Spans([span]) & sample).duration_s for span in self.spans])
        if inside_s.sum() < _LEAST_SAMPLE_S:
            raise TooLittleSpeech(float(inside_s.sum()), _LEAST_SAMPLE_S)
        shares = self.weights * inside_s / np.diff(self.spans)[:, 0]
        fits = self.vectors @ (shares @ self.vectors) / shares.sum()
        return self._spans_of(fits > self.halfway)

    def _spans_of(self, chosen: Bools) -> Spans:
        return Spans(self.spans[chosen]).closing_gaps(_LONGEST_PAUSE_S) - Spans(self.spans[~chosen])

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
_ROUNDS = 4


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
        labels, own = np.unique(self.voices, return_inverse=True)
        fits = np.array([self._fits(self.voices == label) for label in labels])
        misfit = (fits.argmax(axis=0) != own) | (fits.max(axis=0) < self.halfway / 2)
        return self._spans_of(misfit & (np.diff(self.spans)[:, 0] >= _SHORTEST_JUDGED_S))

    def like(self, sample: Spans) -> Spans:
        """The pieces that sound like those inside the sample.

        Two parties of one call share its line, which makes them alike. So where the rest of the speech is another
        party's, a piece must also be more like the found ones than like that rest.
        """
        inside_s = np.array([(Spans([span]) & sample).duration_s for span in self.spans])
        if inside_s.sum() < _LEAST_SAMPLE_S:
            raise TooLittleSpeech(float(inside_s.sum()), _LEAST_SAMPLE_S)
        seeds = inside_s >= min(inside_s.max(), _SHORTEST_JUDGED_S)
        found = alike = seeds | (self._fits(seeds) > self.halfway)
        for _ in range(_ROUNDS):
            if found.all() or self._likeness(found, ~found) > (1 + self.halfway) / 2:
                break
            found = seeds | (alike & (self._fits(found) > self._fits(~found)))
        return self._spans_of(found)

    def _fits(self, group: Bools) -> Floats:
        """Each piece's product with the group's centre. A piece does not vouch for itself."""
        shares = self.weights * group
        products = self.vectors @ (shares @ self.vectors) - shares * np.square(self.vectors).sum(axis=1)
        return products / np.maximum(shares.sum() - shares, 1e-9)

    def _likeness(self, *groups: Bools) -> float:
        """1 less half the squared distance between two groups' centres, with the pieces' own noise taken out."""
        shares = [self.weights * group / self.weights[group].sum() for group in groups]
        noise = sum(np.square(share) @ (1 / self.weights - 1) for share in shares)
        return float(1 - (np.square((shares[0] - shares[1]) @ self.vectors).sum() - noise) / 2)

    def _spans_of(self, chosen: Bools) -> Spans:
        return Spans(self.spans[chosen]).closing_gaps(_LONGEST_PAUSE_S) - Spans(self.spans[~chosen])

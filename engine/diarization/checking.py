"""Aids to listening: speech that fits its voice badly, and speech that sounds like a sample. Neither is evidence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.diarization.segment_plda import SegmentPlda, centroid_similarity
from engine.diarization.segments import cut_segments, embed_segments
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
class VoiceSegments:
    """Each voice's speech in segments of 2 s or less, as `SegmentPlda` sees them. Nothing of this is ever stored."""

    spans: Floats
    voices: Ints
    vectors: Floats
    weights: Floats
    halfway: float
    """Between the product of one party's segments and that of two strangers'."""

    @classmethod
    def of(
        cls,
        extractor: Extractor,
        plda: SegmentPlda,
        recording: Recording,
        voices: Sequence[Speech],
        progress: Progress,
    ) -> "VoiceSegments":
        """The voices do not overlap."""
        count, parts = max(int((recording.duration_s - FIRST_FRAME_S) / FRAME_S), 0), []
        for channel, samples in enumerate(recording.channels):
            owners = np.full(count, -1)
            for position, speech in enumerate(voices):
                owners[frames_in(speech[channel], count)] = position
            if len(segments := cut_segments(owners, owners >= 0)):
                spans = FIRST_FRAME_S + np.column_stack([segments.starts, segments.ends]) * FRAME_S
                vectors = plda.vectors(embed_segments(extractor, [samples], segments, progress), segments.embedded_s)
                parts.append((spans, segments.tracks, vectors, plda.weights(segments.embedded_s)))
        if not parts:
            raise TooLittleSpeech(0.0, _LEAST_SAMPLE_S)
        spans, owners, vectors, weights = map(np.concatenate, zip(*parts, strict=True))
        return cls(spans, owners, vectors, weights, plda.threshold(0.5))

    def doubtful(self) -> Spans:
        """Segments that are more like another voice than the rest of their own, or are like no voice at all."""
        labels, own = np.unique(self.voices, return_inverse=True)
        fits = np.array([self._fits(self.voices == label) for label in labels])
        misfit = (fits.argmax(axis=0) != own) | (fits.max(axis=0) < self.halfway / 2)
        return self._spans_of(misfit & (np.diff(self.spans)[:, 0] >= _SHORTEST_JUDGED_S))

    def like(self, sample: Spans) -> Spans:
        """The segments that sound like those inside the sample.

        Two parties of one call share its line, which makes them alike. So where the rest of the speech is another
        party's, a segment must also be more like the found ones than like that rest.
        """
        inside_s = np.array([(Spans([span]) & sample).duration_s for span in self.spans])
        if inside_s.sum() < _LEAST_SAMPLE_S:
            raise TooLittleSpeech(float(inside_s.sum()), _LEAST_SAMPLE_S)
        seeds = inside_s >= min(inside_s.max(), _SHORTEST_JUDGED_S)
        found = alike = seeds | (self._fits(seeds) > self.halfway)
        for _ in range(_ROUNDS):
            if found.all() or centroid_similarity(self.vectors, self.weights, found, ~found) > (1 + self.halfway) / 2:
                break
            found = seeds | (alike & (self._fits(found) > self._fits(~found)))
        return self._spans_of(found)

    def _fits(self, group: Bools) -> Floats:
        """Each segment's product with the group's centre. A segment does not vouch for itself."""
        shares = self.weights * group
        products = self.vectors @ (shares @ self.vectors) - shares * np.square(self.vectors).sum(axis=1)
        return products / np.maximum(shares.sum() - shares, 1e-9)

    def _spans_of(self, chosen: Bools) -> Spans:
        return Spans(self.spans[chosen]).closing_gaps(_LONGEST_PAUSE_S) - Spans(self.spans[~chosen])

"""The one door to CTranslate2: Whisper's encoder, its language head, and greedy decoding with each token's time."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.domain.arrays import Floats, Samples
from engine.domain.recording import RATE
from engine.runtime.parallel import cores
from engine.transcription.features import HOP, log_mel
from engine.transcription.tokens import Token, loop_in, token_bytes

WINDOW_S = 30
STATE_S = 0.02
"""The time from one of the encoder's states to the next."""
_MOST_TOKENS = 224
"""Whisper was trained to write no more for one window."""
_NO_SPEECH, _LEAST_LOG_PROBABILITY = 0.6, -1.0
"""A window holds no speech when both limits are passed (Radford et al. 2023, section 4.5)."""


@dataclass(frozen=True, slots=True)
class Decoding:
    tokens: tuple[Token, ...]
    cut_short: bool
    """Whether the text reached the limit of tokens without looping, so that more speech may follow it."""


class Whisper:
    """Safe to use from several threads. Each call uses one, so the result does not depend on how many there are."""

    def __init__(self, name: str, files: dict[str, bytes]) -> None:
        # Without this cache, a third of the encoder's time goes on getting its buffers from the system again.
        os.environ.setdefault("CT2_CPU_ALLOCATOR_CACHE_MB", "512")
        from ctranslate2.models import Whisper as Model

        self.name = name
        self._ids = {token: number for number, token in enumerate(json.loads(files["vocabulary.json"]))}
        self._model = Model(name, files=files, compute_type="int8", inter_threads=cores(), intra_threads=1)

    def encode(self, samples: Samples) -> Floats:
        """Gives the encoder's states, one row to each `STATE_S`, for up to `WINDOW_S` of samples."""
        states: Floats = np.array(self._model.encode(_batch([log_mel(samples, WINDOW_S * RATE // HOP)])))[0]
        return states

    def languages(self, states: Floats) -> dict[str, float]:
        """Gives the probability of each language, by its code."""
        return {token[2:-2]: chance for token, chance in self._model.detect_language(_batch([states]))[0]}

    def decode(
        self, states: Sequence[Floats], lengths_s: Sequence[float], language: str, translate: bool = False
    ) -> list[Decoding]:
        """Decodes several windows in step, which reads the weights once for them all.

        Whisper is made to write its own coarse timestamps, which are then dropped: without them it skips short replies.
        """
        task = "<|translate|>" if translate else "<|transcribe|>"
        start = [self._ids[token] for token in ("<|startoftranscript|>", f"<|{language}|>", task)]
        results = self._model.generate(
            _batch(states),
            [start] * len(states),
            beam_size=1,
            max_length=2 * _MOST_TOKENS,  # half is kept for a prompt
            return_scores=True,
            return_no_speech_prob=True,
        )
        return [self._aligned(*window, start) for window in zip(results, states, lengths_s, strict=True)]

    def _aligned(self, result: Any, states: Floats, length_s: float, start: list[int]) -> Decoding:
        """Times come from warping the decoder's attention onto the audio, as in Whisper's own word timestamps."""
        texts = [text for text in result.sequences[0] if self._ids[text] < self._ids["<|endoftext|>"]]
        if not texts or (result.no_speech_prob > _NO_SPEECH and result.scores[0] < _LEAST_LOG_PROBABILITY):
            return Decoding((), cut_short=False)
        looped = loop_in(texts)
        texts = texts[: looped.stop] if looped else texts
        ids = [self._ids[text] for text in texts]
        aligned = self._model.align(_batch([states]), start, [ids], round(length_s * RATE / HOP))[0]
        places, frames = np.array(aligned.alignments).T
        times_s = (frames[np.searchsorted(places, np.arange(len(ids) + 1))] * STATE_S).tolist()
        tokens = tuple(
            Token(token_bytes(text), times_s[at], times_s[at + 1], aligned.text_token_probs[at], at in looped)
            for at, text in enumerate(texts)
        )
        return Decoding(tokens, cut_short=not looped and len(result.sequences[0]) >= _MOST_TOKENS)


def _batch(rows: Sequence[Floats]) -> Any:
    from ctranslate2 import StorageView

    return StorageView.from_array(np.ascontiguousarray(rows, np.float32))

"""What every extractor offers, and the embedding of a whole voice."""

import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from engine.domain.arrays import Floats, Samples, in_blocks
from engine.domain.recording import RATE

EMBEDDING_VERSION = 1
"""It is part of every system's fingerprint. Raise it when a change of code gives the same audio another embedding."""
_LONGEST_CLIP = 60 * RATE


class Extractor(Protocol):
    def embed(self, clips: Sequence[Samples]) -> Floats:
        """Returns one float32 row per clip. The clips are equally long, so nothing is padded."""
        ...


def embed_parts(extractor: Extractor, speech: Samples) -> Floats:
    """Speech of over a minute is embedded in equal parts, so that memory stays flat. One row for each."""
    parts = in_blocks(speech, math.ceil(len(speech) / math.ceil(len(speech) / _LONGEST_CLIP)))
    return np.array([extractor.embed([part])[0] for part in parts])


def embed_speech(extractor: Extractor, speech: Samples) -> Floats:
    embedding: Floats = embed_parts(extractor, speech).mean(axis=0)
    return embedding

"""Several extractors as one, so that a single PLDA weighs what each hears."""

from collections.abc import Sequence

import numpy as np

from engine.domain.arrays import Floats, Samples
from engine.embedding.extractor import Extractor
from engine.scoring.plda import unit


class JoinedExtractor:
    def __init__(self, parts: Sequence[Extractor]) -> None:
        self._parts = parts

    def embed(self, clips: Sequence[Samples]) -> Floats:
        return np.hstack([unit(part.embed(clips)) for part in self._parts])

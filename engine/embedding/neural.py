"""Any ONNX network that takes (batch, frames, 80) Kaldi filter banks with their mean removed."""

from collections.abc import Sequence

import numpy as np

from engine.domain.arrays import Floats, Samples
from engine.embedding.features import mel_filters, telephone_log_mel
from engine.runtime.networks import Network


class NeuralExtractor:
    def __init__(self, model: bytes, window: str = "povey") -> None:
        self._network = Network(model)
        self._window = window

    def embed(self, clips: Sequence[Samples]) -> Floats:
        banks = np.stack([telephone_log_mel(clip, mel_filters(), self._window) for clip in clips])
        return self._network(banks - banks.mean(axis=1, keepdims=True)).reshape(len(clips), -1)

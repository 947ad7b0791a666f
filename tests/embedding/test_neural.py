"""The refusals on the way to a GPU. The provider is a stand-in that computes on the processor."""

import numpy as np
import onnx
import pytest

from engine.domain.errors import ModelUnavailable
from engine.embedding.neural import NeuralExtractor
from engine.runtime.networks import onnx_runtime

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
CLIP = np.random.default_rng(0).standard_normal(16_000, np.float32)
MODEL = onnx.parser.parse_model("""
    <ir_version: 8, opset_import: ["" : 17]>
    loudest (float[batch, frames, 80] banks) => (float[batch, 80] embedding) {
        embedding = ReduceMax <axes = [1], keepdims = 0> (banks)
    }
""").SerializeToString()


def pretend(monkeypatch, providers, starts=True, gain=1.0):
    onnxruntime = onnx_runtime()

    class Session(onnxruntime.InferenceSession):
        def __init__(self, model, options, providers):
            super().__init__(model, options, providers=[CPU])
            self.on_gpu = starts and providers != [CPU]

        def get_providers(self):
            return [CUDA, CPU] if self.on_gpu else [CPU]

        def run(self, *arguments):
            return [output * (gain if self.on_gpu else 1) for output in super().run(*arguments)]

    monkeypatch.setenv("VOXCASE_GPU", "1")
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: providers)
    monkeypatch.setattr(onnxruntime, "InferenceSession", Session)


@pytest.mark.parametrize(
    ("machine", "cause"),
    [
        ({"providers": [CPU]}, "needs the package onnxruntime-gpu"),
        ({"providers": [CUDA, CPU], "starts": False}, "no CUDA GPU"),
        ({"providers": [CUDA, CPU], "gain": 1.001}, "other embeddings on the GPU"),
    ],
)
def test_a_gpu_that_is_absent_or_inexact_is_refused(monkeypatch, machine, cause):
    pretend(monkeypatch, **machine)
    with pytest.raises(ModelUnavailable, match=cause):
        NeuralExtractor(MODEL)


def test_a_gpu_that_agrees_with_the_processor_is_used(monkeypatch):
    expected = NeuralExtractor(MODEL).embed([CLIP])
    pretend(monkeypatch, [CUDA, CPU], gain=1.00001)
    assert NeuralExtractor(MODEL).embed([CLIP]) / expected == pytest.approx(1.00001, abs=1e-6)

"""The one door to ONNX Runtime, with its telemetry off."""

import os
import sys
from contextlib import redirect_stdout
from typing import Any

import numpy as np

from engine.domain.arrays import Floats
from engine.domain.errors import ModelUnavailable

_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
_CUDA_OPTIONS = {"use_tf32": "0", "cudnn_conv_algo_search": "HEURISTIC"}
"""TF32 would round products to 10 bits, and the default search would time every algorithm for each new length."""
_USE_THE_PROCESSOR = "Unset VOXCASE_GPU to use the processor."


def onnx_runtime() -> Any:
    """Loads the library, which is installed as either `onnxruntime` or `onnxruntime-gpu`."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, when the library loads
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


class Network:
    """A network with one input and one output.

    Each call uses one thread, and calls may overlap. That is faster than sharing one call between
    cores, and the result does not depend on how many there are.
    """

    def __init__(self, model: bytes, *, on_gpu: bool = False) -> None:
        onnxruntime = onnx_runtime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        if on_gpu:
            self._session = _cuda_session(model, options)
        else:
            self._session = onnxruntime.InferenceSession(model, options, providers=[_CPU])
        self._input = self._session.get_inputs()[0].name

    @property
    def metadata(self) -> dict[str, str]:
        return dict(self._session.get_modelmeta().custom_metadata_map)

    def __call__(self, batch: Floats) -> Floats:
        output: Floats = self._session.run(None, {self._input: np.ascontiguousarray(batch, dtype=np.float32)})[0]
        return output


def _cuda_session(model: bytes, options: Any) -> Any:
    """Refuses where ONNX Runtime would quietly fall back to the processor."""
    onnxruntime = onnx_runtime()
    if _CUDA not in onnxruntime.get_available_providers():
        raise ModelUnavailable(f"A GPU needs the package onnxruntime-gpu in place of onnxruntime. {_USE_THE_PROCESSOR}")
    with redirect_stdout(sys.stderr):  # the library prints why it could not start CUDA
        onnxruntime.preload_dlls()
        session = onnxruntime.InferenceSession(model, options, providers=[(_CUDA, _CUDA_OPTIONS), _CPU])
    if _CUDA not in session.get_providers():
        raise ModelUnavailable(f"ONNX Runtime finds no CUDA GPU, or not its libraries. {_USE_THE_PROCESSOR}")
    session.disable_fallback()
    return session

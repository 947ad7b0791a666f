"""The one door to ONNX Runtime, with its telemetry off."""

import os

import numpy as np

from engine.domain.arrays import Floats


class Network:
    """A network with one input and one output.

    Each call uses one thread, and calls may overlap. That is faster than sharing one call between
    cores, and the result does not depend on how many there are.
    """

    def __init__(self, model: bytes) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, when the library loads
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._input = self._session.get_inputs()[0].name

    def __call__(self, batch: Floats) -> Floats:
        output: Floats = self._session.run(None, {self._input: np.ascontiguousarray(batch, dtype=np.float32)})[0]
        return output

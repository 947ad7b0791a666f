"""From a torch network to ONNX, which everyday work runs without loading torch."""

import io
import warnings

import numpy as np
import onnx
import torch


def to_onnx(network: torch.nn.Module) -> bytes:
    """`network` takes filter banks (batch, frames, 80)."""
    exported = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():  # the tracing exporter is deprecated, but quick
        torch.onnx.export(
            network, (torch.zeros(2, 200, 80),), exported,  # type: ignore[arg-type]
            input_names=["banks"], output_names=["embeddings"], opset_version=17, dynamo=False,
            dynamic_axes={"banks": {0: "batch", 1: "frames"}, "embeddings": {0: "batch"}},
        )  # fmt: skip
    return exported.getvalue()


def at_half_size(model: bytes) -> bytes:
    """Returns the model with its weight matrices stored as float16. It still computes in float32."""
    network = onnx.load_from_string(model)
    for weight in network.graph.initializer:
        if len(weight.dims) > 1 and weight.data_type == onnx.TensorProto.FLOAT:
            name, stored = weight.name, f"{weight.name}.half"
            weight.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(weight).astype(np.float16), stored))
            network.graph.node.insert(0, onnx.helper.make_node("Cast", [stored], [name], to=onnx.TensorProto.FLOAT))
    smaller: bytes = network.SerializeToString()
    return smaller

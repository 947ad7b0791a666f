"""From a torch network to ONNX, which everyday work runs without loading torch."""

import io
import warnings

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

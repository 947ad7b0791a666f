"""Runs an ONNX speaker network through torch, which brings its own CUDA libraries.

Weights and signals live on the device. Shapes and other integers stay on the host, so that nothing waits for it.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor
from torch.nn import functional

from engine.domain.arrays import Floats
from engine.domain.errors import ModelUnavailable


def _convolved(x: Tensor, weight: Tensor, bias: Tensor | None = None, **node: Any) -> Tensor:
    convolve = functional.conv1d if x.ndim == 3 else functional.conv2d
    return convolve(x, weight, bias, node["strides"], node["pads"][: x.ndim - 2], node["dilations"], node["group"])


def _sliced(x: Tensor, starts: Tensor, ends: Tensor, axes: Tensor | None = None, steps: Tensor | None = None) -> Tensor:
    index = [slice(None)] * x.ndim
    for place, (start, end) in enumerate(zip(starts.tolist(), ends.tolist(), strict=True)):
        index[place if axes is None else axes[place]] = slice(start, end, 1 if steps is None else int(steps[place]))
    return x[tuple(index)]


def _reshaped(x: Tensor, shape: Tensor, allowzero: int = 0) -> Tensor:
    return x.reshape([size or x.shape[axis] for axis, size in enumerate(shape.tolist())])


def _divided(x: Tensor, y: Tensor) -> Tensor:
    return torch.div(x, y, rounding_mode=None if x.is_floating_point() else "trunc")


_OPERATORS: dict[str, Callable[..., Tensor]] = {
    "Add": torch.add,
    "BatchNormalization": lambda x, scale, bias, mean, variance, epsilon=1e-5, **_: functional.batch_norm(
        x, mean, variance, scale, bias, eps=epsilon
    ),
    "Cast": lambda x, to: x.float() if to == onnx.TensorProto.FLOAT else x.long(),
    "Concat": lambda *parts, axis: torch.cat(parts, axis),
    "ConstantOfShape": lambda shape, value: value.expand(shape.tolist()),
    "Conv": _convolved,
    "Div": _divided,
    "Equal": torch.eq,
    "Flatten": lambda x, axis=1: x.reshape(x.shape[:axis].numel(), -1),
    "Gather": lambda x, index, axis=0: x[(*(axis % x.ndim) * [slice(None)], index)],
    "Gemm": lambda x, weight, bias=None, **_: functional.linear(x, weight, bias),
    "Identity": lambda x: x,
    "MatMul": torch.matmul,
    "Mod": torch.remainder,
    "Mul": torch.mul,
    "Range": lambda start, end, step: torch.arange(int(start), int(end), int(step)),
    "Reciprocal": torch.reciprocal,
    "ReduceMean": lambda x, axes, keepdims=1: x.mean(axes, keepdim=bool(keepdims)),
    "ReduceProd": lambda x, **_: x.prod(),
    "ReduceSum": lambda x, axes=None, keepdims=1: x.sum(None if axes is None else axes.tolist(), bool(keepdims)),
    "Relu": torch.relu,
    "Reshape": _reshaped,
    "Shape": lambda x: torch.tensor(x.shape),
    "Sigmoid": torch.sigmoid,
    "Slice": _sliced,
    "Softmax": lambda x, axis=-1: x.softmax(axis),
    "Sqrt": torch.sqrt,
    "Sub": torch.sub,
    "Tanh": torch.tanh,
    "Transpose": lambda x, perm: x.permute(perm),
    "Unsqueeze": lambda x, axes: x.unsqueeze(int(axes)),
}
"""As torch's exporter writes them. The caller checks the result against ONNX Runtime's before relying on it."""


class TorchNetwork:
    """A network with one input and one output, in full float32."""

    def __init__(self, model: bytes, device: str) -> None:
        if device == "cuda" and not torch.cuda.is_available():
            raise ModelUnavailable("torch finds no CUDA GPU. Unset VOXCASE_GPU to use the processor.")
        torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
        self._device = device
        graph = onnx.load_from_string(model).graph
        self._input, self._output = graph.input[0].name, graph.output[0].name
        self._constants = {tensor.name: self._value(tensor) for tensor in graph.initializer}
        self._steps = []
        last_use = {name: index for index, node in enumerate(graph.node) for name in node.input}
        for index, node in enumerate(graph.node):
            settings = {each.name: self._value(onnx.helper.get_attribute_value(each)) for each in node.attribute}
            if node.op_type == "Constant":
                self._constants[node.output[0]] = settings["value"]
            elif node.op_type in _OPERATORS:
                spent = {name for name in node.input if last_use[name] == index}
                self._steps.append((_OPERATORS[node.op_type], list(node.input), settings, node.output[0], spent))
            else:
                raise ModelUnavailable(f"This network cannot run on the GPU, as it uses the operator {node.op_type}.")

    def __call__(self, batch: Floats) -> Floats:
        values = {**self._constants, self._input: self._placed(torch.tensor(batch, dtype=torch.float32))}
        with torch.inference_mode():
            for operator, inputs, settings, output, spent in self._steps:
                values[output] = self._placed(operator(*(values[name] for name in inputs), **settings))
                for name in spent:
                    del values[name]
        result: Floats = values[self._output].cpu().numpy()
        return result

    def _value(self, stored: Any) -> Any:
        if isinstance(stored, onnx.TensorProto):
            return self._placed(torch.from_numpy(np.array(onnx.numpy_helper.to_array(stored))))
        return stored

    def _placed(self, tensor: Tensor) -> Tensor:
        return tensor.to(self._device) if tensor.is_floating_point() else tensor

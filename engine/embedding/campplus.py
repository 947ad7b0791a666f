"""The CAM++ network (Wang et al., 2023) with the publisher's weights.

Attribute names follow the checkpoint's keys. Its 1-D convolutions are held as 2-D ones of height 1,
which ONNX Runtime runs with its faster blocked kernels.
"""

import io
from collections import OrderedDict

import torch
from torch import Tensor, nn

_SEGMENT_FRAMES = 100
_GROWTH = 32
_BOTTLENECK = 128
_BLOCKS = ((12, 1), (24, 2), (16, 2))  # layers and dilation


def _named(**parts: nn.Module) -> nn.Sequential:
    return nn.Sequential(OrderedDict(parts))


def _activation(channels: int) -> nn.Sequential:
    return _named(batchnorm=nn.BatchNorm2d(channels), relu=nn.ReLU())


def _over_time(inputs: int, outputs: int, width: int = 1, stride: int = 1, dilation: int = 1) -> nn.Conv2d:
    padding = (0, width // 2 * dilation)
    return nn.Conv2d(inputs, outputs, (1, width), (1, stride), padding, (1, dilation), bias=False)


def _over_plane(inputs: int, stride: int, size: int = 3) -> nn.Conv2d:
    return nn.Conv2d(inputs, 32, size, (stride, 1), size // 2, bias=False)


class _Residual(nn.Module):
    def __init__(self, stride: int) -> None:
        super().__init__()
        self.conv1, self.bn1 = _over_plane(32, stride), nn.BatchNorm2d(32)
        self.conv2, self.bn2 = _over_plane(32, 1), nn.BatchNorm2d(32)
        self.shortcut = nn.Sequential(_over_plane(32, stride, 1), nn.BatchNorm2d(32)) if stride > 1 else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu(self.bn2(self.conv2(self.bn1(self.conv1(x)).relu())) + self.shortcut(x))


class _ContextMask(nn.Module):
    """A local convolution, gated by the mean of the whole utterance plus that of the surrounding two seconds."""

    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.linear_local = _over_time(_BOTTLENECK, _GROWTH, 3, dilation=dilation)
        self.linear1 = nn.Conv2d(_BOTTLENECK, _BOTTLENECK // 2, 1)
        self.linear2 = nn.Conv2d(_BOTTLENECK // 2, _GROWTH, 1)

    def forward(self, x: Tensor, segments: tuple[Tensor, Tensor]) -> Tensor:
        to_context, to_frames = segments
        gate = self.linear2(self.linear1(x @ to_context).relu()).sigmoid()
        gated: Tensor = self.linear_local(x) * (gate @ to_frames)
        return gated


class _DenseLayer(nn.Module):
    def __init__(self, channels: int, dilation: int) -> None:
        super().__init__()
        self.nonlinear1, self.linear1 = _activation(channels), _over_time(channels, _BOTTLENECK)
        self.nonlinear2, self.cam_layer = _activation(_BOTTLENECK), _ContextMask(dilation)

    def forward(self, x: Tensor, segments: tuple[Tensor, Tensor]) -> Tensor:
        return torch.cat([x, self.cam_layer(self.nonlinear2(self.linear1(self.nonlinear1(x))), segments)], dim=1)


def _segments(x: Tensor) -> tuple[Tensor, Tensor]:
    """Returns matrices that take frames to each segment's context, and segments back to frames."""
    segment = torch.arange(x.shape[-1], device=x.device) // _SEGMENT_FRAMES
    member = (segment[:, None] == segment[::_SEGMENT_FRAMES]).to(x.dtype)
    return member / member.sum(0) + 1 / member.sum(), member.T


class CamPlusPlus(nn.Module):
    """Filter banks (batch, frames, 80) to embeddings (batch, 192)."""

    def __init__(self) -> None:
        super().__init__()
        self.head = _named(
            conv1=_over_plane(1, 1), bn1=nn.BatchNorm2d(32), relu1=nn.ReLU(),
            layer1=nn.Sequential(_Residual(2), _Residual(1)), layer2=nn.Sequential(_Residual(2), _Residual(1)),
            conv2=_over_plane(32, 2), bn2=nn.BatchNorm2d(32), relu2=nn.ReLU(),
        )  # fmt: skip
        channels = 128
        self.xvector = nn.ModuleDict()
        self.xvector["tdnn"] = _named(linear=_over_time(320, channels, 5, stride=2), nonlinear=_activation(channels))
        for block, (layers, dilation) in enumerate(_BLOCKS, 1):
            self.xvector[f"block{block}"] = nn.ModuleDict(
                {f"tdnnd{layer + 1}": _DenseLayer(channels + layer * _GROWTH, dilation) for layer in range(layers)}
            )
            wide = channels + layers * _GROWTH
            channels = wide // 2
            self.xvector[f"transit{block}"] = _named(nonlinear=_activation(wide), linear=_over_time(wide, channels))
        self.xvector["out_nonlinear"] = _activation(channels)
        self.xvector["dense"] = _named(
            linear=_over_time(2 * channels, 192), nonlinear=_named(batchnorm=nn.BatchNorm2d(192, affine=False))
        )

    def forward(self, banks: Tensor) -> Tensor:
        x = self.head(banks.transpose(1, 2).unsqueeze(1))
        x = self.xvector["tdnn"](x.reshape(x.shape[0], 320, 1, -1))
        segments = _segments(x)
        for block in range(1, len(_BLOCKS) + 1):
            for layer in self.xvector[f"block{block}"].children():
                x = layer(x, segments)
            x = self.xvector[f"transit{block}"](x)
        x = self.xvector["out_nonlinear"](x)
        pooled = torch.cat([x.mean(-1, keepdim=True), x.std(-1, keepdim=True)], dim=1)
        embeddings: Tensor = self.xvector["dense"](pooled).flatten(1)
        return embeddings


def load_campplus(checkpoint: bytes) -> CamPlusPlus:
    """The caller has checked the checkpoint's hash."""
    network = CamPlusPlus().eval()
    shapes = {name: tensor.shape for name, tensor in network.state_dict().items()}
    weights = torch.load(io.BytesIO(checkpoint), map_location="cpu", weights_only=True)
    network.load_state_dict({name: tensor.reshape(shapes[name]) for name, tensor in weights.items()})
    return network

"""Four ways to turn (batch, channels, frames) into one vector per recording."""

import torch
from torch import Tensor, nn


def _moments(frames: Tensor, weights: Tensor) -> Tensor:
    mean = (weights * frames).sum(-1)
    variance = (weights * (frames - mean[..., None]).square()).sum(-1)
    return torch.cat([mean, (variance + 1e-5).sqrt()], dim=1)


class Pooling(nn.Module):
    size: int


class Average(Pooling):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.size = channels

    def forward(self, frames: Tensor) -> Tensor:
        return frames.mean(-1)


class Statistics(Pooling):
    """The mean and the standard deviation, as in the x-vector."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.size = 2 * channels

    def forward(self, frames: Tensor) -> Tensor:
        mean = frames.mean(-1)
        return torch.cat([mean, (frames.square().mean(-1) - mean.square()).relu().add(1e-5).sqrt()], dim=1)


class Attentive(Pooling):
    """The same statistics, with each frame weighted by how telling the network finds it."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.size = 2 * channels
        self.attention = nn.Sequential(nn.Conv1d(channels, 64, 1), nn.Tanh(), nn.Conv1d(64, channels, 1))

    def forward(self, frames: Tensor) -> Tensor:
        return _moments(frames, self.attention(frames).softmax(-1))


class Dictionary(Pooling):
    """Learnable dictionary encoding: like a GMM supervector, the mean distance of frames from each centre."""

    def __init__(self, channels: int, centres: int = 16, narrowed: int = 128) -> None:
        super().__init__()
        self.size = centres * narrowed
        self.narrow = nn.Sequential(nn.Conv1d(channels, narrowed, 1), nn.BatchNorm1d(narrowed))
        self.centres = nn.Parameter(0.3 * torch.randn(centres, narrowed))
        self.sharpness = nn.Parameter(torch.full((centres, 1), 0.1))

    def forward(self, frames: Tensor) -> Tensor:
        x = self.narrow(frames)
        distances = x.square().sum(1, keepdim=True) - 2 * self.centres @ x + self.centres.square().sum(1, keepdim=True)
        shares = (-self.sharpness * distances).softmax(1)
        counts = shares.sum(-1, keepdim=True)
        residuals: Tensor = (shares @ x.transpose(1, 2) - counts * self.centres) / (counts + 1)
        return residuals.flatten(1)


BY_NAME = {"average": Average, "statistics": Statistics, "attentive": Attentive, "dictionary": Dictionary}

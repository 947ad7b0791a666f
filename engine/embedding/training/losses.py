"""Four ways to ask that a speaker's embeddings lie together. A batch holds each of its speakers twice."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class Softmax(nn.Module):
    """Name the speaker."""

    def __init__(self, dimensions: int, speakers: int) -> None:
        super().__init__()
        self.classes = nn.Linear(dimensions, speakers)

    def forward(self, embeddings: Tensor, speakers: Tensor, progress: float) -> Tensor:
        return functional.cross_entropy(self.classes(embeddings), speakers)


class Centre(Softmax):
    """Name the speaker, and stay near a centre learned for them."""

    def __init__(self, dimensions: int, speakers: int) -> None:
        super().__init__(dimensions, speakers)
        self.centres = nn.Parameter(torch.zeros(speakers, dimensions))

    def forward(self, embeddings: Tensor, speakers: Tensor, progress: float) -> Tensor:
        return super().forward(embeddings, speakers, progress) + functional.mse_loss(embeddings, self.centres[speakers])


class Angular(Softmax):
    """Name the speaker by angle alone, with a margin that grows to 0.2 radians in the first half of training."""

    def forward(self, embeddings: Tensor, speakers: Tensor, progress: float) -> Tensor:
        cosines = functional.normalize(embeddings) @ functional.normalize(self.classes.weight).T
        own = cosines.gather(1, speakers[:, None]).clamp(-0.999, 0.999).acos() + 0.2 * min(2 * progress, 1)
        return functional.cross_entropy(30 * cosines.scatter(1, speakers[:, None], own.cos()), speakers)


class Triplet(nn.Module):
    """Lie nearer to the same speaker than to any other, by a margin. Only triplets that fail count."""

    def __init__(self, dimensions: int, speakers: int) -> None:
        super().__init__()

    def forward(self, embeddings: Tensor, speakers: Tensor, progress: float) -> Tensor:
        anchors, partners = functional.normalize(embeddings).chunk(2)
        cosines = anchors @ partners.T
        own = speakers[: len(anchors)]
        shortfalls = (0.3 + cosines - cosines.diagonal()[:, None]).relu() * (own[:, None] != own)
        return shortfalls.sum() / (shortfalls > 0).sum().clamp(min=1)


BY_NAME = {"softmax": Softmax, "centre": Centre, "angular": Angular, "triplet": Triplet}

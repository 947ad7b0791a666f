"""What to train. This module does not load torch."""

from dataclasses import dataclass

ARCHITECTURES = ("tdnn", "resnet")
POOLINGS = ("statistics", "average", "attentive", "dictionary")
LOSSES = ("angular", "softmax", "centre", "triplet")


@dataclass(frozen=True, slots=True)
class Design:
    architecture: str = "tdnn"
    pooling: str = "statistics"
    loss: str = "angular"
    width: int = 12
    """A ResNet's first stage has this many channels, and a TDNN's layers sixteen times as many."""
    dimensions: int = 128
    steps: int = 4500
    batch: int = 128
    copies: int = 2
    """How often all the speech is simulated afresh at each speed. A copy of one hour takes 0.3 GB of memory."""

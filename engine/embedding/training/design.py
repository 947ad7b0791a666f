"""What to train. This module does not load torch."""

from dataclasses import dataclass

ARCHITECTURES = ("resnet", "tdnn")
POOLINGS = ("statistics", "average", "attentive", "dictionary")
LOSSES = ("angular", "softmax", "centre", "triplet")


@dataclass(frozen=True, slots=True)
class Design:
    architecture: str = "resnet"
    pooling: str = "statistics"
    loss: str = "angular"
    width: int = 24
    """A ResNet's first stage has this many channels, and a TDNN's layers sixteen times as many."""
    dimensions: int = 128
    steps: int = 8000
    batch: int = 256
    copies: int = 8
    """How often all the speech is simulated afresh at each speed. A copy of one hour takes 0.3 GB of memory."""

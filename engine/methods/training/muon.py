"""Muon (Jordan et al., 2024): momentum, with each weight matrix's step made nearly orthogonal.

Filter banks vary mostly in a few directions, and plain gradients are slow to leave those. torch's own Muon takes no
convolutions and computes in bfloat16, which most processors only emulate.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM = 0.9
_DECAY = 0.1


class Muon:
    def __init__(self, weights: Iterable[Tensor]) -> None:
        self._weights = [(weight, torch.zeros_like(weight)) for weight in weights]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for weight, velocity in self._weights:
            assert weight.grad is not None
            velocity.mul_(_MOMENTUM).add_(weight.grad)
            direction = _orthogonal((weight.grad + _MOMENTUM * velocity).flatten(1))
            tallness = max(direction.shape[0] / direction.shape[1], 1)
            weight.mul_(1 - rate * _DECAY).sub_(direction.reshape(weight.shape), alpha=rate * tallness**0.5)


def _orthogonal(matrix: Tensor) -> Tensor:
    """A few Newton-Schulz steps, with the paper's coefficients, bring every singular value near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix

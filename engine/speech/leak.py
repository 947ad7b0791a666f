"""Leak: one party heard on another's channel, as line echo or across a room, later and quieter."""

from collections.abc import Sequence

import numpy as np

from engine.domain.arrays import Floats, Ints
from engine.domain.spans import Spans
from engine.speech.spectrogram import INAUDIBLE, Block, frames, row_products, spans_of

_DELAYS = np.arange(-frames(0.2), frames(1.0))
"""A recorder may start one channel late, so a leak can seem to come first."""
_PROBES = 96
_TIE = 2.0
"""Where two channels have a sound within this ratio of power, as a mix and one of its legs do, the first keeps it."""
_ALIKE = 0.6
_BANDS = 13
_SLACK = 4.0
"""How much stronger than predicted a band may be, and still be leak."""
_TAIL = 0.6 ** np.arange(12)
"""How a leak's power may linger over the next frames, as it does in a room."""


def find_leak(block: Block, channels: Sequence[Block]) -> Spans:
    """Where this channel holds nothing but what leaks from the others. Where both parties talk, it is not marked."""
    own_number = channels.index(block)
    paths = [
        (other, path)
        for number, other in enumerate(channels)
        if number != own_number and (path := _path(other, block, _TIE if number < own_number else 1 / _TIE))
    ]
    if not paths:
        return Spans()
    heard = _bands(block)
    leaked = np.sum([_predicted(_bands(other), heard, *path) for other, path in paths], axis=0)
    floor = np.percentile(heard, 10, axis=0) + INAUDIBLE / _BANDS
    unexplained = np.maximum(heard - _SLACK * (leaked + floor), 0).sum(axis=1)
    own = spans_of(unexplained > 0.25 * block.total).lasting(0.07).closing_gaps(0.2).widened(0.04)
    return (spans_of(leaked.sum(axis=1) > floor.sum()).closing_gaps(0.5).widened(0.1) - own).lasting(0.1)


def _path(source: Block, target: Block, highest_gain: float) -> tuple[int, Ints] | None:
    """The delay at which the source's loud frames come back quieter in the target, and the frames that do."""
    loud = np.flatnonzero(source.total > max(source.loud / 30, INAUDIBLE))
    probes = loud[:: len(loud) // _PROBES + 1]
    later = (probes[:, None] + _DELAYS).clip(0, len(target.total) - 1)
    sizes = np.sqrt(row_products(target.ripple, target.ripple))[later]
    sizes *= np.linalg.norm(source.ripple[probes], axis=1)[:, None]
    likeness = np.einsum("pdb,pb->pd", target.ripple[later], source.ripple[probes]) / (sizes + 1e-30)
    likeness *= target.total[later] < highest_gain * source.total[probes, None]
    best = int(likeness.sum(axis=0).argmax())
    returned = probes[likeness[:, best] > _ALIKE]
    return (int(_DELAYS[best]), returned) if len(returned) >= max(len(probes) / 4, 8) else None


def _bands(block: Block) -> Floats:
    return block.power.reshape(len(block.power), _BANDS, -1) @ np.ones(block.power.shape[1] // _BANDS, np.float32)


def _predicted(source: Floats, heard: Floats, delay: int, returned: Ints) -> Floats:
    """The power that the source's bands put into the target's."""
    ratios = heard[(returned + delay).clip(0, len(heard) - 1)] / source[returned]
    # Where a band of the source is weak, the ratio measures noise. So the stronger half of the frames decides.
    strong = np.argsort(source[returned], axis=0)[len(returned) // 2 :]
    gains = np.median(np.take_along_axis(ratios, strong, axis=0), axis=0).clip(max=_TIE)
    margin = len(_DELAYS) + len(_TAIL)
    padded = np.pad(source * gains, ((margin, margin), (0, 0)))
    predicted = np.zeros_like(source)
    for late, share in enumerate([0.5, *_TAIL], delay - 1):
        np.maximum(predicted, float(share) * padded[margin - late :][: len(source)], out=predicted)
    return predicted

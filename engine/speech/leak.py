"""Leak: one party heard on another's channel, as line echo or across a room.

The quieter of two copies is taken for the leak, unless the channels' gains mislead: see `louder_leaks`.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import TypeAlias

import numpy as np

from engine.domain.arrays import Bools, Floats, Ints
from engine.domain.spans import Spans
from engine.speech.spectrogram import FRAME_S, INAUDIBLE, Block, frames, spans_of

Route: TypeAlias = tuple[int, int]
"""The positions of a source channel and of the channel that it leaks into."""

_DELAYS = np.arange(-frames(1.0), frames(1.0))
"""A recorder may start one channel late, so a leak can seem to come first."""
_PROBES = 96
_TIE = 2.0
"""Where two channels have a sound within this ratio of power, as a mix and one of its legs do, the first keeps it."""
_LOUDEST_GAIN = 100.0
"""In power. A copy that is fainter still is never taken for the source."""
_LEAST_OWN_S, _LEAST_OWN_SHARE = 1.0, 0.1
"""How much a channel must hold besides a louder copy, for it to have a party of its own."""
_ALIKE = 0.6
_BANDS = 13
_SLACK = 4.0
"""How much stronger than predicted a band may be, and still be leak."""
_TAIL = 0.6 ** np.arange(12)
"""How a leak's power may linger over the next frames, as it does in a room."""


@dataclass(frozen=True, slots=True)
class LouderCopy:
    """In one block, a channel holds another's sound no earlier, and at `gain` times the power."""

    route: Route
    gain: float
    loud_s: float
    own_s: float
    """How much of the channel's `loud_s` the copy does not explain."""


def louder_copies(channels: Sequence[Block]) -> Iterator[LouderCopy]:
    for route in permutations(range(len(channels)), 2):
        source, target = (channels[number] for number in route)
        if not (path := _path(source, target, _DELAYS[_DELAYS >= 0], 1 / _TIE, _LOUDEST_GAIN)):
            continue
        delay, returned = path
        gain = float(
            np.median(target.total[(returned + delay).clip(max=len(target.total) - 1)] / source.total[returned])
        )
        if delay or gain > _TIE:
            heard = _bands(target)
            own = _unexplained(target, heard, _predicted(_bands(source), heard, *path, _TIE * gain)) & target.is_loud
            yield LouderCopy(route, gain, target.is_loud.sum() * FRAME_S, spans_of(own).lasting(0.07).duration_s)


def louder_leaks(copies: Iterable[LouderCopy]) -> dict[Route, float]:
    """Returns the gain of each route whose leak is the louder copy, as when one channel was recorded too low.

    A channel carries one party. So where it has a party of its own as well as a late copy, the copy is a leak, however
    loud. The whole recording decides, because that party may be silent for minutes.
    """
    by_route = defaultdict(list)
    for copy in copies:
        by_route[copy.route].append(copy)
    return {
        route: float(np.median([copy.gain for copy in found]))
        for route, found in by_route.items()
        if sum(copy.own_s for copy in found) > max(_LEAST_OWN_S, _LEAST_OWN_SHARE * sum(copy.loud_s for copy in found))
    }


def find_leak(number: int, channels: Sequence[Block], louder: Mapping[Route, float]) -> Spans:
    """Finds where a channel holds nothing but what leaks from the others. Where both parties talk, it is not marked."""
    block = channels[number]
    limits = {other: _highest_gain((other, number), louder) for other in range(len(channels)) if other != number}
    paths = {other: _path(channels[other], block, _DELAYS, 0, limit) for other, limit in limits.items()}
    if not any(paths.values()):
        return Spans()
    heard = _bands(block)
    leaked = np.zeros_like(heard)
    for other, path in paths.items():
        if path:
            leaked += _predicted(_bands(channels[other]), heard, *path, max(limits[other], _TIE))
    own = spans_of(_unexplained(block, heard, leaked)).lasting(0.07).closing_gaps(0.2).widened(0.04)
    return (spans_of(leaked.sum(axis=1) > _floor(heard).sum()).closing_gaps(0.5).widened(0.1) - own).lasting(0.1)


def _highest_gain(route: Route, louder: Mapping[Route, float]) -> float:
    """Opposite routes have inverse limits, so that only one of two copies is the leak."""
    source, target = route
    if route in louder and (target, source) not in louder:
        return _SLACK * louder[route]
    if (target, source) in louder and route not in louder:
        return 1 / (_SLACK * louder[target, source])
    return _TIE if source < target else 1 / _TIE


def _path(
    source: Block, target: Block, delays: Ints, lowest_gain: float, highest_gain: float
) -> tuple[int, Ints] | None:
    """Returns the delay at which the source's loud frames reach the target at such a gain, and those frames."""
    loud = np.flatnonzero(source.is_loud)
    probes = loud[:: len(loud) // _PROBES + 1]
    later = (probes[:, None] + delays).clip(0, len(target.total) - 1)
    gains = target.total[later] / source.total[probes, None]
    likeness = source.likeness(probes, target, later) * ((lowest_gain <= gains) & (gains < highest_gain))
    best = int(likeness.sum(axis=0).argmax())
    returned = probes[likeness[:, best] > _ALIKE]
    return (int(delays[best]), returned) if len(returned) >= max(len(probes) / 4, 8) else None


def _floor(heard: Floats) -> Floats:
    return np.percentile(heard, 10, axis=0) + INAUDIBLE / _BANDS


def _unexplained(block: Block, heard: Floats, leaked: Floats) -> Bools:
    return np.maximum(heard - _SLACK * (leaked + _floor(heard)), 0).sum(axis=1) > 0.25 * block.total


def _bands(block: Block) -> Floats:
    return block.power.reshape(len(block.power), _BANDS, -1) @ np.ones(block.power.shape[1] // _BANDS, np.float32)


def _predicted(source: Floats, heard: Floats, delay: int, returned: Ints, highest_gain: float) -> Floats:
    """Returns the power that the source's bands put into the target's."""
    ratios = heard[(returned + delay).clip(0, len(heard) - 1)] / source[returned]
    # Where a band of the source is weak, the ratio measures noise. So the stronger half of the frames decides.
    strong = np.argsort(source[returned], axis=0)[len(returned) // 2 :]
    gains = np.median(np.take_along_axis(ratios, strong, axis=0), axis=0).clip(max=highest_gain)
    margin = len(_DELAYS) + len(_TAIL)
    padded = np.pad(source * gains, ((margin, margin), (0, 0)))
    predicted = np.zeros_like(source)
    for late, share in enumerate([0.5, *_TAIL], delay - 1):
        np.maximum(predicted, float(share) * padded[margin - late :][: len(source)], out=predicted)
    return predicted

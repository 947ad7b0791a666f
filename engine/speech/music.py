"""Hold music: notes that stay on their pitch, and a level without the dips that part syllables."""

import numpy as np

from engine.domain.arrays import Floats
from engine.domain.spans import Span, Spans
from engine.speech.spectrogram import (
    FRAME_S,
    INAUDIBLE,
    Block,
    frames,
    moving_mean,
    ranked_sample,
    row_products,
    spans_of,
)

_LAG = frames(0.16)
"""A voice has left its pitch by then, and most notes have not."""
_REACH = frames(1.5)
_SHORTEST_S = 3.0
_LEAST_SUSTAIN = 0.1
_FAINTEST = 3e-4
"""Of the loud frames' power."""
_SURE, _LIKELY = 1.08, 0.9
"""Sustain plus evenness. Speech has about 0.5, and music about 1.4."""


def find_music(block: Block) -> Spans:
    """Finds where music is all that is heard.

    Frames count by their power, so speech over quieter music stays unmarked.
    """
    if len(block.power) < frames(_SHORTEST_S):
        return Spans()
    kept, possible = _sustain(block)
    sustain = moving_mean(kept, _REACH) / moving_mean(possible, _REACH)
    evenness = moving_mean(np.sqrt(block.total), _REACH) ** 2 / moving_mean(block.total, _REACH)
    score = np.where(sustain > _LEAST_SUSTAIN, sustain + evenness, 0)
    likely = [(frames(start), frames(end)) for start, end in spans_of(score > _LIKELY)]
    pieces = Spans(
        _with_true_edges(start, end, kept / possible)
        for start, end in likely
        if (score[start:end] > _SURE).sum() >= frames(0.5)
    )
    return Spans(
        (start, end)
        for start, end in pieces.closing_gaps(0.3).lasting(_SHORTEST_S)
        if _has_several_notes(block.ripple[max(frames(start), 0) : frames(end)])
    )


def _sustain(block: Block) -> tuple[Floats, Floats]:
    """Returns how much of each frame's partials' power is on the same pitches `_LAG` later, and how much could be."""
    ripple = block.ripple
    # Hum and whine hold their pitch too, but never leave it.
    ranked = ranked_sample(ripple, 32)
    constant = np.maximum(ranked[6], 0) + np.minimum(ranked[-7], 0)
    hum = np.maximum(2 * ripple @ constant - constant @ constant, 0)
    kept = row_products(ripple[_LAG:], ripple[:-_LAG]) - (hum[_LAG:] + hum[:-_LAG]) / 2
    energy = row_products(ripple, ripple) + max(_FAINTEST * block.loud, INAUDIBLE)
    return np.pad(kept, _LAG // 2), np.pad((energy[_LAG:] + energy[:-_LAG]) / 2, _LAG // 2, mode="edge")


def _has_several_notes(ripple: Floats) -> bool:
    """Returns False for a ringing or busy tone, whose two lines must not take the speech around them with them."""
    partials = np.maximum(ripple, 0)
    held = np.einsum("ij,ij->j", partials[_LAG:], partials[:-_LAG])
    total = held.sum()
    for _ in range(2):
        line = int(held.argmax())
        held[max(line - 2, 0) : line + 3] = 0
    return bool(held.sum() > 0.12 * total)


def _with_true_edges(start: int, end: int, sustain: Floats) -> Span:
    """The window blurs where music starts and ends. Each frame's own sustain tells."""
    gained = np.r_[0, np.cumsum(sustain - sustain[start:end].mean() / 2)]
    first, last = max(start - _REACH, 0), max(end - _REACH, 0)
    first += int(gained[first : start + _REACH].argmin())
    last += int(gained[last : end + _REACH].argmax())
    return (first - _LAG // 2) * FRAME_S, (last + _LAG // 2) * FRAME_S

"""The verbal scale. It reads the LR as stated, so the number and the words never disagree."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise

from engine.domain.wording import Wording, stated_times
from engine.report.template_keys import Grade


def step_of(log10_lr: float, scale: Sequence[Grade]) -> int:
    """0 supports neither proposition. Steps count up for the same speaker, and down for different speakers."""
    steps = sum(stated_times(log10_lr) >= Decimal(str(grade.least)) for grade in scale)
    return steps if log10_lr > 0 else -steps


def support_sentence(log10_lr: float, scale: Sequence[Grade], say: Wording) -> str:
    if not (step := step_of(log10_lr, scale)):
        return say("support.neither")
    return say("support.same" if step > 0 else "support.different", strength=scale[abs(step) - 1].words)


def scale_rows(scale: Sequence[Grade], say: Wording) -> list[tuple[str, str]]:
    """Row i is step i."""
    edges = [f"{Decimal(str(grade.least)).normalize():,f}" for grade in scale]
    ranges = [say("scale.between", low=low, high=high) for low, high in pairwise(edges)]
    ranges.append(say("scale.above", low=edges[-1]))
    first = say("scale.under", high=edges[0]), say("scale.neither")
    return [first, *zip(ranges, (grade.words for grade in scale), strict=True)]

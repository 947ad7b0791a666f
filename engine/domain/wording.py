"""The one place that words a result, for the window, the command line and the reports.

Rounding never favours a finding: an LR goes toward 1, chance hits go up and net speech goes down.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Context, Decimal
from string import Template
from typing import TYPE_CHECKING
from unicodedata import bidirectional

from engine.domain.evidence import ChanceHits, LikelihoodRatio

if TYPE_CHECKING:
    from engine.domain.comparisons import CaseValidation

_FEWEST_HITS = 0.001
_LARGEST_WRITTEN_OUT = 10**9
_LEFT_TO_RIGHT = "\N{LEFT-TO-RIGHT MARK}"

PHRASES = {
    "lr.bounded": "$lr (bounded)",
    "lr.interval": "$low to $high",
    "lr.for_same": "The measurements are about $times times as probable if the speakers are the same person as if "
    "they are different people.",
    "lr.for_different": "The measurements are about $times times as probable if the speakers are different people "
    "as if they are the same person.",
    "lr.for_neither": "The measurements are about as probable if the speakers are the same person as if they are "
    "different people.",
    "lr.bound_applied": "A bound applied: the validation data cannot support a stronger figure.",
    "lr.at_bound": "at the bound",
    "cohort.none": "Too few other voices were at hand to show how typical these are, so each ratio is as cautious as "
    "for a pair alone.",
    "cohort.small": "With so few on one side, the ratios are more cautious than in a larger case.",
    "cohort.search": "Typicality was measured against the most similar among $suspects suspects and $voices "
    "questioned voices.",
    "cohort.links": "Each voice's typicality was measured against the most similar among $people other callers.",
    "cohort.population": "It was measured against recordings of $speakers other people, made to sound like the "
    "recordings in this case.",
    "cohort.pair": "It was measured on this pair alone, with no population like the case's but only the system's "
    "generic speech, so it is cautious.",
    "hits.few": "under $count",
    "hits.modelled": "$count (modelled)",
    "plot.same": "Same speaker",
    "plot.different": "Different speakers",
    "plot.case": "This result",
    "plot.bounds": "Beyond the bounds",
    "plot.lr": "Likelihood ratio",
    "plot.false_alarms": "False alarms (%)",
    "plot.misses": "Misses (%)",
    "plot.system": "This system",
    "plot.distributions": "Distributions of likelihood ratios",
    "plot.density": "Density",
    "plot.det": "DET curve",
    "plot.equal_errors": "Equal error rates",
    "plot.roc": "ROC curve",
    "plot.hits": "Hits (%)",
    "plot.chance": "Chance",
    "plot.tippett": "Tippett plot",
    "plot.tippett_share": "Share of trials (%)",
    "plot.same_below": "Same speaker, at or below",
    "plot.different_above": "Different speakers, at or above",
    "plot.pav": "PAV plot",
    "plot.pav_lr": "Best-calibrated likelihood ratio",
    "plot.calibrated": "Perfectly calibrated",
    "plot.ece": "Empirical cross-entropy",
    "plot.prior_odds": "Prior odds",
    "plot.bits": "Cross-entropy (bits)",
    "plot.neutral": "LR always 1",
    "plot.zoo": "Zoo plot",
    "plot.zoo_same": "Typical same-speaker LR",
    "plot.zoo_different": "Typical different-speaker LR",
    "plot.speakers": "One speaker",
}


_SMALL_COHORT = 10


@dataclass(frozen=True, slots=True, eq=False)
class Wording:
    """Phrases by key, with `$name` placeholders. A report's template brings its own."""

    phrases: Mapping[str, str]

    def __call__(self, key: str, /, **fields: object) -> str:
        return Template(self.phrases[key]).substitute({name: _kept_apart(value) for name, value in fields.items()})


ENGLISH = Wording(PHRASES)


def lr_number(log10_lr: float) -> str:
    """Words an LR to two significant figures, rounded toward 1: "1,200", "3.4", "1", "1/56"."""
    times = _written(stated_times(log10_lr))
    return f"1/{times}" if log10_lr < 0 and times != "1" else times


def stated_times(log10_lr: float) -> Decimal:
    """Returns the LR or its inverse, whichever is 1 or more, as it is stated. A verbal scale reads this."""
    return _two_figures(Decimal(10) ** Decimal(abs(float(log10_lr))), ROUND_FLOOR)


def lr_text(lr: LikelihoodRatio, say: Wording = ENGLISH) -> str:
    """Returns the stated LR, marked where a bound applied."""
    return say("lr.bounded", lr=lr_number(lr.log10)) if lr.is_bounded else lr_number(lr.log10)


def lr_range(log10_ends: tuple[float, float], say: Wording = ENGLISH) -> str:
    """Words a range of LRs, such as an LR's bounds."""
    return say("lr.interval", low=lr_number(log10_ends[0]), high=lr_number(log10_ends[1]))


def lr_interval(lr: LikelihoodRatio, say: Wording = ENGLISH) -> str:
    """An interval that lies wholly beyond a bound would otherwise read as a figure with no uncertainty."""
    low, high = lr.log10_interval
    return say("lr.at_bound") if low == high and low in lr.log10_bounds else lr_range(lr.log10_interval, say)


def lr_sentence(lr: LikelihoodRatio, say: Wording = ENGLISH) -> str:
    """Says what the LR means, and whether a bound applied."""
    return " ".join([lr_meaning(lr, say), *([say("lr.bound_applied")] if lr.is_bounded else [])])


def lr_meaning(lr: LikelihoodRatio, say: Wording = ENGLISH) -> str:
    """Says what the LR means, in the same form whichever proposition it supports."""
    times = lr_number(abs(lr.log10))
    key = "lr.for_neither" if times == "1" else "lr.for_same" if lr.log10 > 0 else "lr.for_different"
    return say(key, times=times)


def measured_against(validation: CaseValidation, say: Wording = ENGLISH) -> str:
    """Says what one comparison's LR was measured against."""
    if validation.generic:
        return say("cohort.pair")
    return say("cohort.population", speakers=f"{validation.trials.speakers:,}")


def cohort_sentence(smaller_side: int, key: str, say: Wording = ENGLISH, **counts: int) -> str:
    """Says what LRs were measured against. `key` is "search" or "links"."""
    if not smaller_side:
        return say("cohort.none")
    against = say(f"cohort.{key}", **{name: f"{count:,}" for name, count in counts.items()})
    return f"{against} {say('cohort.small')}" if smaller_side < _SMALL_COHORT else against


def chance_hits_text(hits: ChanceHits, say: Wording = ENGLISH) -> str:
    """Words the expected chance hits: rounded up, never zero, and marked where they come from a fitted tail."""
    few = hits.expected < _FEWEST_HITS
    count = (
        say("hits.few", count=_FEWEST_HITS) if few else _written(_two_figures(Decimal(hits.expected), ROUND_CEILING))
    )
    return say("hits.modelled", count=count) if hits.modelled else count


def percent(share: float) -> str:
    """Words a share to two significant figures, and to more where two would read as 100 %."""
    if 0.995 <= share < 1:
        return f"{math.floor(share * 1000) / 10} %"
    return f"{_written(_two_figures(Decimal(100 * float(share)), ROUND_HALF_UP))} %"


def cost(value: float) -> str:
    """Words a Cllr or a detection cost."""
    return f"{value:.3f}" if math.isfinite(value) else "∞"


def seconds(duration_s: float) -> str:
    return f"{math.floor(round(duration_s * 10, 6)) / 10:,.1f} s"


def clock(time_s: float) -> str:
    """Words a place in a recording: "0:07.5", "1:02:07.5"."""
    minutes, tenths = divmod(round(time_s * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{tenths / 10:04.1f}" if hours else f"{minutes}:{tenths / 10:04.1f}"


def clock_ranges(spans: Iterable[tuple[float, float]]) -> str:
    """Words each start and end as a `clock`, with commas between the ranges."""
    return ", ".join(f"{clock(start)}–{clock(end)}" for start, end in spans)


def _two_figures(value: Decimal, rounding: str) -> Decimal:
    # Twelve figures first, or an LR of 20 that went through a logarithm would be rounded down to 19.
    return Context(prec=2, rounding=rounding).create_decimal(Context(prec=12).create_decimal(value)).normalize()


def _written(rounded: Decimal) -> str:
    return f"{rounded:,f}" if rounded <= _LARGEST_WRITTEN_OUT else f"{rounded:e}".replace("e+", " × 10^")


def _kept_apart(value: object) -> str:
    """A right-to-left name would otherwise pull the numbers beside it into its own order."""
    text = str(value)
    right_to_left = any(bidirectional(character) in {"R", "AL"} for character in text)
    return f"{_LEFT_TO_RIGHT}{text}{_LEFT_TO_RIGHT}" if right_to_left else text

"""Which of a search's scores are leads, and which are only possibles."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.domain.arrays import Floats
from engine.domain.evidence import LikelihoodRatio
from engine.domain.searches import LEAD_CHANCE_SHARE, LEAD_LOG10_LR, POSSIBLE_CHANCE_HITS, LeadRule
from engine.scoring.chance import ChanceEstimate, Strangers

LOG10_FLOOR = 0.0
"""Scores down to this show how alike a search's strangers are."""
_RIVAL_LOG10 = 1.0
"""A voice is one person's, so a suspect whom another beats by more than this factor is most probably chance."""


@dataclass(frozen=True, slots=True, eq=False)
class LeadThresholds:
    """The thresholds apply to the unbounded LR. The stated one must be 10 or more as well."""

    chance: ChanceEstimate
    lead_log10: Floats
    """One for each voice."""
    weakest_log10: float
    """Below this a score is neither a lead nor a possible."""

    def is_lead(self, voice: int, lr: LikelihoodRatio) -> bool:
        return bool(lr.log10 >= LEAD_LOG10_LR and lr.unbounded_log10 >= self.lead_log10[voice])

    def is_possible(self, voice: int, lr: LikelihoodRatio) -> bool:
        is_notable = lr.log10 >= LEAD_LOG10_LR and lr.unbounded_log10 >= self.weakest_log10
        return bool(is_notable and not self.is_lead(voice, lr))


def lead_thresholds(
    rule: LeadRule, chance: ChanceEstimate, log10_lrs: Sequence[Floats], suspects: int
) -> LeadThresholds:
    """`log10_lrs` are each voice's highest scores among so many `suspects`. A possible is judged by its voice alone."""
    best = np.array([row.max(initial=-np.inf) for row in log10_lrs], float)
    owners, values = np.repeat(np.arange(len(best)), list(map(len, log10_lrs))), np.concatenate(log10_lrs).astype(float)
    weaker = values[(values >= LOG10_FLOOR) & (values < LEAD_LOG10_LR)]
    order = np.argsort(-values, kind="stable")[: np.count_nonzero(values >= LEAD_LOG10_LR)]
    owners, values = owners[order], values[order]
    contends = values >= best[owners] - _RIVAL_LOG10
    findings, pairs = values[contends], len(best) * suspects

    def strangers(accepted: int) -> Strangers:
        return Strangers(np.r_[findings[accepted:], values[~contends], weaker], pairs - accepted, LOG10_FLOOR)

    chance, leads = chance.settled(findings, rule.chance_share or LEAD_CHANCE_SHARE, strangers)
    lowest, expected = np.r_[np.inf, findings][leads], chance.expected(values)
    lead_log10 = np.maximum(lowest, best - _RIVAL_LOG10)
    if rule.max_chance_hits:
        lowest = values[expected < rule.max_chance_hits].min(initial=np.inf)
        lead_log10 = np.full(len(best), lowest)
    weakest = values[expected * suspects / chance.comparisons < POSSIBLE_CHANCE_HITS].min(initial=lowest)
    return LeadThresholds(chance, lead_log10, float(weakest))

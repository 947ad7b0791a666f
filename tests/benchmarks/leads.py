"""The share of enrolled callers who are leads, by the case's size: python -m tests.benchmarks.leads

Voiceprints are drawn from the system's own PLDA, in the conditions of its telephone validation. Half of the voices are
suspects', and each suspect makes any number of calls.
"""

import numpy as np

from engine.domain.searches import LeadRule
from engine.domain.voiceprints import WIDEBAND_HZ
from engine.scoring.leads import lead_thresholds
from engine.systems.catalogue import load_system
from tests.benchmarks.drawn_gallery import drawn_gallery

CASES = ((50, 10, 40), (50, 1000, 20), (5000, 1000, 1))
"""Voices, suspects and draws."""


def searched(system, voices, suspects, rng):
    """Returns the counts of true leads, false leads and enrolled callers."""
    model, conditions = system.model, system.fit.views.conditions
    callers = np.r_[rng.integers(suspects, size=voices // 2), suspects + np.arange(voices - voices // 2)]
    usable = conditions[conditions[:, 2] < WIDEBAND_HZ]
    people = np.r_[np.arange(suspects), callers]
    everyone = model.voices(drawn_gallery(system, people, rng, rng.choice(usable, len(people))))
    known, questioned = everyone[:suspects], everyone[suspects:]
    cohorts = model.fit.normaliser.cohort_of_suspects(known), model.cohort(questioned)
    ratios = model.likelihood_ratios(known, questioned, *cohorts)
    chance = model.chance(voices * suspects, voices, ratios.cohort_size)
    thresholds = lead_thresholds(LeadRule(), chance, ratios.unbounded_log10, suspects)
    leads, same = ratios.unbounded_log10 >= thresholds.lead_log10[:, None], callers[:, None] == np.arange(suspects)
    return (leads & same).sum(), (leads & ~same).sum(), same.sum()


def main():
    system, rng = load_system(), np.random.default_rng(0)
    for voices, suspects, draws in CASES:
        true, false, enrolled = np.sum([searched(system, voices, suspects, rng) for _ in range(draws)], axis=0)
        found, wrong = true / enrolled, false / max(true + false, 1)
        print(f"{voices:,} voices, {suspects:,} suspects: {found:.1%} of callers found, {wrong:.1%} of leads false")


if __name__ == "__main__":
    main()

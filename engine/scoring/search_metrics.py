"""How often a search finds the right person, or offers a wrong one, as the database grows.

Each rate is the exact mean over every database of that size that could be drawn from the different-speaker trials.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.domain.arrays import Floats, Ints

RANKS = (1, 5, 10)

_TRIALS_PER_POOLED_PERSON = 10

Query = tuple[Floats, Floats]
"""One questioned voice's same-speaker and different-speaker log10 LRs."""


@dataclass(frozen=True, slots=True)
class SearchRates:
    people: int
    within_rank: tuple[float, ...]
    """For each of `RANKS`, the share of enrolled speakers placed that high. A tie counts against them."""
    miss: float
    """Enrolled speakers who are not first, or are below the threshold."""
    false_alarm: float
    """Searches for someone not enrolled in which anyone reaches the threshold."""


def search_rates(queries: Sequence[Query], log10_threshold: float) -> tuple[SearchRates, ...]:
    """For 10, 100, ... people, and for the most that half of the enrolled speakers were compared with."""
    compared = sorted(len(different) for same, different in queries if len(same))
    most = compared[len(compared) // 2] if compared else 0
    return rates_at(queries, sorted({*_powers_of_ten(most), most} - {0, 1}), log10_threshold)


def pooled_search_rates(trials: Query, log10_threshold: float) -> tuple[SearchRates, ...]:
    """For trials not grouped by voice. It treats them as independent, which real searches are not."""
    return rates_at([trials], _powers_of_ten(len(trials[1]) // _TRIALS_PER_POOLED_PERSON), log10_threshold)


def rates_at(queries: Sequence[Query], sizes: Sequence[int], log10_threshold: float) -> tuple[SearchRates, ...]:
    """At each size, a voice that has fewer different-speaker trials than that is left out."""
    others = np.array([len(different) for _, different in queries])
    alarming = np.array([np.count_nonzero(different >= log10_threshold) for _, different in queries])
    true = np.concatenate([same for same, _ in queries])
    rivals = np.repeat(others, [len(same) for same, _ in queries])
    ahead = rivals - np.concatenate([np.searchsorted(np.sort(different), same) for same, different in queries])

    def at(people: int) -> SearchRates:
        enrolled, strangers = rivals >= people, others >= people
        places = [_chance_of(count, rivals[enrolled], ahead[enrolled], people - 1) for count in range(max(RANKS))]
        found = places[0] * (true[enrolled] >= log10_threshold)
        quiet = _chance_of(0, others[strangers], alarming[strangers], people)
        within = tuple(_share(np.sum(places[:rank], axis=0)) for rank in RANKS)
        return SearchRates(people, within, _share(1 - found), _share(1 - quiet))

    return tuple(map(at, sizes))


def _powers_of_ten(most: int) -> list[int]:
    return [10**power for power in range(1, len(str(most)))]


def _share(chances: Floats) -> float:
    return float(np.clip(chances.mean().round(9), 0, 1))  # the logarithms of factorials are no more exact


def _chance_of(count: int, pool: Ints, marked: Ints, drawn: int) -> Floats:
    """That exactly `count` marked trials are among those drawn (hypergeometric)."""
    from scipy.special import gammaln

    def log_ways(of: Any, choose: Any) -> Any:
        return gammaln(of + 1) - gammaln(choose + 1) - gammaln(of - choose + 1)

    return np.exp(log_ways(marked, count) + log_ways(pool - marked, drawn - count) - log_ways(pool, drawn))

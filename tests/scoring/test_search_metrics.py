from itertools import combinations

import numpy as np
import pytest

from engine.scoring.search_metrics import pooled_search_rates, rates_at, search_rates


@pytest.mark.parametrize("people", [2, 7, 12])
def test_rates_equal_the_mean_over_every_possible_database(people):
    random = np.random.default_rng(3)
    queries = [(random.normal(1, 2, 2).round(), random.normal(-1, 2, 12).round()) for _ in range(4)]
    ranks, found, alarms = [], [], []
    for same, different in queries:
        alarms += [max(database) >= 1 for database in combinations(different, people)]
        for true in same:
            for rivals in combinations(different, people - 1):
                ranks.append(1 + sum(rival >= true for rival in rivals))
                found.append(ranks[-1] == 1 and true >= 1)

    (rates,) = rates_at(queries, [people], 1.0)

    assert rates.within_rank == pytest.approx([np.mean(np.array(ranks) <= rank) for rank in (1, 5, 10)])
    assert (rates.miss, rates.false_alarm) == pytest.approx((1 - np.mean(found), np.mean(alarms)))


def test_a_stranger_counts_toward_false_alarms_only():
    enrolled, stranger = (np.array([3.0]), np.full(4, -1.0)), (np.empty(0), np.full(4, 2.0))
    (rates,) = search_rates([enrolled, stranger], 1.0)
    assert (rates.people, rates.within_rank[0], rates.miss, rates.false_alarm) == (4, 1, 0, 0.5)


def test_no_size_goes_beyond_the_data():
    trials = np.ones(3), np.zeros(2500)
    assert [rates.people for rates in search_rates([trials], 1.0)] == [10, 100, 1000, 2500]
    assert [rates.people for rates in pooled_search_rates(trials, 1.0)] == [10, 100]
    assert search_rates([(np.ones(1), np.empty(0)), (np.empty(0), np.zeros(1))], 1.0) == ()

import math

import numpy as np
import pytest

from engine.domain.errors import VoxcaseError
from engine.scoring.metrics import LN10, Costs, Tally, cllr, summarise

SAME = 3 + 4 * np.sin(np.arange(300.0))
DIFFERENT = -4 + 5 * np.sin(0.7 * np.arange(2000.0)) + 3 * np.cos(np.arange(2000.0))


@pytest.mark.parametrize(
    ("decimals", "llreval"),
    [
        (15, (0.5705229049371314, 0.3683686450080486, 0.56666667, 1.18683333, 0.3158614274360359)),
        (0, (0.5861860856019846, 0.39591299132942925, 0.62, 1.74533333, 0.32774950278746656)),
    ],
    ids=["distinct", "tied"],
)
def test_figures_agree_with_llreval(decimals, llreval):
    """llreval 0.0.3: Cllr, Cllr-min, minimum and actual DCF at a prior of 0.05, cross-entropy at odds of 1 to 10."""
    tally, costs = Tally.of(SAME.round(decimals) / LN10, DIFFERENT.round(decimals) / LN10), Costs(prior_same=0.05)
    metrics = tally.metrics()
    ours = metrics.cllr, metrics.cllr_min, tally.min_dcf(costs), tally.actual_dcf(costs), tally.cross_entropy(-1)
    assert ours == pytest.approx(llreval, abs=1e-7)


def test_the_eer_is_what_the_best_single_threshold_gives():
    """llreval's 0.1764 is lower because it is read off the ROC's convex hull."""
    best = min(max(np.mean(threshold > SAME), np.mean(threshold <= DIFFERENT)) for threshold in [*SAME, *DIFFERENT])
    assert summarise(SAME, DIFFERENT).eer == pytest.approx(best, abs=1 / len(DIFFERENT))


def test_cllr_is_one_when_every_lr_is_one():
    metrics = summarise(np.zeros(3), np.zeros(5))
    assert (metrics.cllr, metrics.cllr_min, metrics.eer) == pytest.approx((1, 1, 0.5))
    assert metrics.misleading_same == metrics.misleading_different == 0


def test_infinite_lrs_cost_nothing_when_right_and_everything_when_wrong():
    right, wrong = np.array([math.inf]), np.array([-math.inf])
    assert cllr(right, wrong) == summarise(right, wrong).cllr == 0
    assert cllr(wrong, right) == summarise(wrong, right).cllr == math.inf


def test_rates_of_a_small_set_are_those_counted_by_hand():
    metrics = summarise(np.array([-1.0, 1, 2, 3]), np.array([-3.0, -2, -1.5, 0.5]))
    assert (metrics.eer, metrics.misleading_same, metrics.misleading_different) == (0.25, 0.25, 0.25)


def test_the_costs_move_the_threshold():
    tally = Tally.of(np.array([0.5, 2.0]), np.array([-2.0, -1.0, 0.2, 1.5]))
    assert tally.actual_dcf(Costs(0.5, 1, 1)) == pytest.approx(0 + 2 / 4)
    assert tally.actual_dcf(Costs(0.5, 1, 10)) == pytest.approx(1 / 2 + 10 * 1 / 4)
    assert tally.min_dcf(Costs(0.5, 1, 10)) == pytest.approx(1 / 2)


@pytest.mark.parametrize("settings", [(0, 1, 1), (1, 1, 1), (0.5, 0, 1), (0.5, 1, math.inf), (math.nan, 1, 1)])
def test_impossible_costs_are_refused(settings):
    with pytest.raises(VoxcaseError, match="prior"):
        Costs(*settings)


@pytest.mark.parametrize(("same", "cause"), [([], "needs both"), ([math.nan], "no value")])
def test_missing_trials_are_refused(same, cause):
    with pytest.raises(VoxcaseError, match=cause):
        summarise(np.array(same), np.zeros(2))

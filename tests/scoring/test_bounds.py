import numpy as np
import pytest

from engine.scoring.bounds import elub


@pytest.mark.parametrize(
    ("same", "different", "expected"),
    [([0, 1, 2], [-2, -1], (0.380, 1.479)), (3 * [np.inf], 3 * [-np.inf], (0.339, 2.951))],
)
def test_bounds_equal_those_published_by_lir(same, different, expected):
    bounds = elub(np.array(same, float), np.arange(len(same)), np.array(different, float), np.arange(len(different)))
    assert 10 ** np.array(bounds) == pytest.approx(expected, abs=1e-3)


def test_more_trials_of_the_same_speakers_do_not_widen_the_bounds():
    rng = np.random.default_rng(0)
    sides = rng.normal(4, 2, 30), np.arange(30), rng.normal(-4, 2, 400), np.arange(400)
    assert elub(*(np.tile(side, 50) for side in sides)) == elub(*sides)


def test_a_system_that_points_the_wrong_way_supports_no_lr_but_one():
    assert elub(np.full(50, -1.0), np.arange(50), np.full(50, 1.0), np.arange(50)) == (0, 0)

"""True LRs put at most 1 stranger in 10 above 10, and 1 in 100 above 100, whatever the strangers have in common."""

import numpy as np
import pytest

from engine.scoring.index import SHORTLIST, SuspectIndex
from engine.scoring.metrics import summarise
from engine.scoring.nuisance import NuisanceProjection
from engine.scoring.plda import unit
from tests.support.crowds import callers, crowd_model, gallery
from tests.support.drawn import voiceprints


def scored(known, questioned, *, cohort=True):
    model = crowd_model()
    sides = [model.voices(gallery(side)) for side in (known, questioned)]
    log10_lrs = model.likelihood_ratios(*sides, *(map(model.cohort, sides) if cohort else ())).unbounded_log10
    return log10_lrs, questioned.speakers[:, None] == known.speakers


def halves(views):
    return views[np.arange(0, len(views), 2)], views[np.arange(1, len(views), 2)]


def assert_not_overstated(strangers):
    assert np.mean(strangers > 1) <= 0.1
    assert np.mean(strangers > 2) <= 0.01


@pytest.mark.parametrize("accent", [0, 0.6, 1.2])
def test_a_cohort_calibrates_callers_who_share_an_accent(accent):
    log10_lrs, same = scored(*halves(callers(60, seed=2, accent=accent)))
    assert_not_overstated(log10_lrs[~same])
    assert summarise(log10_lrs[same], log10_lrs[~same]).cllr < 0.15


def test_a_pair_alone_allows_for_an_accent_and_is_weaker_than_in_a_cohort():
    log10_lrs, same = scored(*halves(callers(60, seed=2, accent=0.7)), cohort=False)
    assert_not_overstated(log10_lrs[~same])
    ordinary = halves(callers(60, seed=3))
    (alone, same), (together, _) = scored(*ordinary, cohort=False), scored(*ordinary)
    assert 0 < np.median(alone[same]) < np.median(together[same]) - 0.5


@pytest.mark.parametrize("others", [50, 1000])
def test_a_minority_of_six_is_measured_against_its_own_kind(others):
    strangers, alone = [], []
    for seed in range(6):
        known, questioned = halves(callers(6, seed=10 + seed, accent=0.9).joined(callers(others, seed=4)))
        for found, cohort in ((strangers, True), (alone, False)):
            log10_lrs, same = scored(known, questioned, cohort=cohort)
            found += list(log10_lrs[:6, :6][~same[:6, :6]])
    assert np.mean(np.array(strangers) > 1) <= 0.1
    assert np.mean(strangers) < np.mean(alone)


@pytest.mark.parametrize(("calls", "others"), [(30, 30), (5, 0)])
def test_a_frequent_callers_own_calls_are_not_his_cohort(calls, others):
    everyone = callers(1, seed=5, calls=calls + 1).joined(callers(40, seed=6))
    known = everyone[np.r_[0, calls + 1 : calls + 81 : 2]]
    log10_lrs, _ = scored(known, everyone[np.r_[1 : calls + 1, calls + 2 : calls + 2 + 2 * others : 2]])
    assert np.median(log10_lrs[:calls, 0]) > 1
    assert (log10_lrs[:calls].argmax(axis=1) == 0).all()


def test_a_shortlist_holds_the_best_and_gives_the_lrs_of_the_whole():
    known, questioned = halves(callers(3 * SHORTLIST, seed=7))
    model, voiceprint = crowd_model(), voiceprints(questioned)[5]
    index = SuspectIndex(model, gallery(known))
    whole = model.likelihood_ratios(model.voices(gallery(known)), model.voice([voiceprint]), index.cohort)[0]
    found = index.search([voiceprint])
    assert found.people[found.best_first[:10]].tolist() == np.argsort(-whole.unbounded_log10)[:10].tolist()
    assert found.ratios.unbounded_log10 == pytest.approx(whole.unbounded_log10[found.people], abs=1e-3)


def test_a_mishaps_direction_is_removed_from_those_far_along_it_and_from_few_others():
    ordinary, direction = unit(np.random.default_rng(0).normal(size=(2000, 64))), np.eye(64)[:1]
    projection = NuisanceProjection.fit(ordinary, direction)
    untouched = np.isclose(projection.removed_from(ordinary), ordinary).all(axis=1)
    assert untouched.mean() == pytest.approx(0.7, abs=0.01)
    assert projection.are_far_out(ordinary + direction).all()
    restored = projection.removed_from(ordinary + direction)
    assert np.abs(restored[:, 0]).max() < 0.01
    assert restored[:, 1:] == pytest.approx(ordinary[:, 1:])

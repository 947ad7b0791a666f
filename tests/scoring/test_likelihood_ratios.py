from dataclasses import replace

import numpy as np
import pytest

from engine.domain.errors import OutsideValidation, SystemMismatch, VoxcaseError
from engine.domain.voiceprints import Conditions, Gallery
from engine.domain.voices import Sex
from engine.runtime.arrays import from_archive, to_archive
from engine.scoring.backend import Backend
from engine.scoring.calibration import Calibration, Method
from engine.scoring.fitting import Fit, calibrate
from engine.scoring.index import SuspectIndex
from engine.scoring.metrics import LN10, summarise
from engine.scoring.quality import check_covered
from engine.scoring.strata import Strata
from tests.support.drawn import drawn_views, voiceprints


@pytest.fixture(scope="module")
def fit():
    return calibrate(Backend.fit(drawn_views(300, seed=0), 0.3), drawn_views(100, seed=1, each=3))


def index_of(fit, people, sex=Sex.MALE):
    return SuspectIndex(fit, Strata(fit), Gallery.of(people, [sex] * len(people)))


def strangers(count, recordings, seed=2, shift=0.0):
    """Each person's voiceprints, from separate occasions."""
    prints = voiceprints(drawn_views(count, seed, occasions=recordings, each=1, shift=shift))
    return [prints[start : start + recordings] for start in range(0, len(prints), recordings)]


@pytest.mark.parametrize("method", Method)
def test_gaussian_scores_are_given_their_true_lr(method):
    """Unit normals at 1.5 and -1.5 have a natural-log LR of three times the score."""
    rng = np.random.default_rng(0)
    same = rng.random(40_000) < 0.2
    scores, factors = rng.normal(np.where(same, 1.5, -1.5)), np.ones((len(same), 1))
    calibration = Calibration.fit(scores, factors, same, np.ones(len(same)), 1000, method)
    probes = np.array([-2.0, 0.0, 1.0, 2.0])
    assert calibration.log10_lr(probes, factors[:4]) * LN10 == pytest.approx(3 * probes, abs=0.25)


@pytest.mark.parametrize(("known", "questioned"), [(1, 1), (3, 1), (1, 3)])
def test_new_speakers_are_calibrated_alone_and_jointly(fit, known, questioned):
    people = strangers(400, known + questioned)
    index = index_of(fit, [person[:known] for person in people])
    log10_lr = np.array([index.compare(person[known:]).unbounded_log10 for person in people])
    same, different = log10_lr.diagonal(), log10_lr[~np.eye(len(people), dtype=bool)]
    metrics = summarise(same, different)
    assert metrics.cllr - metrics.cllr_min < 0.05
    assert all(np.mean(different > power) <= 10.0**-power for power in (1, 2, 3))
    assert all(np.mean(same < -power) <= 10.0**-power for power in (1, 2))


def test_the_same_recording_twice_is_not_twice_the_evidence(fit):
    known, questioned = (replace(each, conditions=Conditions(60, 20, 3800, 0)) for each in strangers(1, 2)[0])
    once, twice = index_of(fit, [[known], [known, known]]).compare([questioned]).unbounded_log10
    assert twice == pytest.approx(once, abs=1e-4)


def test_an_lr_does_not_depend_on_the_side_or_on_who_else_is_there(fit):
    people = strangers(30, 2)
    among = index_of(fit, [person[:1] for person in people]).compare(people[0][1:]).lr(0)
    swapped = index_of(fit, [people[0][1:]]).compare(people[0][:1]).lr(0)
    assert among.unbounded_log10 == pytest.approx(swapped.unbounded_log10, abs=1e-4)
    assert among.log10_bounds[0] <= among.log10_interval[0] <= among.log10 <= among.log10_interval[1]


def test_unknown_sex_takes_the_lr_nearer_to_one(fit):
    people = strangers(50, 2)
    female, male, unknown = (
        index_of(fit, [person[:1] for person in people], sex).compare(people[0][1:]).unbounded_log10 for sex in Sex
    )
    assert not np.allclose(female, male)
    assert np.abs(unknown) == pytest.approx(np.where(female * male > 0, np.minimum(abs(female), abs(male)), 0))


def test_a_trials_own_speakers_take_no_part_in_its_cross_validation(fit):
    spoiled = fit.views.embeddings.copy()
    spoiled[fit.views.speakers == 0] = drawn_views(6, seed=9, occasions=1, each=1).embeddings
    other, trials = calibrate(fit.backend, replace(fit.views, embeddings=spoiled)), fit.trials()
    theirs = (trials.speakers == 0).any(axis=1)
    assert np.array_equal(fit.cross_validated(trials[theirs]), other.cross_validated(trials[theirs]))
    assert not np.array_equal(fit.cross_validated(trials), other.cross_validated(trials))


def test_trials_pair_one_sex_and_two_occasions_once_each(fit):
    """Each sex has 50 speakers with two occasions of three views."""
    assert (fit.trials().same.sum(), (~fit.trials().same).sum()) == (100 * 3 * 3, 2 * (50 * 49 // 2) * 6 * 6)


def test_a_shared_accent_is_pulled_back(fit):
    def searches(shift):
        people = strangers(200, 2, shift=shift)
        index = index_of(fit, [person[:1] for person in people[:150]])
        return [(index.compare(person[1:]), index.search(person[1:])) for person in people[150:]]

    plain, pulled = np.array([[scores.unbounded_log10 for scores in pair] for pair in searches(1.5)]).swapaxes(0, 1)
    assert np.mean(plain > 1) > 0.1 > 0.02 > np.mean(pulled > 1)
    assert np.median([pair[1].log10_pull_back for pair in searches(0)]) < 0.1


def test_chance_hits_agree_with_a_count_and_never_reach_zero(fit):
    conditions = Conditions(10, 18, 3800, 0)
    stratum = (
        index_of(fit, [[replace(strangers(1, 1)[0][0], conditions=conditions)]]).compare(strangers(1, 1)[0]).stratum(0)
    )
    counted, far = stratum.chance_hits(0.0, 1000), stratum.chance_hits(300.0, 1000)
    assert counted.expected == pytest.approx(1000 * np.mean(stratum.validation.different_log10_lr >= 0))
    assert (counted.modelled, far.modelled, far.expected > 0) == (False, True, True)
    expected = [stratum.chance_hits(value, 1).expected for value in np.arange(-3, 9, 0.05)]
    assert expected == sorted(expected, reverse=True)


def test_voiceprints_of_another_system_are_refused(fit):
    (first, second), *_ = strangers(1, 2)
    with pytest.raises(SystemMismatch):
        index_of(fit, [[first]]).compare([replace(second, system="other")])


def test_too_few_speakers_cannot_calibrate(fit):
    with pytest.raises(VoxcaseError, match=r"at least 8 speakers recorded on two occasions.*has 5"):
        calibrate(fit.backend, drawn_views(5, seed=0))


@pytest.mark.parametrize(
    ("conditions", "cause"),
    [((10, 2, 3800, 0), "2.0 dB"), ((10, 20, 1500, 0), "1,500 Hz"), ((10, 20, 3800, 0.2), "20.0 % of samples clipped")],
)
def test_conditions_worse_than_any_validated_are_refused(fit, conditions, cause):
    with pytest.raises(OutsideValidation, match=cause):
        check_covered(Conditions(*conditions), fit.views.conditions)


def test_a_saved_fit_gives_the_same_lrs(fit):
    person = strangers(1, 2)[0]
    loaded = from_archive(Fit, to_archive(fit))
    assert index_of(loaded, [person[:1]]).compare(person[1:]).lr(0) == index_of(fit, [person[:1]]).compare(
        person[1:]
    ).lr(0)

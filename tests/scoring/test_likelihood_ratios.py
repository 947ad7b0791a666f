from dataclasses import replace

import numpy as np
import pytest

from engine.domain.errors import OutsideValidation, SystemMismatch, VoxcaseError
from engine.domain.progress import silent
from engine.domain.voiceprints import Conditions, Gallery
from engine.domain.voices import Sex
from engine.runtime.arrays import to_archive
from engine.scoring.archives import read_fit
from engine.scoring.backend import Backend
from engine.scoring.calibration import Calibration, Method
from engine.scoring.fitting import Fit, calibrate, calibrate_for_case
from engine.scoring.index import SuspectIndex
from engine.scoring.likelihood_ratios import LrModel
from engine.scoring.metrics import LN10, summarise
from engine.scoring.quality import check_covered
from tests.support.drawn import drawn_views, voiceprints


@pytest.fixture(scope="module")
def fit():
    return calibrate(Backend.fit(drawn_views(300, seed=0), 0.3), drawn_views(100, seed=1, each=3))


def index_of(fit, people, sex=Sex.MALE):
    return SuspectIndex(LrModel(fit), Gallery.of(people, [sex] * len(people)))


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
def test_new_speakers_are_calibrated_singly_and_jointly(fit, known, questioned):
    people = strangers(400, known + questioned)
    index = index_of(fit, [person[:known] for person in people])
    model = index.model
    callers = model.voices(Gallery.of([person[known:] for person in people]))
    log10_lr = model.likelihood_ratios(
        index.normalised(np.arange(400)), callers, None, model.cohort(callers)
    ).unbounded_log10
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


@pytest.mark.parametrize("normalising", [False, True])
def test_a_trials_own_speakers_take_no_part_in_its_cross_validation(fit, normalising):
    """With a cohort they are still among the unlabelled voices that other folds' trials are centred on."""

    def fitted(views):
        return calibrate_for_case(fit.backend, views, as_known, Method.LOGISTIC, silent, normalising=normalising)

    spoiled, as_known = fit.views.embeddings.copy(), fit.views.occasions % 2 == 0
    spoiled[fit.views.speakers == 0] = drawn_views(6, seed=9, occasions=1, each=1).embeddings
    ours, other = fitted(fit.views), fitted(replace(fit.views, embeddings=spoiled))
    trials = ours.trial_maker.trials_in_population(ours.pairs(), as_known, ~as_known)
    theirs = trials[(trials.speakers == 0).any(axis=1)]
    assert np.abs(ours.cross_validated(theirs) - other.cross_validated(theirs)).mean() <= 0.02 * normalising
    assert not np.array_equal(ours.cross_validated(trials), other.cross_validated(trials))


def test_a_trials_cohort_holds_nobody_from_its_speakers_folds(fit):
    spoiled, trials = fit.views.embeddings.copy(), fit.trials()
    spoiled[fit.views.speakers == 0] *= -1
    other = replace(fit, views=replace(fit.views, embeddings=spoiled)).trials()
    in_fold = (fit.folds[trials.speakers] == fit.folds[0]).any(axis=1) & (trials.speakers != 0).all(axis=1)
    assert trials.scores[in_fold] == pytest.approx(other.scores[in_fold], abs=1e-4)
    assert not np.allclose(trials.scores[~in_fold], other.scores[~in_fold], atol=0.01)


def test_trials_pair_one_sex_and_two_occasions_once_each(fit):
    """Each sex has 50 speakers with two occasions of three views."""
    assert (fit.trials().same.sum(), (~fit.trials().same).sum()) == (100 * 3 * 3, 2 * (50 * 49 // 2) * 6 * 6)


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
    loaded = read_fit(Fit, to_archive(fit))
    assert index_of(loaded, [person[:1]]).compare(person[1:]).lr(0) == index_of(fit, [person[:1]]).compare(
        person[1:]
    ).lr(0)

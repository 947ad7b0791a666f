import numpy as np
import pytest
from scipy.stats import multivariate_normal

from engine.scoring.backend import Backend, Bank, uncertainties
from engine.scoring.plda import Plda
from tests.support.drawn import drawn_views


def test_scores_equal_a_direct_gaussian_calculation():
    backend, views = Backend.fit(drawn_views(80, seed=0), 0.3), drawn_views(2, seed=1)
    projected = backend.projected(views.embeddings, views.conditions)
    scores = Bank(backend, projected, views.conditions).scores(projected[:5], views.conditions[:5])
    between, within = backend.plda.covariances()
    vectors = backend.vectors(views.embeddings, views.conditions) - backend.plda.mean
    totals = [between + factor * within for factor in uncertainties(views.conditions)]
    for (first, second), score in np.ndenumerate(scores):
        together = multivariate_normal(cov=np.block([[totals[first], between], [between, totals[second]]]))
        apart = sum(multivariate_normal(cov=totals[row]).logpdf(vectors[row]) for row in (first, second))
        assert score == pytest.approx(together.logpdf(np.r_[vectors[first], vectors[second]]) - apart, abs=1e-3)


def test_em_recovers_the_covariances_that_made_the_data():
    rng = np.random.default_rng(0)
    between, within = np.array([[2.0, 0.8], [0.8, 1.0]]), np.array([[0.5, -0.2], [-0.2, 0.7]])
    speakers = np.repeat(np.arange(4000), 3)
    uncertainty = rng.choice([0.5, 3.0], len(speakers))
    noise = rng.multivariate_normal([0, 0], within, len(speakers)) * np.sqrt(uncertainty)[:, None]
    plda = Plda.fit(rng.multivariate_normal([3, -1], between, 4000)[speakers] + noise, speakers, uncertainty)
    assert plda.mean == pytest.approx([3, -1], abs=0.08)
    assert np.array(plda.covariances()) == pytest.approx(np.array([between, within]), abs=0.1)


def test_full_shrinkage_leaves_spheres_of_the_same_size():
    shrunk = Plda.of(np.zeros(2), np.diag([3.0, 1.0]), np.array([[1.0, 0.5], [0.5, 2.0]])).shrunk(1, 1)
    assert np.array(shrunk.covariances()) == pytest.approx(np.array([2 * np.eye(2), 1.5 * np.eye(2)]))

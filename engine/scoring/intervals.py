"""How far Cllr could differ with other speakers. Trials share speakers, so it is speakers that are resampled."""

import numpy as np

from engine.domain.arrays import Floats, Ints
from engine.scoring.metrics import bits_lost

_DRAWS = 2000


def cllr_interval(log10_lr: Floats, speakers: Ints) -> tuple[float, float]:
    """95 %. `speakers` has the two of each trial."""
    first, second = np.unique(speakers, return_inverse=True)[1].reshape(-1, 2).T
    count = max(first.max(), second.max()) + 1
    lost, trials = np.zeros((2, count, count))
    np.add.at(lost, (first, second), bits_lost(np.where(first == second, log10_lr, -log10_lr)))
    np.add.at(trials, (first, second), 1)
    drawn = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _DRAWS)

    def totals(by_pair: Floats) -> Floats:
        """Over same-speaker and over different-speaker trials, for each draw."""
        own = by_pair.diagonal()
        return np.stack([drawn @ own, (drawn @ (by_pair - np.diag(own)) * drawn).sum(axis=1)])

    weights = totals(trials)
    both = weights.all(axis=0)
    low, high = np.quantile((totals(lost)[:, both] / weights[:, both]).mean(axis=0), [0.025, 0.975])
    return float(low), float(high)

"""GMM-UBM (Reynolds et al., 2000): how much better a speaker's mixture explains frames than the background model."""

from dataclasses import dataclass

import numpy as np

from engine.domain.arrays import Floats, Ints
from engine.methods.common import ClassicScorer, TwoWayBank, interleaved, to_scale, with_scale
from engine.runtime.parallel import each
from engine.scoring.scorer import ScoreBank, averaged

_BLOCK = 2048


@dataclass(frozen=True, slots=True, eq=False)
class TopN(ClassicScorer):
    """An embedding is how far MAP adaptation moved each mean, in standard deviations, and then a sample of frames.

    Adapted components stay near the background's, so for each frame only the background's best few are evaluated.
    """

    weights: Floats
    means: Floats
    variances: Floats
    top: int = 5

    def bank(self, embeddings: Floats, conditions: Floats) -> ScoreBank:
        return TwoWayBank(self._modelled, self._tested, embeddings)

    def merged(self, embeddings: Floats, shares: Floats, owners: Ints) -> Floats:
        moves, frames = self._parts(embeddings)
        return with_scale(averaged(moves, shares[..., None], owners), interleaved(frames, shares, owners))

    def _parts(self, embeddings: Floats) -> list[Floats]:
        rows = to_scale(embeddings).reshape(len(embeddings), -1, self.means.shape[1])
        return np.split(rows, [len(self.means)], axis=1)

    def _modelled(self, embeddings: Floats) -> Floats:
        """(components, features + 1, speakers). Moving a mean by m adds z·m - m·m/2 to the log density at z."""
        moves = self._parts(embeddings)[0]
        return np.dstack([moves, -0.5 * np.square(moves).sum(axis=-1)]).transpose(1, 2, 0).copy()

    def _tested(self, embeddings: Floats, models: Floats) -> Floats:
        def ratios(frames: Floats) -> Floats:
            best = self._best(frames)
            starts = range(0, models.shape[-1], _BLOCK)
            return np.concatenate([_mean_log_ratios(*best, models[..., start : start + _BLOCK]) for start in starts])

        return np.array(list(each(ratios, list(self._parts(embeddings)[1]))))

    def _best(self, frames: Floats) -> tuple[Ints, Floats, Floats]:
        """(top, frames): the best components, their log posteriors, and (z, 1) for the distance z to each."""
        precisions = 1 / self.variances
        logs = np.log(self.weights) - 0.5 * (np.log(self.variances) + self.means**2 * precisions).sum(axis=1)
        logs = logs + frames @ (self.means * precisions).T - 0.5 * np.square(frames) @ precisions.T
        components = np.argsort(-logs, axis=1)[:, : self.top].T
        logs = np.take_along_axis(logs.T, components, axis=0)
        distances = (frames - self.means[components]) * np.sqrt(precisions)[components]
        return components, logs - np.logaddexp.reduce(logs), np.dstack([distances, np.ones_like(logs)])


def _mean_log_ratios(components: Ints, log_posteriors: Floats, distances: Floats, models: Floats) -> Floats:
    """For each speaker, the mean over frames of log p(frame | speaker) - log p(frame | background)."""
    logs = np.empty((*components.shape, models.shape[-1]), np.float32)
    for component in np.unique(components):
        chosen = components == component
        logs[chosen] = distances[chosen] @ models[component]
    logs += log_posteriors[..., None]
    highest = logs.max(axis=0)
    logs -= highest
    ratios: Floats = (highest + np.log(np.exp(logs, out=logs).sum(axis=0))).mean(axis=0)
    return ratios

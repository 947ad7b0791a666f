"""How alike two short pieces of one call are, on a scale that means the same for every extractor."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from engine.domain.arrays import Floats
from engine.domain.corpus import Views
from engine.scoring.plda import Plda, unit
from engine.scoring.quality import SPEECH


@dataclass(frozen=True, slots=True, eq=False)
class Likeness:
    """The product of two pieces' `vectors` is on average 1 for one party, whatever the pieces' lengths."""

    drift: Floats
    """The offset that all telephone embeddings share, which grows as they get shorter."""
    plda: Plda
    reliability: Floats
    """A line in 1 / seconds. It gives the inverse of the mean cosine between two such pieces of one party."""
    strangers: float
    """The mean product for two speakers of one sex."""

    @classmethod
    def fit(cls, training: Views, held_out: Views, shrinkage: float) -> Likeness:
        """A party is one occasion on one line. The scale is measured on speakers that the PLDA has not met."""
        seconds, embeddings = training.conditions[:, SPEECH], unit(training.embeddings.astype(float))
        drift = np.linalg.lstsq(_brevity(seconds), embeddings, rcond=None)[0]
        vectors = unit(embeddings - _brevity(seconds) @ drift)
        plda = Plda.fit(vectors, _parties(training), np.ones(len(seconds))).shrunk(0.2, shrinkage)
        return cls(drift, plda, np.array([1.0, 0.0]), 0.0)._measured_on(held_out)

    def projected(self, embeddings: Floats, seconds: Floats) -> Floats:
        return self.plda.project(unit(unit(embeddings) - _brevity(seconds) @ self.drift))

    def vectors(self, embeddings: Floats, seconds: Floats) -> Floats:
        directions = unit(self.projected(embeddings, seconds) * np.sqrt(self.plda.between / (1 + self.plda.between)))
        return directions / np.sqrt(self.weights(seconds))[:, None]

    def weights(self, seconds: Floats) -> Floats:
        """How much of a piece's direction is its party's."""
        return 1 / np.polyval(self.reliability[::-1], 1 / seconds)

    def _measured_on(self, views: Views) -> Likeness:
        seconds, parties = views.conditions[:, SPEECH], _parties(views)
        directions = self.vectors(views.embeddings, seconds)
        first, second = np.nonzero(np.triu(parties[:, None] == parties, 1))
        cosines = (directions[first] * directions[second]).sum(axis=1)
        inverse = (1 / seconds[first] + 1 / seconds[second]) / 2
        groups = np.array_split(np.argsort(inverse), 5)
        line = np.polyfit([inverse[rows].mean() for rows in groups], [1 / cosines[rows].mean() for rows in groups], 1)
        scaled = replace(self, reliability=np.maximum(line[::-1], [1, 0]))
        _, one_each, members = np.unique(parties, return_index=True, return_inverse=True)
        shares = np.eye(len(one_each))[members].T * scaled.weights(seconds)
        centres = shares @ scaled.vectors(views.embeddings, seconds) / shares.sum(axis=1, keepdims=True)
        each = views[one_each]
        products = (centres @ centres.T)[(each.female[:, None] == each.female) & (each.books[:, None] != each.books)]
        return replace(scaled, strangers=float(np.median(products)))


def _brevity(seconds: Floats) -> Floats:
    return np.column_stack([np.ones(len(seconds)), seconds**-0.5])


def _parties(views: Views) -> np.ndarray:
    return views.speakers * 2**32 + views.occasions

"""Adaptive data normalisation (after Cumani and Sarni, 2023): each voice is centred on the cohort's nearest people.

People who share a language, an emotion or a mishap share an offset in embedding space. It is no evidence that two of
them are one person, and their neighbours show what it is. A voice's own other recordings are left out of its cohort,
since centring on them would remove the speaker.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from engine.domain.arrays import Bools, Floats, Ints, in_blocks
from engine.scoring.plda import sums_by, unit
from engine.scoring.quality import BREVITY, CONSTANT, NOISE, quality_terms
from engine.scoring.voices import Voices

LARGEST_COHORT = 2000
"""Grouping a cohort into people takes time and memory that grow with its square."""

# The constants below were chosen with tests/benchmarks/shifts.py. Similarities are in strangers' standard deviations.
_ONE_PERSON, _ONE_PERSON_RISE = 0.78, 0.55
"""Voices this similar, where 1 is usual for one speaker, are taken for one person's. The threshold rises with the
likeness of the cohort's strangers. Higher values normalise alike strangers better, and let more of a frequent
caller's own calls into his cohort."""
_ALL_ONE_PERSON = (0.65, 0.82)
"""As a cohort's least similar quarter of pairs passes through this range, it is more probably one caller's calls."""
_NEAR, _NEAR_WIDTH = 1.5, 0.65
"""A neighbour at the first similarity gets half weight. Nearer neighbours suit a minority, and give a noisier mean."""
_FEW_NEIGHBOURS = 2.5
"""With this much weight of neighbours, half of their mean is removed. One or two may be the caller's own calls."""
_CHANCE_NEIGHBOURS, _MINORITY_WIDTH, _SMALLEST_MINORITY = 0.4, 0.3, 3.0
"""A minority is at least this many people, each so near that only 0.4 such neighbours are expected by chance."""
_MOST_DUPLICATES = 2
_BLOCK = 1024


@dataclass(frozen=True, slots=True, eq=False)
class Normaliser:
    """What a system knows of how alike voices usually are."""

    variances: Floats
    """The total variance along each axis of the scorer's space. It is empty where vectors cannot be centred."""
    reliability: Floats
    """Weights on the quality terms. Two sides' sums add up to the log of the cosine that one speaker's voices have."""
    spread: float
    """The standard deviation of the whitened cosine between strangers of one sex."""

    @classmethod
    def none(cls) -> Normaliser:
        return cls(np.empty(0, np.float32), np.empty(0, np.float32), 0.0)

    @classmethod
    def fit(cls, variances: Floats, voices: Voices, pairs: Ints, same: Bools) -> Normaliser:
        """`pairs` are (trials, 2) rows of `voices`."""
        terms, directions = _reliability_terms(voices), unit(voices.vectors)
        first, second = pairs[same].T
        cosines = np.einsum("ij,ij->i", directions[first], directions[second])
        reliability = np.linalg.lstsq(terms[first] + terms[second], np.log(np.maximum(cosines, 0.05)), rcond=1e-2)[0]
        whitened, (first, second) = unit(voices.vectors / np.sqrt(variances)), pairs[~same].T
        spread = float(np.einsum("ij,ij->i", whitened[first], whitened[second]).std())
        return cls(variances.astype(np.float32), reliability.astype(np.float32), spread)

    @property
    def is_active(self) -> bool:
        return bool(self.variances.size)

    def cohort_of_voices(self, voices: Voices) -> Cohort | None:
        """For voices of which any may be one person's. They are grouped by average linkage, and a group counts once."""
        from scipy.cluster.hierarchy import fcluster, linkage
        from scipy.spatial.distance import squareform

        if not self.is_active or len(voices) < 2:
            return None
        directions = self.disattenuated(voices)
        similarities = squareform(directions @ directions.T, checks=False)
        threshold = _one_person_threshold(directions)
        top = max(float(similarities.max()), threshold)
        people = fcluster(linkage(top - similarities, "average"), top - threshold, "distance") - 1
        return Cohort(self, voices, people, most_own=len(voices))

    def cohort_of_suspects(self, voices: Voices) -> Cohort | None:
        """Suspects are different people however alike they sound, though someone may have been enrolled twice."""
        if not self.is_active or len(voices) < 2:
            return None
        return Cohort(self, voices, np.arange(len(voices)), _MOST_DUPLICATES)

    def cohort_of_population(self, voices: Voices, speakers: Ints) -> Cohort | None:
        """A population holds neither side of the trial, so even its most similar speakers count."""
        if not self.is_active or not len(voices):
            return None
        return Cohort(self, voices, np.unique(speakers, return_inverse=True)[1], most_own=0)

    def disattenuated(self, voices: Voices) -> Floats:
        """The product of two of these is about 1 for one speaker, however short or noisy the recordings are."""
        return unit(voices.vectors) / np.exp(_reliability_terms(voices) @ self.reliability)[:, None]

    def whitened(self, vectors: Floats) -> Floats:
        """A shared offset lies where speakers rarely differ, so it stands out once all directions weigh alike."""
        return unit(vectors / np.sqrt(self.variances))


class Cohort:
    """Other people, against whom a voice's typicality is measured."""

    def __init__(self, normaliser: Normaliser, voices: Voices, people: Ints, most_own: int) -> None:
        """`people` numbers the voices' speakers from 0. At most `most_own` of them are taken for a voice's own."""
        from scipy.special import ndtri

        self._normaliser, self._most_own = normaliser, most_own
        counts = np.bincount(people).astype(np.float32)[:, None]
        identities = normaliser.disattenuated(voices)
        self._identities, self._threshold = sums_by(people, identities) / counts, _one_person_threshold(identities)
        self._means = sums_by(people, voices.vectors) / counts
        self._directions = sums_by(people, normaliser.whitened(voices.vectors)) / counts
        self._shrinkage = _FEW_NEIGHBOURS**2 * np.sqrt(normaliser.variances / np.median(normaliser.variances))
        self._residuals = self._centred(self._means, ~np.eye(len(counts), dtype=bool))
        self._residual_directions = normaliser.whitened(self._residuals)
        self._beyond_chance = float(-ndtri(_CHANCE_NEIGHBOURS / max(len(counts), 30)))

    def __len__(self) -> int:
        return len(self._means)

    def normalised(self, voices: Voices) -> Voices:
        """Each vector keeps its length, which the PLDA expects."""
        vectors, sizes = np.empty_like(voices.vectors), np.empty_like(voices.cohort_sizes)
        for rows in in_blocks(np.arange(len(voices)), _BLOCK):
            block = voices[rows]
            others = self._others(block)
            centred = self._without_minority(self._centred(block.vectors, others), others)
            vectors[rows] = unit(centred) * np.linalg.norm(block.vectors, axis=1, keepdims=True)
            sizes[rows] = others.sum(axis=1)
        return replace(voices, vectors=vectors, cohort_sizes=sizes)

    def _others(self, voices: Voices) -> Bools:
        """(voices, people): false where the person may be the voice's own speaker."""
        similarities = self._normaliser.disattenuated(voices) @ self._identities.T
        others: Bools = similarities <= self._threshold
        if self._most_own < len(self):
            others |= similarities <= -np.partition(-similarities, self._most_own)[:, self._most_own, None]
        return others

    def _centred(self, vectors: Floats, others: Bools) -> Floats:
        """The mean is trusted least along the axes on which single speakers differ most."""
        weights = self._nearness(vectors, self._directions, _NEAR, _NEAR_WIDTH) * others
        count = weights.sum(axis=1, keepdims=True)
        return vectors - weights @ self._means * (count / (count**2 + self._shrinkage))

    def _without_minority(self, centred: Floats, others: Bools) -> Floats:
        """A few people with an offset of their own are outweighed at first, and remain nearer than chance explains."""
        weights = self._nearness(centred, self._residual_directions, self._beyond_chance, _MINORITY_WIDTH) * others
        count = weights.sum(axis=1, keepdims=True)
        return centred - weights @ self._residuals * (count**2 / (count**3 + _SMALLEST_MINORITY**3))

    def _nearness(self, vectors: Floats, directions: Floats, midpoint: float, width: float) -> Floats:
        similarities = self._normaliser.whitened(vectors) @ directions.T / self._normaliser.spread
        weights: Floats = (1 + np.tanh((similarities - midpoint) / (2 * width))) / 2
        return weights


def normalised(voices: Voices, cohort: Cohort | None) -> Voices:
    return cohort.normalised(voices) if cohort else voices


def spread_sample(count: int, most: int = LARGEST_COHORT) -> Ints:
    """Evenly spaced rows, or all of them if there are few enough."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def _one_person_threshold(disattenuated: Floats) -> float:
    """Strangers' likeness is that of the least similar quarter of pairs, since one caller may make most calls."""
    sample = disattenuated[spread_sample(len(disattenuated), 200)]
    if len(sample) < 3:
        return _ONE_PERSON
    likeness = max(float(np.quantile((sample @ sample.T)[np.triu_indices(len(sample), 1)], 0.25)), 0)
    trust = (len(sample) - 2) / len(sample) * float(np.interp(likeness, _ALL_ONE_PERSON, (1, 0)))
    return _ONE_PERSON + _ONE_PERSON_RISE * likeness * trust


def _reliability_terms(voices: Voices) -> Floats:
    return quality_terms(voices.conditions)[:, [CONSTANT, BREVITY, NOISE]]

"""Every voice of a gallery against every other: the LRs that a search would give, without holding them all."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations_with_replacement
from typing import TypeVar

import numpy as np

from engine.domain.arrays import Floats, Ints
from engine.domain.evidence import ChanceHits
from engine.domain.progress import Progress
from engine.domain.searches import LEAD_LOG10_LR
from engine.domain.voiceprints import Gallery
from engine.runtime.parallel import each
from engine.scoring.backend import Backend, uncertainties
from engine.scoring.calibration import factors_of, nearer_to_one
from engine.scoring.index import FEWEST_FOR_A_MASS, MASS_QUANTILE, SuspectIndex, excess_over
from engine.scoring.quality import SPEECH
from engine.scoring.strata import Stratum

Kept = TypeVar("Kept")

STEPS_PER_DECADE = 20
"""Chance pairs are counted at LRs rounded down to these steps."""
_ROWS, _COLUMNS = 256, 16_384
_PARTNERS = 20
"""Kept for each voice in each tile, or a caller with 5,000 calls would make 12 million pairs."""
_MOST_IN_A_MASS = 1000
_MOST_STRANGERS, _FEWEST_COUNTED, _VOICES_PER_COUNTED = 4000, 50, 4
_TRUSTED = 10
"""Validation's rate weighs as much as this many pairs of the case's own, so a small case keeps to it."""


class Pairs:
    """`gallery` has one voiceprint for each person, and `index` is its index."""

    def __init__(self, index: SuspectIndex, gallery: Gallery) -> None:
        self._index, self._gallery = index, gallery
        self._backend = backend = index.fit.backend
        if isinstance(backend, Backend):
            self._vectors = backend.projected(gallery.embeddings, gallery.conditions)
            levels, self._levels = np.unique(uncertainties(gallery.conditions), return_inverse=True)
            self._terms = [term.astype(np.float32) for term in backend.plda.terms(levels[:, None], levels[None])]
        self._counts = _pairs_by_class(index.classes)
        list(each(index.strata.__getitem__, list(self._counts)))  # all are needed, so they are made on every core
        self._chances: dict[int, ChanceHits] = {}

    def __len__(self) -> int:
        return len(self._index.sexes)

    def log10_lr(self, first: Ints, second: Ints) -> Floats:
        """Unbounded, for each listed pair."""
        index, raw = self._index, self._raw(first, second)
        sexes = np.maximum(index.sexes[first], index.sexes[second])
        factors = factors_of(index.terms[first], index.terms[second], sexes > 0)
        stated = index.fit.calibration.log10_lr(raw, factors)
        factors[:, -1] = sexes != 0
        return nearer_to_one(stated, index.fit.calibration.log10_lr(raw, factors))

    def _raw(self, first: Ints, second: Ints) -> Floats:
        if not isinstance(self._backend, Backend):
            embeddings, conditions = self._gallery.embeddings[second], self._gallery.conditions[second]
            return self._index.bank(first).scores(embeddings, conditions).diagonal()
        x, y = self._vectors[first], self._vectors[second]
        own, other, cross, constant = (term[self._levels[first], self._levels[second]] for term in self._terms)
        return (own * x * x + other * y * y + cross * x * y).sum(axis=1) + constant

    def stratum(self, first: int, second: int) -> Stratum:
        one, other = sorted((int(self._index.classes[first]), int(self._index.classes[second])))
        return self._index.strata[one, other]

    def chance_pairs(self, log10_lr: float) -> ChanceHits:
        """How many pairs would score this high if every voice were another person's, each in its own conditions."""
        if (step := _step(log10_lr)) not in self._chances:
            self._chances[step] = self._expected(self._counts, step / STEPS_PER_DECADE)
        return self._chances[step]

    def reaching(self, log10_floor: float, progress: Progress) -> tuple[Ints, Ints, Floats]:
        """Each voice's best earlier partners at or above the floor: the later voice, the earlier, and their LR."""

        def best(others: Ints, voice: int, log10_lr: Floats) -> tuple[Ints, Ints, Floats]:
            places = np.flatnonzero(log10_lr >= log10_floor)
            places = places[others[places] < voice]
            places = places[np.argsort(-log10_lr[places], kind="stable")[:_PARTNERS]]
            return np.full(len(places), voice), others[places], log10_lr[places]

        voices, starts, found = np.arange(len(self)), range(0, len(self), _COLUMNS), []
        total = sum(len(self) - start for start in starts)
        for start in starts:
            # In order of net speech, a bank's scores need no rearranging.
            others = start + np.argsort(self._gallery.conditions[start : start + _COLUMNS, SPEECH], kind="stable")
            for block in self._against(voices[start:], others, partial(best, others)):
                found += block
                progress("Comparing the voices", len(found), total)
        later, earlier, values = map(np.concatenate, zip(*found, strict=True))
        return later, earlier, values

    def pull_backs(self, voices: Ints, groups: Ints) -> Floats:
        """As in a search, for each of `voices`, and 0 for the rest. A voice's own group is no part of its mass."""
        mass, classes = np.arange(0, len(self), 1 + len(self) // _MOST_IN_A_MASS), self._index.classes
        expected = {}
        for voice in voices[np.unique(classes[voices], return_index=True)[1]]:
            strata = [self.stratum(voice, other) for other in mass.tolist()]
            expected[classes[voice]] = np.array(
                [(one.different_quantile(MASS_QUANTILE), one.different_spread) for one in strata]
            ).T

        def pull_back(voice: int, log10_lr: Floats) -> float:
            if (strangers := groups[mass] != groups[voice]).sum() < FEWEST_FOR_A_MASS:
                return 0.0
            return max(0.0, excess_over(log10_lr[strangers], *expected[classes[voice]][:, strangers]))

        pull_backs = np.zeros(len(self))
        pull_backs[voices] = [value for block in self._against(voices, mass, pull_back) for value in block]
        return pull_backs

    def chance_scale(self, people: Ints, pull_backs: Floats) -> float:
        """How much more often than validation predicts these voices score high with each other (an empirical null).

        It is counted far out in the tail, but on more pairs in a larger case. A true pair among them can only raise it,
        and the very highest are mostly true pairs that were left unlinked: counting those alone ends in no link at all.
        """
        people = people[:: 1 + len(people) // _MOST_STRANGERS]

        def highest(voice: int, log10_lr: Floats) -> Floats:
            log10_lr = (log10_lr - np.maximum(pull_backs[people], pull_backs[voice]))[people < voice]
            return log10_lr[log10_lr >= LEAD_LOG10_LR]

        high = np.sort(np.concatenate([row for block in self._against(people, people, highest) for row in block]))
        counted = max(_FEWEST_COUNTED, len(people) // _VOICES_PER_COUNTED)
        level = _step(high[-counted]) / STEPS_PER_DECADE if len(high) >= counted else LEAD_LOG10_LR
        expected = self._expected(_pairs_by_class(self._index.classes[people]), level).expected
        return (int(np.count_nonzero(high >= level)) + _TRUSTED) / (expected + _TRUSTED)

    def _expected(self, counts: dict[tuple[int, int], int], log10_lr: float) -> ChanceHits:
        parts = [self._index.strata[classes].chance_hits(log10_lr, count) for classes, count in counts.items()]
        return ChanceHits(sum(one.expected for one in parts), any(one.modelled for one in parts))

    def _against(self, voices: Ints, others: Ints, keep: Callable[[int, Floats], Kept]) -> Iterator[list[Kept]]:
        """In blocks, what is kept of each voice's log10 LRs against the others."""
        index, embeddings, conditions = self._index, self._gallery.embeddings, self._gallery.conditions
        bank = index.bank(others)
        terms, sexes, against_one = index.terms[others], index.sexes[others], index.fit.calibration.against_one

        def block(rows: Ints) -> list[Kept]:
            return [
                keep(voice, against_one(raw, terms, index.terms[voice], np.maximum(sexes, index.sexes[voice])))
                for voice, raw in zip(rows.tolist(), bank.scores(embeddings[rows], conditions[rows]), strict=True)
            ]

        return each(block, [voices[start : start + _ROWS] for start in range(0, len(voices), _ROWS)])


def _step(log10_lr: float) -> int:
    return math.floor(log10_lr * STEPS_PER_DECADE + 1e-9)


def _pairs_by_class(classes: Ints) -> dict[tuple[int, int], int]:
    sizes = np.bincount(classes).tolist()
    return {
        (one, other): count
        for one, other in combinations_with_replacement(range(len(sizes)), 2)
        if (count := math.comb(sizes[one], 2) if one == other else sizes[one] * sizes[other])
    }

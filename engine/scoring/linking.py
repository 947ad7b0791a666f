"""Joins voices into probable callers, strongest pair first, while few enough of the links are expected by chance."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.domain.arrays import Ints
from engine.domain.evidence import ChanceHits
from engine.domain.links import Strength
from engine.domain.progress import Progress, silent
from engine.domain.searches import LEAD_LOG10_LR
from engine.scoring.chance import ChanceEstimate, Strangers
from engine.scoring.grouping import Groups
from engine.scoring.normalisation import spread_sample
from engine.scoring.pairs import Pairs

_WITNESSES = 8
"""Of each group, the most voices that are heard before two groups are joined."""


@dataclass(frozen=True, slots=True)
class Joined:
    confirmed: list[tuple[int, int, Strength]]
    links: list[tuple[int, int, Strength]]
    """The others, strongest first."""
    chance_pairs: ChanceHits | None
    chance_scale: float


class Linker:
    """Making one compares every pair. `families` can then be checked for shared audio, before they are joined."""

    def __init__(
        self, pairs: Pairs, chance_share: float, confirmed: Sequence[tuple[int, int]] = (), progress: Progress = silent
    ) -> None:
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        self._pairs, self._share, self._confirmed, self._progress = pairs, chance_share, confirmed, progress
        first, second, log10_lrs = pairs.reaching(LEAD_LOG10_LR, progress)
        log10_lrs = np.minimum(log10_lrs, pairs.log10_ceilings(first, second))
        order = np.argsort(-log10_lrs, kind="stable")[: np.count_nonzero(log10_lrs >= LEAD_LOG10_LR)]
        self._ends, self._log10_lrs = np.column_stack([first, second])[order], log10_lrs[order]
        # A weaker pair could not be a link even if every voice were linked, in a case of very unlike strangers.
        expected = replace(pairs.chance, scale=pairs.chance.least_scale).expected(self._log10_lrs)
        self._candidates = int(np.count_nonzero(expected <= chance_share * (len(pairs) - 1)))
        ends = np.vstack([self._ends[: self._candidates], np.array(confirmed, int).reshape(-1, 2)]).T
        graph = coo_array((np.ones(ends.shape[1]), tuple(ends)), (len(pairs), len(pairs)))
        self._families: Ints = connected_components(graph, directed=False)[1]

    @property
    def families(self) -> list[list[int]]:
        """Sets of voices, each in ascending order. No group will reach beyond one."""
        order = np.argsort(self._families, kind="stable")
        parts = np.split(order, np.flatnonzero(np.diff(self._families[order])) + 1)
        return [part.tolist() for part in parts if len(part) > 1]

    def join(self, new_groups: Callable[[], Groups], set_aside: Collection[int] = ()) -> Joined:
        made, found = self._grow(new_groups(), set_aside)

        def strangers(accepted: int) -> Strangers:
            """One voice stands for each group, or two halves of a frequent caller would be many alike strangers."""
            groups = new_groups()
            for first, second in [*made, *(link[:2] for link in found[:accepted])]:
                groups.join(first, second)
            stands = np.array(groups.labels) == np.arange(len(self._pairs))
            stands[list(set_aside)] = False
            return Strangers(
                self._log10_lrs[stands[self._ends].all(axis=1)], math.comb(int(stands.sum()), 2), LEAD_LOG10_LR
            )

        chance, accepted = self._pairs.chance.settled(np.array([link[2] for link in found]), self._share, strangers)
        confirmed = [self._link(first, second, self._mean([first], [second]), chance) for first, second in made]
        links = [self._link(*link, chance) for link in found[:accepted]]
        links = [link for link in links if link[2].lr.log10 >= LEAD_LOG10_LR]  # validation must support that much
        return Joined(confirmed, links, links[-1][2].chance_pairs if links else None, chance.scale)

    def _grow(
        self, groups: Groups, set_aside: Collection[int]
    ) -> tuple[list[tuple[int, int]], list[tuple[int, int, float]]]:
        """Returns the confirmed pairs that it joined, and then the others, strongest first."""
        made = [pair for pair in self._confirmed if not any(end in set_aside for end in pair) and groups.join(*pair)]
        links, unlike = [], set()
        for done, (first, second) in enumerate(self._ends[: self._candidates].tolist()):
            if done % 4096 == 0:
                self._progress("Grouping the voices", done, self._candidates)
            if first in set_aside or second in set_aside or not groups.can_join(first, second):
                continue
            ours, theirs = groups.members(first), groups.members(second)
            if (meeting := (ours[0], len(ours), theirs[0], len(theirs))) in unlike:
                continue
            if len(ours) + len(theirs) > 2 and self._mean(ours, theirs) < LEAD_LOG10_LR:
                unlike.add(meeting)  # one chance pair must not chain two callers together
                continue
            groups.join(first, second)
            links.append((first, second, float(self._log10_lrs[done])))
        return made, links

    def _mean(self, ours: Sequence[int], theirs: Sequence[int]) -> float:
        """The mean log10 LR between two groups."""
        one, other = (np.array(group)[spread_sample(len(group), _WITNESSES)] for group in (ours, theirs))
        return float(self._pairs.log10_lrs(one, other).mean())

    def _link(self, first: int, second: int, log10_lr: float, chance: ChanceEstimate) -> tuple[int, int, Strength]:
        return first, second, Strength(log10_lr, self._pairs.log10_bounds(first, second), chance.hits(log10_lr))

"""Joins voices into probable callers, strongest pair first, down to a threshold that follows the case's size."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from engine.domain.arrays import Floats, Ints
from engine.domain.evidence import ChanceHits
from engine.domain.links import Strength
from engine.domain.progress import Progress, silent
from engine.domain.searches import LEAD_LOG10_LR
from engine.scoring.grouping import Groups
from engine.scoring.pairs import STEPS_PER_DECADE, Pairs

LEAST_CHANCE_SCALE = 0.25
"""However unlike a case's strangers are, its chance pairs are never put below this share of validation's."""
_WITNESSES = 8
"""Of each group, the most voices that are heard before two groups are joined."""


@dataclass(frozen=True, slots=True)
class Joined:
    confirmed: list[tuple[int, int, Strength]]
    links: list[tuple[int, int, Strength]]
    """The others, strongest first."""
    chance_pairs: ChanceHits | None
    pulled_back: int
    chance_scale: float


class Linker:
    """Making one compares every pair. `families` can then be checked for shared audio, before they are joined."""

    def __init__(
        self, pairs: Pairs, chance_share: float, confirmed: Sequence[tuple[int, int]] = (), progress: Progress = silent
    ) -> None:
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        self._pairs, self._share, self._confirmed, self._progress = pairs, chance_share, confirmed, progress
        self._first, self._second, self._log10_lr = pairs.reaching(self._floor(LEAST_CHANCE_SCALE), progress)
        ends = np.hstack([[self._first, self._second], np.array(confirmed, int).reshape(-1, 2).T])
        graph = coo_array((np.ones(ends.shape[1]), tuple(ends)), (len(pairs), len(pairs)))
        self._families: Ints = connected_components(graph, directed=False)[1]
        self._paired = np.unique(ends)
        self._pull_backs: Floats = np.zeros(len(pairs))

    @property
    def families(self) -> list[list[int]]:
        """Sets of voices, each in ascending order. No group will reach beyond one."""
        order = np.argsort(self._families, kind="stable")
        parts = np.split(order, np.flatnonzero(np.diff(self._families[order])) + 1)
        return [part.tolist() for part in parts if len(part) > 1]

    def join(self, new_groups: Callable[[], Groups], set_aside: Collection[int] = ()) -> Joined:
        """Keeps the longest run of links whose expected chance pairs stay within their share (Benjamini-Hochberg).

        A first grouping says which voices may be a voice's own, and so are no part of the mass that pulls it back.
        Later ones say which are strangers, and how often those score high scales validation's rates. These start from
        the most links, since true pairs left unlinked pass for strangers, and give some up until links and scale agree.
        """
        self._pull_backs = np.zeros(len(self._pairs))
        self._grow(trial := new_groups(), set_aside, self._floor(1.0))
        self._pull_backs = self._pairs.pull_backs(self._paired, np.array(trial.labels))
        made, found = self._grow(new_groups(), set_aside, self._floor(LEAST_CHANCE_SCALE))
        scale, allowed = LEAST_CHANCE_SCALE, len(found) + 1
        while (fewer := self._allowed(found, scale)) < allowed:
            groups, allowed = new_groups(), fewer
            for first, second in [*made, *(link[:2] for link in found[:allowed])]:
                groups.join(first, second)
            people = [voice for voice, label in enumerate(groups.labels) if voice == label and voice not in set_aside]
            scale = max(self._pairs.chance_scale(np.array(people), self._pull_backs), scale)
        confirmed = [self._link(first, second, self._mean([first], [second]), scale) for first, second in made]
        links = [self._link(*link, scale) for link in found[: self._allowed(found, scale)]]
        at_threshold = links[-1][2].chance_pairs if links else None
        return Joined(confirmed, links, at_threshold, int(np.count_nonzero(self._pull_backs)), scale)

    def _floor(self, scale: float) -> float:
        """Below this no link could be made, even were every voice linked."""
        levels = (LEAD_LOG10_LR + step / STEPS_PER_DECADE for step in count())
        most_allowed = self._share * (len(self._pairs) - 1)
        return next(level for level in levels if scale * self._pairs.chance_pairs(level).expected <= most_allowed)

    def _allowed(self, found: Sequence[tuple[int, int, float]], scale: float) -> int:
        """How many of the links, which are strongest first."""
        chance = scale * np.array([self._pairs.chance_pairs(log10_lr).expected for _, _, log10_lr in found])
        numbers = np.arange(1, len(found) + 1)
        return int(numbers[chance <= self._share * numbers].max(initial=0))

    def _grow(
        self, groups: Groups, set_aside: Collection[int], floor: float
    ) -> tuple[list[tuple[int, int]], list[tuple[int, int, float]]]:
        """The confirmed pairs that it joined, and then the others, down to the floor."""
        made = [pair for pair in self._confirmed if not any(end in set_aside for end in pair) and groups.join(*pair)]
        log10_lr = self._log10_lr - np.maximum(self._pull_backs[self._first], self._pull_backs[self._second])
        order = np.argsort(-log10_lr, kind="stable")[: np.count_nonzero(log10_lr >= floor)]
        links, unlike = [], set()
        for done, (first, second) in enumerate(np.column_stack([self._first, self._second])[order].tolist()):
            if done % 4096 == 0:
                self._progress("Grouping the voices", done, len(order))
            if first in set_aside or second in set_aside or not groups.can_join(first, second):
                continue
            ours, theirs = groups.members(first), groups.members(second)
            if (meeting := (ours[0], len(ours), theirs[0], len(theirs))) in unlike:
                continue
            if len(ours) + len(theirs) > 2 and self._mean(ours, theirs) < LEAD_LOG10_LR:
                unlike.add(meeting)  # one chance pair must not chain two callers together
                continue
            groups.join(first, second)
            links.append((first, second, float(log10_lr[order[done]])))
        return made, links

    def _mean(self, ours: Sequence[int], theirs: Sequence[int]) -> float:
        """Of the log10 LRs between two groups."""
        one, other = (np.array(group[:: 1 + (len(group) - 1) // _WITNESSES]) for group in (ours, theirs))
        first, second = np.repeat(one, len(other)), np.tile(other, len(one))
        pull_backs = np.maximum(self._pull_backs[first], self._pull_backs[second])
        return float((self._pairs.log10_lr(first, second) - pull_backs).mean())

    def _link(self, first: int, second: int, log10_lr: float, scale: float) -> tuple[int, int, Strength]:
        bounds = self._pairs.stratum(first, second).log10_bounds
        chance = self._pairs.chance_pairs(log10_lr)
        return first, second, Strength(log10_lr, bounds, ChanceHits(scale * chance.expected, chance.modelled))

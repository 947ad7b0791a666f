"""Groups of voices that grow by joining, and never take in two that must stay apart."""

from collections.abc import Hashable, Iterable, Sequence

from engine.domain.voices import Sex


class Groups:
    """Voices are numbered from 0. Two of one call, of different recorded sexes, or listed as `apart` never meet."""

    def __init__(self, calls: Sequence[Hashable], sexes: Sequence[Sex], apart: Iterable[tuple[int, int]] = ()) -> None:
        self.labels = list(range(len(calls)))
        """Equal for the voices of one group."""
        self._members = [[voice] for voice in self.labels]
        self._sexes = list(sexes)
        self._tokens: list[set[Hashable]] = [{call} for call in calls]  # a group can hold each only once
        for pair in apart:
            for voice in pair:
                self._tokens[voice].add(pair)

    def members(self, voice: int) -> list[int]:
        return self._members[self.labels[voice]]

    def are_together(self, first: int, second: int) -> bool:
        return self.labels[first] == self.labels[second]

    def can_join(self, first: int, second: int) -> bool:
        """False if they are together already."""
        one, other = self.labels[first], self.labels[second]
        if one == other or len({self._sexes[one], self._sexes[other]} - {Sex.UNKNOWN}) > 1:
            return False
        return self._tokens[one].isdisjoint(self._tokens[other])

    def join(self, first: int, second: int) -> bool:
        """Joins the two voices' groups unless they must stay apart, and returns whether it did."""
        if not self.can_join(first, second):
            return False
        smaller, larger = sorted((self.labels[first], self.labels[second]), key=lambda label: len(self._members[label]))
        for voice in self._members[smaller]:
            self.labels[voice] = larger
        self._members[larger] += self._members[smaller]
        self._tokens[larger] |= self._tokens[smaller]
        self._sexes[larger] = self._sexes[larger] or self._sexes[smaller]
        self._members[smaller], self._tokens[smaller] = [], set()
        return True

"""Finding a phrase in words: the terms under which they are indexed, near spellings, and the matches themselves.

The index holds each pair of neighbouring terms, so a phrase of common words is as quick to find as a rare word.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, product

from engine.domain.errors import VoxcaseError
from engine.domain.transcripts import Word
from engine.transcription.terms import terms_in

MOST_TERMS = 40
_LETTERS_FOR_ONE_EDIT, _LETTERS_FOR_TWO = 4, 9
_LEAST_PART_OF_A_NUMBER = 4
"""Fewer digits than this are found only as a whole number."""
_LAST_CHARACTER = chr(0x10FFFF)


@lru_cache(maxsize=1 << 16)
def _terms(text: str) -> tuple[str, ...]:
    """Each digit is a term, so that a number is found however it was grouped."""
    return tuple(part for term in terms_in(text) for part in re.findall(r"\d|\D+", term))


def _streams(words: Sequence[Word]) -> Iterator[tuple[list[str], list[int]]]:
    """Yields each channel's terms, with the index of the word that each comes from."""
    for channel in sorted({word.channel for word in words}):
        own = [(term, at) for at, word in enumerate(words) if word.channel == channel for term in _terms(word.text)]
        yield [term for term, _ in own], [at for _, at in own]


def index_terms(words: Sequence[Word]) -> Iterator[str]:
    return (f"{one} {following} " for terms, _ in _streams(words) for one, following in pairwise([*terms, ""]))


@dataclass(frozen=True, slots=True)
class Pattern:
    spellings: tuple[frozenset[str], ...]
    """What may stand at each place."""
    is_open: bool
    """The last term is only the start of a word."""

    @classmethod
    def parse(cls, text: str) -> "Pattern":
        """Punctuation means nothing, except a star at the end."""
        if not (terms := _terms(text)):
            raise VoxcaseError("Give a word, a phrase or a number to find.")
        if len(terms) > MOST_TERMS:
            raise VoxcaseError(f"A phrase can have at most {MOST_TERMS} words, characters or digits. Give part of it.")
        return cls(tuple(frozenset([term]) for term in terms), text.rstrip().endswith(("*", "＊")))

    def widened(self, first_term_from: Callable[[str], str | None]) -> "Pattern":
        """Adds the near spellings that the index holds."""
        closed = self.spellings[: len(self.spellings) - self.is_open]
        near = (own.union(*(_near_spellings(term, first_term_from) for term in own)) for own in closed)
        return Pattern((*near, *self.spellings[len(closed) :]), self.is_open)

    @property
    def starts(self) -> list[set[str]]:
        """Gives what the index must hold of words that match: for each item, a term that starts with one of these."""
        ended = [{f"{term} " for term in terms} for terms in self.spellings]
        if self.is_open:
            ended[-1] = set(self.spellings[-1])
        return [{one + other for one, other in product(*pair)} for pair in pairwise(ended)] or ended

    def matches(self, words: Sequence[Word]) -> Iterator[list[int]]:
        """Yields the indices of each match's words."""
        size, (*leading, last) = len(self.spellings), self.spellings
        for terms, places in _streams(words):
            for end, term in enumerate(terms[size - 1 :], size):
                if not (term.startswith(tuple(last)) if self.is_open else term in last):
                    continue
                is_led_up_to = all(terms[at] in wanted for at, wanted in enumerate(leading, end - size))
                if is_led_up_to and not self._cuts_a_number(terms, places, end):
                    yield sorted(set(places[end - size : end]))

    def _cuts_a_number(self, terms: Sequence[str], places: Sequence[int], end: int) -> bool:
        start = end - len(self.spellings)
        edges = (at for at in ((start,) if self.is_open else (start, end)) if 0 < at < len(terms))
        is_cut = any(places[at - 1] == places[at] and (terms[at - 1] + terms[at]).isdigit() for at in edges)
        return is_cut and sum(map(str.isdigit, terms[start:end])) < _LEAST_PART_OF_A_NUMBER


def _near_spellings(term: str, first_term_from: Callable[[str], str | None]) -> Iterator[str]:
    """Yields the indexed words within a Levenshtein distance, and leaps over each start that is already too far."""
    most = (len(term) >= _LETTERS_FOR_ONE_EDIT) + (len(term) >= _LETTERS_FOR_TWO)
    rows, position = {"": list(range(len(term) + 1))}, ""
    while most and (indexed := first_term_from(position)):
        word = indexed.partition(" ")[0]
        position = f"{word} {_LAST_CHARACTER}"
        for length in range(1, len(word) + 1):
            if (start := word[:length]) not in rows:
                rows[start] = _next_row(rows[start[:-1]], term, start[-1])
            if min(rows[start]) > most:
                position = start + _LAST_CHARACTER
                break
        else:
            if rows[word][-1] <= most:
                yield word


def _next_row(above: Sequence[int], term: str, letter: str) -> list[int]:
    row = [above[0] + 1]
    for at, own in enumerate(term):
        row.append(min(row[at] + 1, above[at + 1] + 1, above[at] + (own != letter)))
    return row

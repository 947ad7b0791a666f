"""Which of a window's words are doubtful, and which of two readings of it is the better."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import eq
from statistics import geometric_mean

from engine.domain.transcripts import Doubt, Word

_SURE = 0.5
"""Below this, the model thought some other wording likelier than the one that it wrote."""
_PASSAGE_WORDS = 7
_COPIED_WORDS = 4
"""Shorter wording recurs in ordinary talk."""
_REPEATS = 3
"""People say a phrase this often too, so such words are marked and never cut."""
_WRONG_WORD = 0.5
"""A wrong word is invented or replaces one that was said, and only the first is worse than writing nothing."""


def with_doubts(words: Sequence[Word]) -> list[Word]:
    """Marks each word that is improbable, stands in a passage that is, or belongs to a phrase that keeps repeating."""
    words, reach = _no_surer_than_at_first(words), _PASSAGE_WORDS // 2
    repeated = {place for first, copies in _repeats(words) for place in (*first, *copies)}
    marked = []
    for place, word in enumerate(words):
        around = words[max(place - reach, 0) : place + reach + 1]
        passage = geometric_mean(max(near.probability, 0.01) for near in around)
        is_unsure = place in repeated or min(word.probability, passage) < _SURE
        marked.append(replace(word, doubt=Doubt.UNSURE) if is_unsure and not word.doubt else word)
    return marked


def may_be_invented(words: Sequence[Word]) -> bool:
    """Says whether a reading loops, repeats a phrase, or has a whole passage of doubtful words."""
    runs = [len(list(run)) for doubt, run in groupby(word.doubt for word in words) if doubt]
    looped = any(word.doubt is Doubt.LOOP for word in words)
    return looped or any(_repeats(words)) or max(runs, default=0) >= _PASSAGE_WORDS


def merit(words: Sequence[Word]) -> float:
    """Estimates how many word errors a reading saves over writing nothing. Repeats of a phrase save none.

    It is a sum, because a mean would favour the reading that skips whatever is hard to hear.
    """
    copied = {place for _, copies in _repeats(words) for place in copies}
    chances = [0.0 if word.doubt is Doubt.LOOP else word.probability for word in words]
    savings = [chance - _WRONG_WORD * (1 - chance) for chance in chances]
    return sum(min(saving, 0.0) if place in copied else saving for place, saving in enumerate(savings))


def _no_surer_than_at_first(words: Sequence[Word]) -> list[Word]:
    """Whisper grows sure of wording by reading it in its own text, so a copy is no likelier than its original."""
    spellings, capped = _spellings(words), list(words)
    firsts: dict[tuple[str, ...], int] = {}
    for start in range(len(words) - _COPIED_WORDS + 1):
        first = firsts.setdefault(spellings[start : start + _COPIED_WORDS], start)
        for place in range(start, start + _COPIED_WORDS):
            chance = min(capped[place].probability, capped[first + place - start].probability)
            capped[place] = replace(capped[place], probability=chance)
    return capped


def _repeats(words: Sequence[Word]) -> Iterator[tuple[range, range]]:
    """Yields the places of each phrase that comes `_REPEATS` times in a row or more, and the places of its copies.

    One word over and over is no phrase, since people say "no, no, no" and read out runs of zeros.
    """
    spellings = _spellings(words)
    for period in range(2, len(words) // _REPEATS + 1):
        stop = period
        for is_copy, run in groupby(map(eq, spellings, spellings[period:])):
            start, stop = stop, stop + len(list(run))
            if is_copy and stop - start >= (_REPEATS - 1) * period and len(set(spellings[start:stop])) > 1:
                yield range(start - period, start), range(start, stop)


def _spellings(words: Sequence[Word]) -> tuple[str, ...]:
    """Case and punctuation often differ from one repeat to the next."""
    return tuple("".join(filter(str.isalnum, word.text.casefold())) for word in words)

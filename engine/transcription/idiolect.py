"""The words and phrases that two voices share and others rarely use. It describes, and gives no LR.

A shared subject or script yields shared wording too, and so does a mishearing that the machine repeats.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from engine.domain.errors import Refusal
from engine.domain.transcripts import Turn, Word
from engine.transcription.terms import NUMBER, is_unspaced, n_grams, terms_of

LEAST_OTHERS = 20
_RARE = 0.05
_MOST_WORDS, _MOST_CHARACTERS = 5, 8
_Gram: TypeAlias = tuple[str, ...]


class TooFewOthers(Refusal):
    def __init__(self, found: int) -> None:
        super().__init__(
            f"Rare wording cannot be told from common wording with {found} other voices; {LEAST_OTHERS} are needed. "
            "Transcribe more recordings in the same language."
        )


@dataclass(frozen=True, slots=True)
class SharedWording:
    """`first` and `second` hold each time that the voice says it. `used_by` of the `others` say it too."""

    text: str
    first: tuple[Turn, ...]
    second: tuple[Turn, ...]
    used_by: int
    others: int


def shared_wording(
    first: Sequence[Turn], second: Sequence[Turn], others: Iterable[Sequence[Turn]]
) -> list[SharedWording]:
    """Takes each voice's turns, and gives the rarest and most repeated wording first.

    `others` should be other people in the same language. Doubtful words and numbers count for nothing.
    """
    firsts, seconds = _occurrences(first), _occurrences(second)
    shared = firsts.keys() & seconds.keys()
    users: Counter[_Gram] = Counter()
    count = 0
    for turns in filter(None, others):
        users.update(shared & _occurrences(turns, with_doubtful=True).keys())
        count += 1
    if count < LEAST_OTHERS:
        raise TooFewOthers(count)
    rare = {gram for gram in shared if users[gram] <= _RARE * count}
    times = {gram: (len(firsts[gram]), len(seconds[gram])) for gram in rare}
    explained = {part for gram in rare for part in (gram[1:], gram[:-1]) if times.get(part) == times[gram]}
    return [
        SharedWording(firsts[gram][0].text, tuple(firsts[gram]), tuple(seconds[gram]), users[gram], count)
        for gram in sorted(rare - explained, key=lambda gram: (users[gram], -min(times[gram]), -len(gram), gram))
    ]


def _occurrences(turns: Sequence[Turn], with_doubtful: bool = False) -> dict[_Gram, list[Turn]]:
    found: defaultdict[_Gram, list[Turn]] = defaultdict(list)
    for turn in turns:
        terms = terms_of(turn.words)
        for size in range(2, _MOST_CHARACTERS + 1) if is_unspaced(terms) else range(1, _MOST_WORDS + 1):
            for start, gram in enumerate(n_grams(terms, size)):
                words: tuple[Word, ...] = turn.words[terms[start].place : terms[start + size - 1].place + 1]
                if NUMBER not in gram and (with_doubtful or not any(word.doubt for word in words)):
                    found[gram].append(Turn(turn.voice, words))
    return found

"""Laying a person's corrections over the machine's words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from engine.domain.spans import Span
from engine.domain.transcripts import Annotation, Doubt, Word
from engine.transcription.tokens import UNSPACED

_WORD = re.compile(f"( ?)([{UNSPACED}][^\\w ]*|[^ {UNSPACED}]+)")


def corrected(words: Sequence[Word], annotations: Iterable[Annotation]) -> tuple[Word, ...]:
    """A later correction or check overrules an earlier one where they overlap."""
    for annotation in annotations:
        if annotation.sets_words:
            kept = (word for word in words if not annotation.covers(word))
            words = sorted([*kept, *annotation.words], key=lambda word: word.start_s)
    return tuple(words)


def retyped(heard: Sequence[Word], text: str, span: Span, channel: int) -> tuple[Word, ...]:
    """Turns what was typed for a passage into words. Those that stay keep their times, and the rest share the gaps."""
    typed = [
        Word(word, 0, 0, channel, attached=bool(at) and not space)
        for at, (space, word) in enumerate(_WORD.findall(" ".join(text.split())))
    ]
    if heard and typed:
        typed[0] = replace(typed[0], attached=heard[0].attached)
    words: list[Word] = []
    matcher = SequenceMatcher(None, [word.text for word in heard], [word.text for word in typed], autojunk=False)
    for change, first, end, new_first, new_end in matcher.get_opcodes():
        old, new = heard[first:end], typed[new_first:new_end]
        if change == "equal":
            words += affirmed(old)
        elif old:
            words += _spread(new, old[0].start_s, old[-1].end_s)
        else:
            start_s = heard[first - 1].end_s if first else span[0]
            end_s = heard[first].start_s if first < len(heard) else span[1]
            words += _spread(new, min(start_s, end_s), end_s)
    return tuple(words)


def affirmed(words: Iterable[Word]) -> tuple[Word, ...]:
    return tuple(replace(word, probability=1.0, doubt=Doubt.NONE) for word in words)


def _spread(words: Sequence[Word], start_s: float, end_s: float) -> Iterator[Word]:
    for at, word in enumerate(words):
        from_s, to_s = (round(start_s + (end_s - start_s) * edge / len(words), 3) for edge in (at, at + 1))
        yield replace(word, start_s=from_s, end_s=to_s)

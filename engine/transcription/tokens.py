"""From Whisper's tokens to words, with its loops and doubts marked."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from engine.domain.transcripts import Doubt, Word
from engine.transcription.doubts import with_doubts

UNSPACED = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
"""The scripts that put no space between words: Thai, Lao, Tibetan, Burmese, Khmer, kana and Chinese characters."""
_STARTS_UNSPACED = re.compile(f"(?=\\w)[{UNSPACED}]")
_LOOP_REPEATS, _LOOP_TOKENS = 4, 32
"""People repeat themselves too, and read out runs of zeros, but seldom both this often and for this long."""
_WORD_S, _DIGIT_S = 1.5, 0.8
"""The longest that a word lasts, and that each digit adds. Alignment stretches a word over speech that was skipped."""
_VISIBLE_BYTES = [*range(33, 127), *range(161, 173), *range(174, 256)]
_BYTES = {256 + place: byte for place, byte in enumerate(sorted(set(range(256)) - set(_VISIBLE_BYTES)))}
"""The vocabulary writes a visible Latin-1 byte as itself, and the others in order from U+0100, as GPT-2's does."""


@dataclass(frozen=True, slots=True)
class Token:
    """Some bytes of UTF-8, which may be part of a character. Times are within the window."""

    data: bytes
    start_s: float
    end_s: float
    probability: float
    looped: bool = False


def token_bytes(token: str) -> bytes:
    return token.translate(_BYTES).encode("latin-1")


def loop_in(tokens: Sequence[str]) -> range:
    """Gives the places of the first two repeats of the earliest loop, or an empty range."""
    loops = []
    for period in range(1, len(tokens) // _LOOP_REPEATS + 1):
        start = 0
        for at in range(period, len(tokens)):
            if tokens[at] != tokens[at - period]:
                start = at - period + 1
            elif at + 1 - start >= max(_LOOP_REPEATS * period, _LOOP_TOKENS):
                loops.append(range(start, start + 2 * period))
                break
    return min(loops, key=lambda loop: (loop.start, loop.stop), default=range(0))


def words_of(tokens: Sequence[Token]) -> list[Word]:
    groups: list[list[tuple[str, Token]]] = []
    for text, token in _characters(tokens):
        if not groups or text[0].isspace() or _STARTS_UNSPACED.match(text):
            groups.append([])
        groups[-1].append((text, token))
    words = [word for group in groups if (word := _word(group)).text]
    if words and not _STARTS_UNSPACED.match(words[0].text):
        words[0] = replace(words[0], attached=False)
    return with_doubts(words)


def _characters(tokens: Sequence[Token]) -> Iterator[tuple[str, Token]]:
    """Joins the tokens that share a character. Bytes that make none are dropped."""
    held: Token | None = None
    for token in tokens:
        if held:
            chance = min(held.probability, token.probability)
            token = Token(held.data + token.data, held.start_s, token.end_s, chance, token.looped)
        held = token if token.data.decode(errors="replace").endswith("\ufffd") else None
        if not held:
            yield token.data.decode(errors="ignore"), token


def _word(group: list[tuple[str, Token]]) -> Word:
    """Punctuation takes up the pause after a word and is often a toss-up, so it sets neither time nor probability."""
    written = "".join(text for text, _ in group)
    spoken = [token for text, token in group if any(map(str.isalnum, text))] or [group[0][1]]
    longest_s = _WORD_S + _DIGIT_S * sum(map(str.isdigit, written))
    return Word(
        "".join(filter(str.isprintable, written)).strip(),
        max(spoken[0].start_s, spoken[-1].end_s - longest_s),
        spoken[-1].end_s,
        probability=round(min(token.probability for token in spoken), 3),
        doubt=Doubt.LOOP if any(token.looped for _, token in group) else Doubt.NONE,
        attached=not written[0].isspace(),
    )

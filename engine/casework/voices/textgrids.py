"""Reads Praat's TextGrid text formats.

The long and the short form are one sequence of numbers and quoted strings, and everything else is comment (Praat's
manual, "TextGrid file formats"). praatio's reader refuses a time such as 6.25e-05, which Praat writes, and drops signs.
"""

import re
from collections.abc import Iterator

from engine.domain.spans import Span

_TOKEN = re.compile(r'"((?:[^"]|"")*)"|!.*|(?<![^\s=])([-+]?[\d.]+(?:[eE][-+]?\d+)?)(?!\S)')


def spoken_intervals(text: str) -> list[tuple[str, Span]]:
    """Returns the tier's name and the times of each interval that has text. Raises `ValueError` for any other file."""
    tokens = (
        match[2] or match[1].replace('""', '"') for match in _TOKEN.finditer(text) if not match[0].startswith("!")
    )
    try:
        return _intervals(tokens)
    except (StopIteration, ValueError) as error:
        raise ValueError("it is not a TextGrid in Praat's text format, or it is cut short.") from error


def _intervals(tokens: Iterator[str]) -> list[tuple[str, Span]]:
    def take(count: int) -> list[str]:
        return [next(tokens) for _ in range(count)]

    _file_type, object_class, _start, _end, tiers = take(5)
    if object_class != "TextGrid":
        raise ValueError(object_class)
    found = []
    for _ in range(int(tiers)):
        kind, name, _start, _end, entries = take(5)
        for _ in range(int(entries)):
            *times, words = take(3 if kind == "IntervalTier" else 2)
            if kind == "IntervalTier" and words.strip():
                found.append((name, (float(times[0]), float(times[1]))))
    if next(tokens, None) is not None:
        raise ValueError("There is more than its counts announce.")
    return found

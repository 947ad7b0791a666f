"""Words and turns from plain text."""

from engine.domain.transcripts import Turn, Word


def spoken(text, start_s=0.0, channel=0, **fields):
    """Each word lasts half a second."""
    times_s = [start_s + place / 2 for place in range(len(text.split()))]
    return [Word(word, at_s, at_s + 0.5, channel, **fields) for word, at_s in zip(text.split(), times_s, strict=True)]


def dialogue(*lines):
    """Two voices take turns, with no pause."""
    turns, at_s = [], 0.0
    for place, line in enumerate(lines):
        turns.append(Turn(f"V{place % 2 + 1}", tuple(spoken(line, at_s))))
        at_s = turns[-1].end_s
    return turns

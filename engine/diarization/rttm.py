"""RTTM, the field's format for who spoke when."""

import re
from collections.abc import Sequence

from engine.domain.voices import Voice


def rttm_text(name: str, voices: Sequence[Voice]) -> str:
    """In order of time. Fields are parted by spaces, so any in a name become underscores."""
    turns = sorted(
        (start, end, channel, voice.label)
        for voice in voices
        for channel, spans in enumerate(voice.turns, 1)
        for start, end in spans
    )
    return "".join(
        f"SPEAKER {_field(name)} {channel} {start:.3f} {end - start:.3f} <NA> <NA> {_field(label)} <NA> <NA>\n"
        for start, end, channel, label in turns
    )


def _field(text: str) -> str:
    return re.sub(r"\s", "_", text)

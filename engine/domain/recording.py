"""A decoded recording, ready for analysis."""

from dataclasses import dataclass, field
from enum import StrEnum

from engine.domain.arrays import Samples, concatenate
from engine.domain.repairs import Repairs
from engine.domain.spans import Spans

RATE = 16_000
"""Samples per second of all audio inside the engine."""


class Layout(StrEnum):
    """What a file's channels turned out to hold."""

    MONO = "mono"
    SAME = "the same sound on each channel"
    INVERTED = "the same sound, inverted on one channel"
    ONE_LIVE = "one live channel"
    SEPARATE = "separate parties"


@dataclass(frozen=True, slots=True)
class SourceFormat:
    """How the original is coded. `assumed` is true where it has no header to say so."""

    container: str
    codec: str
    rate: int
    channels: int
    assumed: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Recording:
    """`channels` are the ones to analyse, at `RATE`: one, or one per party where the parties are separate."""

    channels: tuple[Samples, ...]
    source: SourceFormat
    layout: Layout = Layout.MONO
    damaged: Spans = field(default_factory=Spans)
    notes: tuple[str, ...] = ()
    repairs: Repairs = field(default_factory=Repairs)
    """Those that were applied. They give the same samples again."""

    @property
    def duration_s(self) -> float:
        return len(self.channels[0]) / RATE

    def cut(self, speech: tuple[Spans, ...]) -> Samples:
        """Returns the samples inside each channel's spans, end to end."""
        channels = zip(speech, self.channels, strict=True)
        return concatenate(
            (part for spans, samples in channels for part in spans.parts(samples, RATE)), self.channels[0]
        )

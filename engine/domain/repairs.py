"""Corrections to how an original is read. The original itself never changes."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace
from typing import TypeAlias

from engine.domain.errors import VoxcaseError

SLOWEST, FASTEST = 0.1, 10.0


@dataclass(frozen=True, slots=True)
class Repair:
    """What the user says of a file, or of one of its channels. Whatever is not given stays as the file has it."""

    coding: str | None = None
    """A key of `engine.audio.headerless.CODINGS`."""
    rate: int | None = None
    """The samples per second at which it was really recorded."""
    channels: int | None = None
    """How many are interleaved in a file with no header."""
    speed: float = 1.0
    """The speed to play it at, which moves the pitch too: 0.5 corrects a recording that is twice too fast."""
    channel: int | None = None
    """The only channel that this is for, counted from 1 in the file. None is the whole file."""

    def __post_init__(self) -> None:
        if not SLOWEST <= self.speed <= FASTEST:
            raise VoxcaseError(f"The speed must be {SLOWEST:g} to {FASTEST:g}, where 1 leaves it as it is.")
        if any(number is not None and number < 1 for number in (self.rate, self.channels, self.channel)):
            raise VoxcaseError("A rate, a number of channels and a channel's number must each be 1 or more.")
        if self.channel and self.channels:
            raise VoxcaseError("The number of channels is the whole file's. Give it without a channel.")

    def __bool__(self) -> bool:
        return self != Repair(channel=self.channel)

    def __str__(self) -> str:
        parts = [
            self.coding and f"read as {self.coding}",
            self.rate and f"sampled at {self.rate:,} Hz",
            self.channels and f"with {self.channels} channel{'s' * (self.channels > 1)}",
            self.speed != 1 and f"played at {self.speed:g} times its speed",
        ]
        done = ", ".join(part for part in parts if isinstance(part, str)) or "read as it is"
        return f"channel {self.channel} {done}" if self.channel else done

    def stretch(self, stated_rate: int) -> float:
        """Returns how many times longer the audio becomes."""
        return stated_rate / (self.rate or stated_rate) / self.speed


@dataclass(frozen=True, slots=True)
class Repairs:
    """All of one file's repairs: at most one for the whole file, which comes first, and one for each channel."""

    items: tuple[Repair, ...] = ()

    @classmethod
    def of(cls, said: Reading) -> Repairs:
        if isinstance(said, Repairs):
            return said
        return cls().plus(said if isinstance(said, Repair) else Repair(said))

    def __bool__(self) -> bool:
        return bool(self.items)

    def __str__(self) -> str:
        return "; ".join(map(str, self.items)) or str(Repair())

    def plus(self, repair: Repair) -> Repairs:
        """The repair takes the place of the earlier one for its channel. One that corrects nothing just removes it."""
        kept = [one for one in self.items if one.channel != repair.channel]
        return Repairs(tuple(sorted(filter(None, [*kept, repair]), key=lambda one: one.channel or 0)))

    def amended(self, repair: Repair) -> Repairs:
        """What the repair leaves unsaid stays as the earlier one for its channel had it."""
        said = {name: value for name, value in asdict(repair).items() if value != getattr(Repair(), name)}
        return self.plus(replace(self.of_channel(repair.channel), **said))

    def of_channel(self, channel: int | None) -> Repair:
        return next((one for one in self.items if one.channel == channel), Repair(channel=channel))

    @property
    def whole(self) -> Repair:
        return self.of_channel(None)

    @property
    def speeds(self) -> Repairs:
        """Returns only the repairs of speed, which no header speaks against."""
        return Repairs(tuple(Repair(speed=one.speed, channel=one.channel) for one in self.items if one.speed != 1))

    def over_whole(self, repair: Repair) -> Repair:
        """Returns how the file must be read for one channel's repair, which comes on top of the whole file's."""
        whole = self.whole
        speed = whole.speed * repair.speed
        return replace(whole, coding=repair.coding or whole.coding, rate=repair.rate or whole.rate, speed=speed)


Reading: TypeAlias = str | Repair | Repairs | None
"""What may be said of a file as it is taken in: a coding's name, or repairs."""

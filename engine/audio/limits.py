"""The largest recording that is opened. Each limit is far above casework, and stops a bad header filling memory."""

LONGEST_H = 24
MOST_CHANNEL_HOURS = 48
MOST_CHANNELS = 64
LOWEST_RATE, HIGHEST_RATE = 1_000, 1_536_000


class Unusable(Exception):
    """Why a file is refused, as the end of a sentence. `decode` puts the file's name in front."""


class OverLimit(Unusable):
    """The file was understood, and is more than will be decoded."""


def longest_s(channels: int) -> float:
    return 3600 * min(LONGEST_H, MOST_CHANNEL_HOURS / max(channels, 1))


def check_length(seconds: float, channels: int) -> None:
    limit_s = longest_s(channels)
    if seconds > limit_s:
        scope = "one recording" if limit_s == 3600 * LONGEST_H else f"{channels} channels"
        raise OverLimit(f"it is longer than {limit_s / 3600:.3g} hours, the limit for {scope}. Split it into parts.")


def check_channels(channels: int) -> None:
    if channels > MOST_CHANNELS:
        raise OverLimit(f"it has {channels} channels, and the limit is {MOST_CHANNELS}.")


def check_rate(rate: int) -> None:
    if not LOWEST_RATE <= rate <= HIGHEST_RATE:
        raise OverLimit(f"its sample rate is {rate:,} Hz, outside the {LOWEST_RATE:,} to {HIGHEST_RATE:,} Hz allowed.")

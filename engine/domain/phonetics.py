"""What is measured of a voice for an examiner to read. It is description, and enters no likelihood ratio."""

from dataclasses import dataclass
from enum import StrEnum


class Measure(StrEnum):
    F0 = "f0"
    """The median, in Hz."""
    F0_RANGE = "f0_range"
    """From the 10th percentile to the 90th, in semitones."""
    F1 = "f1"
    """The median over all voiced speech, in Hz, as F2 and F3 are."""
    F2 = "f2"
    F3 = "f3"
    ARTICULATION_RATE = "articulation_rate"
    """In syllables a second, without the pauses."""


FORMANTS = (Measure.F1, Measure.F2, Measure.F3)


@dataclass(frozen=True, slots=True)
class VoiceDescription:
    speech_s: float
    values: dict[Measure, float]
    """What cannot be measured, such as a whisper's F0, is absent."""
    pitch_shares: tuple[float, ...]
    """The share of the voiced speech in each semitone, from the lowest pitch that is looked for."""
    formant_shares: tuple[tuple[float, ...], ...]
    """For each formant that has a value, the share of the voiced speech in each 50 Hz from 0."""
    spectrum_db: tuple[float, ...]
    """From 0 Hz to half the rate. 0 dB is the mean power in the telephone band, so loudness does not matter."""


@dataclass(frozen=True, slots=True)
class Measurements:
    """Two voices and a population, all measured in one band and with the same settings."""

    questioned: VoiceDescription
    known: VoiceDescription
    telephone_band: bool
    formant_ceiling_hz: float
    population: str = ""
    """Its name, source and filters. It names no speaker."""
    speakers: tuple[dict[Measure, float], ...] = ()
    """The values of each of the population's speakers."""

    def in_population(self, measure: Measure) -> list[float]:
        return sorted(values[measure] for values in self.speakers if measure in values)

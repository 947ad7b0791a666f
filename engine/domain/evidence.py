"""Likelihood ratios, and the validation that stands behind them."""

from dataclasses import dataclass

from engine.domain.arrays import Floats


@dataclass(frozen=True, slots=True)
class LikelihoodRatio:
    unbounded_log10: float
    log10_bounds: tuple[float, float]
    """The least and the most that the validation data can support (ELUB)."""
    log10_interval: tuple[float, float]
    """95 % interval from resampling the calibration speakers, inside the bounds."""

    @property
    def log10(self) -> float:
        """Returns the value to state. Only ranking uses the unbounded one."""
        low, high = self.log10_bounds
        return min(max(self.unbounded_log10, low), high)

    @property
    def is_bounded(self) -> bool:
        return self.log10 != self.unbounded_log10


@dataclass(frozen=True, slots=True)
class ChanceHits:
    """How many comparisons of different speakers, in a whole search, are expected to score this high."""

    expected: float
    modelled: bool
    """True beyond the validation data, where the figure comes from a fitted tail."""


@dataclass(frozen=True, slots=True)
class Metrics:
    """Rates are shares of 1."""

    cllr: float
    cllr_min: float
    eer: float
    misleading_same: float
    """Same-speaker trials with an LR below 1."""
    misleading_different: float
    """Different-speaker trials with an LR above 1."""


@dataclass(frozen=True, slots=True, eq=False)
class Validation:
    """Cross-validated trials: no trial's speakers took part in its calibration."""

    description: str
    """Which trials these are, as a sentence."""
    speakers: int
    same_log10_lr: Floats
    """Unbounded, as `different_log10_lr` is."""
    different_log10_lr: Floats
    log10_bounds: tuple[float, float]
    metrics: Metrics
    """Of the bounded LRs."""


@dataclass(frozen=True, slots=True)
class SystemCard:
    """What a system says of itself, on screen and in reports."""

    name: str
    fingerprint: str
    extractor: str
    """A phrase such as "CAM++ neural network"."""
    model_hashes: tuple[tuple[str, str], ...]
    """Each model's name and SHA-256."""
    speech: str
    """The speech that it was fitted on, as a phrase."""
    training_speakers: int
    validation_speakers: int
    metrics: Metrics
    """Cross-validated, over all validated conditions."""
    metrics_by_duration: tuple[tuple[str, Metrics], ...]
    """The same by the net speech of each trial's shorter side, such as "2 to 4 s"."""

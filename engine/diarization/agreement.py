"""What the segmentation heard of two groups of segments: one local speaker, or two in the same window."""

import numpy as np

from engine.diarization.segments import LOCAL_SPEAKERS
from engine.domain.arrays import Floats, Ints

_ONE_SPEAKER_BONUS = 0.1
_TWO_SPEAKERS_PENALTY = 0.25
"""The network takes two similar people for one more often than one for two, so its "two" counts for more."""
_UNHEARD_S2 = 3.0
"""Groups that met in a window for less than about this product of their seconds are told little."""


def agreement(tracks: Ints, seconds: Floats, labels: Ints, groups: int) -> Floats:
    """Returns a matrix to add to the groups' similarities. It is 0 for two that never met in a window."""

    def shared(places: Ints) -> Floats:
        spoken = np.zeros((groups, len(places)))
        np.add.at(spoken, (labels, np.unique(places, return_inverse=True)[1]), seconds)
        return spoken @ spoken.T

    as_one, met = shared(tracks), shared(tracks // LOCAL_SPEAKERS)
    return (_ONE_SPEAKER_BONUS * as_one - _TWO_SPEAKERS_PENALTY * (met - as_one)) / (met + _UNHEARD_S2)

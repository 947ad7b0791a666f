"""Variational Bayes clustering in the PLDA's space, after VBx (Landini et al., 2022).

A speaker is a hidden vector with the PLDA's prior. A speaker who explains too little loses their segments, so the
count follows from the evidence. The segmentation's tracks take the place of VBx's Markov chain.
"""

import numpy as np

from engine.domain.arrays import Floats, Ints
from engine.scoring.plda import sums_by

_FA_PER_S = 0.5
"""The acoustic scale for one second of speech. The PLDA takes its dimensions as independent, and overstates them."""
_FB = 2.0
"""The speaker regularisation. More of it gives fewer speakers."""
_SAME_TRACK_LOG_ODDS = 2.0
_ROUNDS = 20


def vbx(projected: Floats, between: Floats, seconds: Floats, tracks: Ints, labels: Ints) -> Ints:
    """Takes `labels` with too many speakers to fewer. `tracks` are numbered from 0, with none left out."""
    scaled, evidence = projected * np.sqrt(between), _FA_PER_S * seconds[:, None]
    responsibilities = np.eye(labels.max() + 1)[labels]
    for _ in range(_ROUNDS):
        responsibilities = responsibilities[:, responsibilities.sum(axis=0) > 1e-6]
        weighted = responsibilities * evidence / _FB
        variances = 1 / (1 + weighted.sum(axis=0)[:, None] * between)
        voices = variances * (weighted.T @ scaled)
        logs = evidence * (scaled @ voices.T - (variances + voices**2) @ between / 2)
        logs += np.log(responsibilities.mean(axis=0))
        others = sums_by(tracks, responsibilities)[tracks] - responsibilities
        logs += _SAME_TRACK_LOG_ODDS * others / (others.sum(axis=1, keepdims=True) + 0.3)
        responsibilities = np.exp(logs - logs.max(axis=1, keepdims=True))
        responsibilities /= responsibilities.sum(axis=1, keepdims=True)
    return np.unique(responsibilities.argmax(axis=1), return_inverse=True)[1]

"""Variational Bayes clustering in the PLDA's space, after VBx (Landini et al., 2022).

A party's voice is a hidden vector with the PLDA's prior. A party that explains too little loses its pieces, so the
count follows from the evidence. The segmentation's tracks take the place of VBx's Markov chain.
"""

import numpy as np

from engine.domain.arrays import Floats, Ints
from engine.scoring.plda import sums_by

_EVIDENCE_PER_S = 0.5
"""VBx's F_A for one second of speech. The PLDA takes its dimensions to be independent, and so overstates them."""
_PARTY_COST = 2.0
"""VBx's F_B."""
_SAME_TRACK_LOG_ODDS = 2.0
_ROUNDS = 20


def refined(projected: Floats, between: Floats, seconds: Floats, tracks: Ints, labels: Ints) -> Ints:
    """From `labels` with too many parties, to fewer. `tracks` are numbered from 0, with none left out."""
    scaled, evidence = projected * np.sqrt(between), _EVIDENCE_PER_S * seconds[:, None]
    shares = np.eye(labels.max() + 1)[labels]
    for _ in range(_ROUNDS):
        shares = shares[:, shares.sum(axis=0) > 1e-6]
        weighted = shares * evidence / _PARTY_COST
        variances = 1 / (1 + weighted.sum(axis=0)[:, None] * between)
        voices = variances * (weighted.T @ scaled)
        logs = evidence * (scaled @ voices.T - (variances + voices**2) @ between / 2) + np.log(shares.mean(axis=0))
        others = sums_by(tracks, shares)[tracks] - shares
        logs += _SAME_TRACK_LOG_ODDS * others / (others.sum(axis=1, keepdims=True) + 0.3)
        shares = np.exp(logs - logs.max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)
    return np.unique(shares.argmax(axis=1), return_inverse=True)[1]

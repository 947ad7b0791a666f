"""The stand-in that knows people by their pitch, with real scoring: its embeddings are drawn for each person."""

import zlib
from dataclasses import replace
from functools import cache

import numpy as np

from engine.scoring.backend import Backend
from engine.scoring.fitting import calibrate
from engine.scoring.likelihood_ratios import LrModel
from engine.scoring.shifts import ShiftPrior
from tests.support.drawn import WIDTH, drawn_views
from tests.support.pitch_system import ANN, BEN, CY, DEE, EVE, PitchSystem

_PITCHES = np.log([ANN, BEN, CY, DEE, EVE])
_PEOPLE = np.random.default_rng(5).normal(size=(len(_PITCHES), WIDTH))
_PEOPLE = 1.3 * np.sqrt(WIDTH) * np.linalg.qr(_PEOPLE.T)[0].T  # no two are alike


@cache
def drawn_model():
    """It is calibrated for mild shifts, since so few dimensions would otherwise support no lead."""
    backend, views = Backend.fit(drawn_views(300, seed=0), 0.2), drawn_views(40, seed=1, each=3)
    return LrModel(calibrate(backend, views, prior=ShiftPrior(0.05, 0.05)))


class DrawnSystem(PitchSystem):
    def voiceprint(self, recording, speech):
        heard = super().voiceprint(recording, speech)
        noise = np.random.default_rng(zlib.crc32(heard.embedding.tobytes())).normal(size=WIDTH)
        embedding = 1 + _PEOPLE[np.abs(_PITCHES - heard.embedding[1]).argmin()] + 0.3 * noise
        return replace(heard, embedding=embedding.astype(np.float32))

    @property
    def model(self):
        return drawn_model()

    @property
    def fit(self):
        return self.model.fit

"""The stand-in that knows people by their pitch, with real scoring: its embeddings are drawn for each person."""

import zlib
from dataclasses import replace
from functools import cache

import numpy as np

from engine.scoring.backend import Backend
from engine.scoring.fitting import calibrate
from engine.scoring.index import SuspectIndex, prepared
from engine.scoring.strata import Strata
from tests.support.drawn import WIDTH, drawn_views
from tests.support.pitch_system import ANN, BEN, CY, DEE, EVE, PitchSystem

_PITCHES = np.log([ANN, BEN, CY, DEE, EVE])
_PEOPLE = np.random.default_rng(5).normal(size=(len(_PITCHES), WIDTH))
_PEOPLE = 1.3 * np.sqrt(WIDTH) * np.linalg.qr(_PEOPLE.T)[0].T  # no two are alike


@cache
def drawn_scoring():
    fit = calibrate(Backend.fit(drawn_views(300, seed=0), 0.2), drawn_views(40, seed=1, each=3))
    return fit, Strata(fit)


class DrawnSystem(PitchSystem):
    def voiceprint(self, recording, speech):
        heard = super().voiceprint(recording, speech)
        noise = np.random.default_rng(zlib.crc32(heard.embedding.tobytes())).normal(size=WIDTH)
        embedding = 1 + _PEOPLE[np.abs(_PITCHES - heard.embedding[0]).argmin()] + 0.3 * noise
        return replace(heard, embedding=embedding.astype(np.float32))

    def prepared(self, gallery):
        return prepared(drawn_scoring()[0], gallery)

    def index(self, gallery):
        return SuspectIndex(*drawn_scoring(), gallery)

import numpy as np
import pytest

from engine.audio.telephone import reverberate
from engine.speech.reverberation import decay_time_s
from tests.support.laboratory import readers, samples


def test_the_decay_time_follows_the_room_and_not_the_loudness(shared):
    speech = samples(readers(shared)[0][0], 12)

    def in_room(reverberation_s):
        length = round(reverberation_s * 16000)
        tail = np.random.default_rng(0).normal(size=length) * 10 ** (-3 * np.arange(length) / length)
        return decay_time_s(reverberate(speech, tail.astype(np.float32)))

    assert decay_time_s(speech) < 0.25
    assert in_room(0.4) == pytest.approx(0.4, abs=0.08)
    assert in_room(0.8) > in_room(0.4) + 0.1
    assert decay_time_s(speech / 100) == pytest.approx(decay_time_s(speech), rel=0.01)

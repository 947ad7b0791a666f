"""Small clusters in a long call, with embeddings that are drawn so that the truth is known."""

from types import SimpleNamespace

import numpy as np
import pytest

from engine.diarization.scraps import find_scraps
from engine.diarization.segment_plda import SegmentPlda
from engine.diarization.segments import Segments
from engine.scoring.plda import Plda

SIZE = 400
PLDA = SegmentPlda(np.zeros((2, SIZE)), Plda.of(np.zeros(SIZE), np.eye(SIZE), np.eye(SIZE)), np.array([1, 1.6]), 0.0)
ONE_PERSON, UNRELATED = [2, 2, 2], [2, 3, 4]


def scraps(sources, silence=0.01, turns=20, is_wideband=False):
    """Two parties take turns of 1.5 s, and then a third cluster has a segment from each of `sources`."""
    truth = np.r_[np.tile([0, 1], turns), sources]
    places, labels = np.arange(len(truth)), np.minimum(truth, 2)
    segments = Segments(100 * places, 100 * places + 89, 3 * places, 0 * places)
    noise = np.random.default_rng(0).normal(size=(len(truth), SIZE)) * np.sqrt(1.6 / 1.25 / SIZE)
    channel = SimpleNamespace(silence=np.repeat(np.where(labels == 2, silence, 0.01), 100), is_wideband=is_wideband)
    return labels[find_scraps(PLDA, [channel], segments, np.eye(SIZE)[truth] + noise, labels)].tolist()


@pytest.mark.parametrize("sources", [ONE_PERSON, [2]])
def test_a_person_who_speaks_briefly_is_no_scrap(sources):
    assert scraps(sources) == []


def test_segments_that_are_unlike_each_other_are_a_scrap():
    assert scraps(UNRELATED) == [2, 2, 2]


def test_a_recurring_sound_that_may_not_be_speech_is_a_scrap():
    assert scraps(ONE_PERSON, silence=0.09) == [2, 2, 2]


@pytest.mark.parametrize("call", [{"turns": 5}, {"is_wideband": True}])
def test_a_badly_heard_party_of_a_short_call_or_a_room_is_kept(call):
    assert scraps(UNRELATED, silence=0.09, **call) == []

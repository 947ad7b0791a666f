import numpy as np
import pytest

from engine.audio.decode import decode
from engine.audio.telephone import Line, transmit
from engine.domain.recording import RATE
from engine.domain.spans import Spans
from engine.speech.conditions import measure_conditions
from engine.speech.pauses import without_pauses


@pytest.fixture(scope="module")
def speech(shared):
    return without_pauses(decode(shared / "data/speech/librispeech/ls8629-261139.opus").channels[0])[: 20 * RATE]


def heard(speech, noise=None, **line):
    return measure_conditions(transmit(speech, Line(**line), np.random.default_rng(0), noise))


@pytest.mark.parametrize("snr_db", [0, 10, 20])
def test_steady_noise_is_measured(speech, snr_db):
    noise = np.random.default_rng(1).standard_normal(len(speech), dtype=np.float32)
    assert heard(speech, noise, snr_db=snr_db).snr_db == pytest.approx(snr_db, abs=3)


def test_the_band_comes_from_the_sound_and_not_the_sample_rate(speech):
    assert measure_conditions(speech).is_wideband
    assert 3300 < heard(speech).bandwidth_hz <= 4000
    assert heard(speech, band_hz=(300, 1500), codec="none").bandwidth_hz < 2600


def test_clipping_is_found_after_a_codec(speech):
    assert heard(speech).clipped_share < 0.001
    assert heard(speech, clipped_share=0.15).clipped_share > 0.05


@pytest.mark.parametrize("offset", [-0.3, 0.1, 0.5])
@pytest.mark.parametrize("clipped_share", [0, 0.15])
def test_a_dc_offset_changes_no_condition(speech, offset, clipped_share):
    call = transmit(speech, Line(snr_db=20, clipped_share=clipped_share), np.random.default_rng(0))
    call *= 0.05 / call.std()
    call[RATE : 5 * RATE] = 0
    assert measure_conditions(call + offset).as_row() == pytest.approx(measure_conditions(call).as_row(), abs=0.01)


def test_a_call_with_a_dc_offset_is_not_clipped(shared):
    call = without_pauses(decode(shared / "data/hard-calls/dc-offset.wav").channels[0])
    assert measure_conditions(call).clipped_share < 0.001


def test_silence_is_not_net_speech(speech):
    padded = np.concatenate([speech[: 3 * RATE], np.zeros(5 * RATE, np.float32), speech[-3 * RATE :]])
    assert len(without_pauses(padded)) / RATE == pytest.approx(6, abs=0.4)
    assert not len(without_pauses(np.zeros(RATE, np.float32)))


def test_spans_behave_as_sets():
    rng = np.random.default_rng(0)
    for first, second in rng.random((50, 2, 40)) < 0.5:
        one, other = Spans.from_frames(first, 0.1), Spans.from_frames(second, 0.1)
        expected = first | second, first & second, first & ~second
        assert (one | other, one & other, one - other) == tuple(Spans.from_frames(each, 0.1) for each in expected)

import numpy as np
import pytest

from engine.audio.telephone import at_level
from engine.domain.recording import RATE, Recording, SourceFormat
from engine.domain.spans import Spans
from engine.speech.echo import Echo, echo_of, without_echoes
from engine.speech.marks import find_marks_and_echoes
from tests.support.audio_files import during, likeness, talker
from tests.support.line_sounds import LEVEL, delayed, silence, tone

ECHOING = during(at_level(talker(20), LEVEL), (0, 5), (11, 15))
OTHER = during(at_level(talker(20, 190, seed=1), LEVEL), (6.5, 10.5), (16.5, 20))


def echoes_in(samples):
    return find_marks_and_echoes(Recording((samples,), SourceFormat("wav", "pcm_f32le", RATE, 1)))[0][1]


@pytest.mark.parametrize("delay_s", [0.25, 0.4, 0.91])
def test_one_party_s_echo_is_found_and_cancelled_and_the_other_party_is_left_alone(delay_s):
    call = ECHOING + OTHER + delayed(ECHOING, delay_s) / 2
    (echo,) = echoes_in(call)
    assert echo.delay_s == pytest.approx(delay_s, abs=0.02)
    cancelled, _ = without_echoes(call, [echo])
    tail = slice(round(5.05 * RATE), round((5 + delay_s) * RATE))
    assert len(cancelled) == len(call)
    assert cancelled[tail].var() < call[tail].var() / 10
    assert likeness(cancelled, OTHER, 6.5, 10.5) > 0.95


def test_speech_and_a_busy_tone_have_no_echo():
    busy = np.tile(np.r_[tone([480, 620], 0.25), silence(0.25)], 20)
    assert echoes_in(np.r_[ECHOING + OTHER, busy]) == []


def test_an_echo_is_heard_one_delay_after_its_turn_and_only_where_one_was_cancelled():
    assert echo_of(Spans([(1, 3), (8, 9)]), [Echo((0, 6), 0.5)]) == Spans([(1.5, 3.5)])

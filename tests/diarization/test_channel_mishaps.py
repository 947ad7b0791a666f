"""Calls between two readers, with a fault of the line or the recorder. Each must still give the two of them."""

import re

import numpy as np
import pytest

from engine.audio.decode import decode
from engine.audio.noise import room_response
from engine.audio.telephone import Line, at_level, reverberate, transmit
from engine.domain.recording import RATE, Recording, SourceFormat
from engine.domain.spans import Spans
from engine.speech.pauses import without_pauses
from engine.systems.corpus import read_manifest
from tests.support.audio_files import during
from tests.support.line_sounds import LEVEL, delayed

TURNS = Spans((at, at + 4) for at in (0, 9, 18)), Spans((at, at + 4) for at in (4.5, 13.5, 22.5))


@pytest.fixture(scope="module")
def legs(shared):
    sessions = read_manifest(shared / "data/speech/manifest.tsv").eval
    parties = [next(each for each in sessions if each.sex == sex and "libri" in str(each.path)) for sex in "FM"]
    readings = [np.resize(without_pauses(decode(each.path).channels[0]), 27 * RATE) for each in parties]
    return [during(at_level(reading, LEVEL), *turns) for reading, turns in zip(readings, TURNS, strict=True)]


def diarized(system, *channels):
    heard = (transmit(samples, Line(codec="ulaw", snr_db=40), np.random.default_rng(0)) for samples in channels)
    return system.diarize(Recording(tuple(heard), SourceFormat("wav", "pcm_mulaw", 8000, len(channels))))


def assert_the_two_parties(diarization):
    assert len(diarization.voices) == 2
    for voice, turns in zip(diarization.voices, TURNS, strict=True):
        used = Spans.union(diarization.usable_speech(voice))
        assert (used & turns).duration_s > 9
        assert (used - turns.widened(0.5)).duration_s < 0.3


@pytest.mark.parametrize(("delay_s", "gain"), [(0.15, 2), (-0.4, 0.3)])
def test_a_louder_or_an_early_leak_is_no_voice(system, legs, delay_s, gain):
    found = diarized(system, legs[0] + gain * np.roll(legs[1], round(delay_s * RATE)), legs[1])
    assert_the_two_parties(found)
    assert [[bool(turns) for turns in voice.turns] for voice in found.voices] == [[True, False], [False, True]]


@pytest.mark.parametrize(
    ("swapped", "times"), [((8.8, 27), "0:0[89]"), ((8.8, 17.8), "0:0[89].*, 0:1[78]"), ((15.5, 27), "0:1[456]")]
)
def test_parties_who_swap_channels_are_followed_and_a_note_says_when(system, legs, swapped, times):
    moved = during(legs[1] - legs[0], swapped)
    found = diarized(system, legs[0] + moved, legs[1] - moved)
    assert_the_two_parties(found)
    assert re.search(f"swap channels at about {times}", found.notes[0])


def test_an_ordinary_call_has_no_note(system, legs):
    assert diarized(system, *legs).notes == diarized(system, sum(legs)).notes == ()


def test_an_echo_in_a_mix_is_neither_a_voice_nor_overlap(system, legs):
    echo = reverberate(legs[0], room_response(np.random.default_rng(0)))
    found = diarized(system, sum(legs) + delayed(echo, 0.4) * legs[0].std() / echo.std() / 2)
    assert_the_two_parties(found)
    assert "echoes about 0.4 s late" in found.notes[0]

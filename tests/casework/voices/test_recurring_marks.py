"""A fraudster plays 13 s of recorded pitch, and then talks."""

import numpy as np
import pytest
import soxr

from engine.audio.wav import wav_bytes
from engine.domain.recording import RATE
from engine.domain.voices import Role
from tests.support.audio_files import talker
from tests.support.pitch_system import ANN, BEN, CY, EVE, speech

PITCH, PAUSE = talker(13, BEN, seed=77), np.zeros(RATE // 2, np.float32)


@pytest.fixture
def add(workspace, case, tmp_path):
    def add(name, *parts, **options):
        (tmp_path / name).write_bytes(wav_bytes(np.concatenate(parts)))
        exhibit = workspace.exhibits.add(case.id, [tmp_path / name], **options).done[0].exhibit
        workspace.exhibits.analyse([exhibit.id]).all_done()
        return exhibit.id

    return add


def talk(seed):
    return PAUSE, speech(BEN, seed=seed, turn_s=10)


def used_s(workspace, exhibit_id):
    exhibit = workspace.exhibits.get(exhibit_id)
    return workspace.exhibits.conditions(exhibit.case_id)[exhibit.voices[0].id].net_speech_s


@pytest.mark.parametrize("analyse", [False, True])
def test_a_pitch_is_marked_in_both_calls_and_only_it_is_left_out(workspace, add, analyse):
    calls = [add(f"{seed}.wav", PITCH, *talk(seed), analyse=analyse) for seed in (1, 2)]
    for key in calls:
        assert np.ravel(workspace.exhibits.get(key).recurring[0].ranges) == pytest.approx([0, 13], abs=0.5)
        assert used_s(workspace, key) == pytest.approx(10, abs=0.7)


def test_a_pitch_that_is_played_faster_is_the_same_audio(workspace, add):
    add("1.wav", PITCH, *talk(1))
    second = add("2.wav", soxr.resample(PITCH, 1.04 * RATE, RATE), *talk(2))
    assert used_s(workspace, second) == pytest.approx(10, abs=0.7)


def test_a_third_call_changes_nothing_in_the_first_two(workspace, add):
    calls = [add(f"{seed}.wav", PITCH, *talk(seed)) for seed in (1, 2)]
    before = list(map(workspace.exhibits.get, calls))
    add("3.wav", np.zeros(999, np.float32), PITCH, *talk(3))
    assert list(map(workspace.exhibits.get, calls)) == before


def test_an_excerpt_takes_nothing_from_its_call(workspace, add):
    add("excerpt.wav", PITCH)
    assert used_s(workspace, add("call.wav", PITCH, *talk(1))) == pytest.approx(23, abs=0.2)


def test_a_voice_that_is_only_a_recording_is_marked_and_can_still_be_searched(workspace, add):
    for person in ANN, CY, EVE:
        key = add(f"{person}.wav", PITCH, PAUSE, speech(person, seed=0, turn_s=8))
    assert workspace.exhibits.get(key).recurring[0].duration_s > 12
    assert used_s(workspace, key) == pytest.approx(13, abs=0.2)


def test_the_mark_outlasts_undoing_an_earlier_edit_and_finding_the_voices_again(workspace, add):
    first = workspace.exhibits.get(add("1.wav", PITCH, *talk(1)))
    workspace.edits.set_role(first.voices[0].id, Role.TARGET)
    add("2.wav", PITCH, *talk(2))
    workspace.edits.undo(first.id)
    workspace.edits.set_speakers(first.id, 1)
    assert workspace.exhibits.get(first.id).recurring[0].duration_s > 12


def test_a_faster_copy_of_a_known_recording_is_no_lead(workspace, case, suspects, add):
    add("faster.wav", soxr.resample(speech(BEN, seed=100), 1.03 * RATE, RATE))
    add("another.wav", soxr.resample(speech(BEN, seed=101), 1.03 * RATE, RATE))
    faster, another = workspace.searches.run(case.id).voices
    assert [any(one.lead for one in voice.candidates) for voice in (faster, another)] == [False, True]

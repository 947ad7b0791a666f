"""Long recordings are kept in a file. Here the limit is lowered, so that short ones are."""

import tempfile
from pathlib import Path

import numpy as np
import pytest

from engine.audio.decode import decode
from engine.casework.suspects.enrolment import KnownRecording
from engine.casework.workspace import Workspace
from engine.domain.errors import VoxcaseError
from engine.domain.recording import RATE
from engine.domain.spans import Spans
from engine.runtime import scratch
from engine.runtime.folders import RESOURCES
from engine.speech.conditions import measure_conditions
from engine.speech.pauses import without_pauses
from tests.support.audio_files import decoded, during, sndfile, talker

PARTIES = np.stack([during(talker(8), (0, 2), (4.2, 6)), during(talker(8, 190, seed=1), (2.2, 4), (6.2, 8))], axis=1)


@pytest.fixture
def lower_the_limit(monkeypatch):
    return lambda: monkeypatch.setattr(scratch, "_MOST_IN_MEMORY", 1000)


@pytest.mark.parametrize("gain", [1, 3000])
def test_a_recording_in_a_file_gives_the_same_samples_and_conditions(tmp_path, lower_the_limit, gain):
    def results():
        recording = decoded(tmp_path, "a.wav", sndfile(gain * PARTIES, subtype="FLOAT"))
        speech = without_pauses(recording.cut((Spans([(0, 2.5), (4, 6)]), Spans([(6, 9)]))))
        return [*recording.channels, speech, measure_conditions(speech).as_row()]

    in_memory = results()
    lower_the_limit()
    in_a_file = results()
    assert all(part.pages for part in in_a_file[:3])
    for ours, theirs in zip(in_a_file, in_memory, strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_what_was_cut_off_does_not_come_back(lower_the_limit):
    lower_the_limit()
    long = scratch.TEMPORARY.buffer()
    long.extend(np.ones(5000, np.float32))
    long.resize(10)
    long.resize(4000)
    assert long.samples().tolist() == [1] * 10 + [0] * 3990


def test_each_open_workspace_keeps_its_long_recordings_to_itself(tmp_path, lower_the_limit, monkeypatch, system):
    lower_the_limit()
    folders, nameless_file = [], scratch.nameless_file
    monkeypatch.setattr(scratch, "nameless_file", lambda folder: folders.append(folder) or nameless_file(folder))
    interview = RESOURCES / "demo/interviews/synthetic-caspar-feignwell.opus"
    with Workspace(tmp_path / "first", system) as first, Workspace(tmp_path / "second", system) as second:
        for workspace in first, second:
            workspace.suspects.enrol([KnownRecording("Caspar", interview)]).all_done()
            assert set(folders) == {workspace.folder.resolve()}
            assert len(folders) >= 3  # the recording, the voice's speech, and that without its pauses
            folders.clear()
        decode(interview)
        assert folders == [Path(tempfile.gettempdir())]


def test_no_room_for_a_long_recording_is_explained(tmp_path, lower_the_limit, monkeypatch):
    lower_the_limit()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    with pytest.raises(VoxcaseError, match=r"cannot be kept in .*gone.*TMPDIR"):
        scratch.TEMPORARY.buffer().extend(np.ones(RATE, np.float32))

"""The real Whisper, on the demonstration's calls."""

import pytest

from engine.casework import access
from engine.casework.workspace import Workspace
from engine.domain.errors import Cancelled
from engine.domain.voices import Sex
from engine.runtime.folders import RESOURCES
from tests.support.locked import HALE, leaks
from tests.support.pitch_system import ANN, BEN, PitchSystem

CALL = RESOURCES / "demo/calls/synthetic-bank-security.wav"


@pytest.fixture
def workspace(tmp_path, transcriber_models):
    with Workspace(tmp_path / "home", PitchSystem(), transcriber_models) as opened:
        yield opened


def test_a_call_is_transcribed_found_and_not_transcribed_twice(workspace, system, case):
    workspace.use_system(system)
    ids = [one.exhibit.id for one in workspace.exhibits.add(case.id, [CALL]).all_done()]
    assert len(workspace.transcripts.make(ids).all_done()) == 1
    read = workspace.transcripts.get(ids[0])
    caller = next(one for one in read.exhibit.voices if any(a < 27.9 < b for a, b in one.voice.timeline))
    assert read.identified_language(caller) == "English"
    assert caller.label in [hit.voice for hit in workspace.transcripts.find.phrase("security team").items]
    assert workspace.transcripts.make(ids).all_done() == ()
    assert workspace.custody.verify().problems == ()


def test_leads_come_first_and_a_cancelled_run_resumes(workspace, suspects, case, add_call, monkeypatch):
    monkeypatch.setattr("engine.casework.transcripts.transcribing.cores", lambda: 1)
    calls = [add_call("ann.wav", ANN, seed=1), add_call("ben.wav", BEN, seed=2)]
    ids = [call.id for call in calls]
    for call in calls:
        workspace.edits.describe(call.voices[0].id, Sex.UNKNOWN, "English")
    workspace.searches.run(case.id, ids[1:])

    def stop_after_one(stage, done, total):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        workspace.transcripts.make(ids, stop_after_one)
    assert workspace.transcripts.transcribed(case.id) == ids[1:]
    assert [one.id for one in workspace.transcripts.make(ids).all_done()] == ids[:1]
    assert workspace.transcripts.get(ids[0]).document.transcript.languages[0].by_user


def test_a_locked_workspace_makes_finds_and_exports_a_transcript_and_shows_none_of_it(
    workspace, system, case, transcriber_models, tmp_path
):
    workspace.close()
    access.lock(workspace.folder, HALE)
    with Workspace(workspace.folder, system, transcriber_models, credentials=HALE) as locked:
        (added,) = locked.exhibits.add(case.id, [CALL]).all_done()
        assert len(locked.transcripts.make([added.exhibit.id]).all_done()) == 1
        assert locked.transcripts.find.phrase("security team").items
        locked.transcripts.export(added.exhibit.id, tmp_path / "call.txt")
        assert "security" in (tmp_path / "call.txt").read_text(encoding="utf-8").lower()
        assert leaks([locked.folder], ["security", "Security"]) == []
        assert locked.custody.verify().problems == ()

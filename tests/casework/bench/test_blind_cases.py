"""No score for a blind case's recordings gets out, by any of the ways that the ledger knows."""

import sqlite3
from contextlib import closing

import pytest

from engine.casework.suspects.enrolment import KnownRecording
from engine.casework.workspace import Workspace
from engine.domain.errors import VoxcaseError
from engine.domain.notes import Blind
from tests.support.pitch_system import BEN, DEE, PitchSystem, record


@pytest.fixture
def case(workspace):
    return workspace.cases.create("Operation Heron", blind=True)


def runs(workspace):
    with closing(sqlite3.connect(next(workspace.folder.glob("*.db")))) as db:
        return db.execute("SELECT count(*) FROM runs").fetchone()[0]


def seal(workspace, voice, suspect):
    notes = workspace.notes.begin(voice.id, suspect.id)
    workspace.notes.conclude(notes.id, "They sound alike.")
    return workspace.notes.seal(notes.id)


def test_nothing_is_scored_until_every_begun_note_is_sealed(workspace, case, call, add_call, suspects):
    add_call("second.wav", BEN, seed=3)
    caller, before = call.voice("V2"), runs(workspace)
    scorings = (
        lambda: workspace.searches.run(case.id),
        lambda: workspace.links.run(case.id),
        lambda: workspace.comparisons.run(caller.id, suspects["Ben"].id),
    )
    workspace.notes.begin(caller.id, suspects["Ann"].id)
    seal(workspace, caller, suspects["Ben"])
    for score in scorings:
        with pytest.raises(Blind, match="Operation Heron"):
            score()
    assert (runs(workspace), workspace.comparisons.all(), workspace.searches.leads(case.id)) == (before, [], [])
    seal(workspace, caller, suspects["Ann"])
    workspace.searches.run(case.id)
    assert "Ben Birtle" in [lead.candidate.name for lead in workspace.searches.leads(case.id)]
    workspace.notes.begin(caller.id, suspects["Cy"].id)
    assert not workspace.cases.get(case.id).is_blind
    assert workspace.custody.verify().problems == ()


def test_a_copy_in_another_case_is_not_scored_and_other_calls_are(workspace, call, suspects, tmp_path):
    other = workspace.cases.create("Operation Wren")
    paths = [tmp_path / "calls" / "call.wav", record(tmp_path / "own.wav", BEN, seed=4)]
    copy, own = (one.exhibit for one in workspace.exhibits.add(other.id, paths).all_done())
    with pytest.raises(Blind, match="Operation Heron"):
        workspace.searches.run(other.id, [copy.id])
    assert workspace.searches.run(other.id, [own.id]).voices[0].candidates[0].name == "Ben Birtle"


@pytest.mark.parametrize("is_blind", [True, False])
def test_enrolment_says_nothing_of_a_blind_recording(workspace, case, add_call, suspects, tmp_path, is_blind):
    add_call("dan.wav", DEE, seed=5)
    if not is_blind:
        workspace.cases.reveal(case.id)
    known = [
        KnownRecording("Dan Dyer", record(tmp_path / "interview.wav", DEE, seed=6)),
        KnownRecording("The caller", tmp_path / "calls" / "dan.wav"),
        KnownRecording("Dan Dwyer", record(tmp_path / "later.wav", DEE, seed=7)),
    ]
    notices = [text for one in known for text in workspace.suspects.enrol([one]).all_done()[0].notices if "LR" in text]
    assert any("dan.wav, of the case" in text for text in notices) != is_blind
    assert any("The caller" in text for text in notices) != is_blind


def test_a_scored_recording_cannot_join_a_blind_case_by_import_or_by_transfer(
    workspace, case, call, suspects, tmp_path
):
    workspace.custody.export_case(case.id, tmp_path / "blind.zip")
    with Workspace(tmp_path / "analyst", PitchSystem()) as theirs:
        theirs.suspects.enrol([KnownRecording("Ben", tmp_path / "known" / "Ben Birtle.wav")]).all_done()
        searched = theirs.cases.create("Searched")
        theirs.exhibits.add(searched.id, [tmp_path / "calls" / "call.wav"]).all_done()
        theirs.searches.run(searched.id)
        theirs.custody.export_case(searched.id, tmp_path / "searched.zip")
        late = theirs.exhibits.add(theirs.cases.create("Late", blind=True).id, [tmp_path / "calls" / "call.wav"])
        assert "already has scores for it" in late.failures[0].message
        with pytest.raises(Blind):
            theirs.custody.import_case(tmp_path / "blind.zip")
    with pytest.raises(Blind):
        workspace.custody.import_case(tmp_path / "searched.zip")
    with Workspace(tmp_path / "expert", PitchSystem()) as fresh:
        assert fresh.custody.import_case(tmp_path / "blind.zip").is_blind


def test_blindness_can_be_ended_once_and_that_is_logged(workspace, case):
    assert not workspace.cases.reveal(case.id).is_blind
    assert "blindness ended" in [entry.action for entry in workspace.custody.audit()]
    with pytest.raises(VoxcaseError, match="is not blind"):
        workspace.cases.reveal(case.id)

"""The ledger is filled from casework that version 0.1.0 did. `casework-0.1.0/make.py` tells what that was."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from engine.casework.backup import restore
from engine.casework.workspace import Workspace
from engine.domain.workspace import Review
from tests.support.drawn_system import DrawnSystem
from tests.support.linked_case import disclosure
from tests.support.reports import text

RELEASED = Path(__file__).with_name("casework-0.1.0")


@pytest.fixture
def workspace(tmp_path):
    assert restore(RELEASED / "backup.zip", tmp_path / "home").problems == ()
    with Workspace(tmp_path / "home", DrawnSystem()) as opened:
        yield opened


def voice_id(workspace, name):
    return workspace.exhibits.find(name, workspace.cases.all()[0].id).voices[0].id


def test_results_keep_their_standing_and_follow_the_new_rule(workspace):
    (case,), (search,), (comparison,) = workspace.cases.all(), workspace.searches.all(), workspace.comparisons.all()
    (lead,) = workspace.searches.leads(case.id)
    assert (search.outdated, comparison.outdated, workspace.links.get(case.id).outdated) == (False, False, True)
    assert (lead.candidate.name, lead.review, lead.outdated) == ("Cy", Review.FOLLOW_UP, False)
    workspace.edits.exclude(workspace.suspects.recordings(workspace.suspects.get("The caller").id)[0].id, (1, 1.1), "x")
    assert (workspace.searches.all()[0].outdated, workspace.searches.leads(case.id)[0].outdated) == (True, False)


def test_a_report_discloses_the_old_note_at_enrolment_and_the_old_dissent(workspace):
    words = disclosure(workspace, voice_id(workspace, "c1.wav"), workspace.suspects.get("Cy"))
    assert "The suspect was found by voice" in words
    assert "The suspect The value was not kept Rank 1 of 2 unsolved voices" in words
    assert all(part in words for part in ("A click Yes", "The call is too short.", "No link", "Rank 1 of 2 "))


def test_a_caller_who_was_kept_has_the_edits_of_that_time(workspace):
    words = disclosure(workspace, voice_id(workspace, "c1.wav"), workspace.suspects.get("The caller"))
    assert "A cough Yes" in words
    assert workspace.custody.verify().problems == ()


def test_the_old_draft_goes_on(workspace):
    (draft,) = workspace.drafts.all()
    assert text(workspace.drafts.preview(draft.id)).count("The call is too short.") == 1


def test_a_row_that_was_altered_before_the_upgrade_still_fails_verification(tmp_path):
    with ZipFile(RELEASED / "backup.zip") as backup:
        backup.extractall(tmp_path, [name for name in backup.namelist() if name != "voxcase.json"])
    with closing(sqlite3.connect(tmp_path / "workspace.db")) as db, db:
        db.execute("UPDATE search_inputs SET basis = 'other' WHERE rowid = 1")
    with Workspace(tmp_path, DrawnSystem("upgraded")) as workspace:
        (problem,) = workspace.custody.verify().problems
    assert "was altered outside Voxcase" in problem


def test_an_exported_case_brings_its_scores(tmp_path):
    path = Path(shutil.copy(RELEASED / "case.zip", tmp_path))
    with ZipFile(RELEASED / "backup.zip") as backup, ZipFile(path, "a") as exported:
        for name in (name for name in backup.namelist() if name.startswith("originals/")):
            exported.writestr(name, backup.read(name))
    with Workspace(tmp_path / "home", DrawnSystem()) as workspace:
        workspace.custody.import_case(path)
        caller = workspace.links.run(workspace.cases.all()[0].id).callers[0].members[0].voice
        words = disclosure(workspace, voice_id(workspace, "c1.wav"), workspace.links.keep(caller.id))
        assert all(part in words for part in ("Search Q1-V1", "Comparison Q1-V1", "Person 1", "Linking K1-V1"))
        assert workspace.custody.verify().problems == ()

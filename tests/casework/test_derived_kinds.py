"""Staleness, search, export, erasure and verification treat any kind of derived record alike."""

import json
import sqlite3
import zipfile
from contextlib import closing

import pytest

from engine.casework.derived_kinds import every_kind
from engine.casework.workspace import Workspace
from engine.domain.errors import BadInput
from engine.domain.repairs import Repair
from engine.domain.voices import Role
from tests.support.notes import PRIVATE_NOTE, add_note, found, notes, register
from tests.support.pitch_system import ANN, PitchSystem


@pytest.fixture(autouse=True)
def _kinds(monkeypatch):
    register(monkeypatch)


def test_kinds_are_found_in_their_folders_and_voiceprints_never_leave():
    assert every_kind()["landmarks"].exported
    assert not every_kind()["voiceprint"].exported and not every_kind()["voiceprint"].disclosed


def test_a_record_lasts_as_long_as_its_basis(workspace, call):
    first, second = call.voices
    for text, voice in ("audio", None), ("first", first), ("second", second):
        assert add_note(workspace, call, text, voice)
    workspace.edits.exclude(call.id, (4, 5), "a radio")
    assert notes(workspace, call) == ["audio", "first"]
    assert not add_note(workspace, call, "computed before the edit", second)
    workspace.edits.set_role(first.id, Role.OTHER_PARTY)
    assert notes(workspace, call) == ["audio"]
    assert not add_note(workspace, call, "of an other party", first)
    workspace.exhibits.repair(call.id, Repair(speed=0.9))
    assert not add_note(workspace, call, "computed before the repair")
    assert (notes(workspace, call), found(workspace, "audio")) == ([], [])
    assert workspace.custody.verify().problems == ()


def test_each_model_has_one_record_and_words_find_it(workspace, case, call, add_call):
    add_note(workspace, call, "a first try")
    add_note(workspace, call, "bring the parcel")
    add_note(workspace, call, "bring the pencil", model="other")
    add_note(workspace, add_call("other.wav", ANN, seed=5), "the parcels came")
    assert notes(workspace, call) == found(workspace, "bring") == ["bring the parcel", "bring the pencil"]
    assert found(workspace, "the", "parcel", among={call.id}) == ["bring the parcel"]
    assert found(workspace, "parcel") == ["bring the parcel", "the parcels came"]
    assert found(workspace, "try") == found(workspace, "the", among={"another"}) == found(workspace) == []


def test_only_exported_kinds_travel_and_they_are_indexed_again(workspace, case, call, tmp_path, monkeypatch):
    add_note(workspace, call, "bring the parcel", call.voices[1])
    add_note(workspace, call, "secret", kind=PRIVATE_NOTE)
    workspace.custody.export_case(case.id, path := tmp_path / "case.zip")
    with zipfile.ZipFile(path) as archive:
        assert [row["kind"] for row in json.loads(archive.read("voxcase.json"))["rows"]["derived"]] == [
            "landmarks",
            "note",
        ]
    with Workspace(tmp_path / "elsewhere", PitchSystem()) as elsewhere:
        with monkeypatch.context() as earlier_version, pytest.raises(BadInput, match="newer version"):
            earlier_version.delitem(every_kind(), "note")
            elsewhere.custody.import_case(path)
        elsewhere.custody.import_case(path)
        assert found(elsewhere, "parcel") == ["bring the parcel"]
        assert elsewhere.custody.verify().problems == ()


def test_erasing_the_exhibit_leaves_no_word_in_any_file(workspace, call):
    def on_disk():
        files = (path for path in workspace.folder.rglob("*") if path.is_file() and path.suffix != ".db-shm")
        return any(b"zugzwang" in path.read_bytes() for path in files)

    add_note(workspace, call, " ".join(f"zugzwang{number}" for number in range(2000)))
    assert on_disk()
    assert workspace.custody.erase_exhibits([call.id]).finished
    assert not on_disk()
    assert workspace.custody.verify().problems == ()


@pytest.mark.parametrize(
    ("script", "problem"),
    [
        ("UPDATE derived SET data = x'00' WHERE kind = 'note'", "The note "),
        ("DELETE FROM derived_terms WHERE term = 'parcel'", "The index of the words in the note "),
    ],
)
def test_verification_finds_an_altered_record_or_index(workspace, call, script, problem):
    add_note(workspace, call, "bring the parcel")
    with closing(sqlite3.connect(workspace.folder / "workspace.db")) as db, db:
        db.execute(script)
    (sentence,) = workspace.custody.verify().problems
    assert sentence.startswith(problem) and sentence.endswith("was altered.")

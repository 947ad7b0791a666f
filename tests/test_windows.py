"""What only Windows does: access lists, files that cannot go while open or read-only, and network paths."""

import os

import pytest

from engine.casework.workspace import Workspace
from engine.domain.errors import WorkspaceUnavailable
from engine.runtime.files import nameless_file, remove, write_atomically
from engine.runtime.unfinished import scratch_folder
from tests.support.pitch_system import ANN, BEN, PitchSystem, record
from tests.support.platforms import forbidden_on_windows, windows_only

pytestmark = windows_only


@pytest.fixture
def workspace(tmp_path):
    with Workspace(tmp_path / "Asservate ü 王", PitchSystem()) as workspace:
        workspace.exhibits.add(workspace.cases.create("Heron").id, [record(tmp_path / "call.wav", BEN)]).all_done()
        yield workspace


def original(workspace):
    (path,) = (workspace.folder / "originals").iterdir()
    return path


def test_saving_into_a_forbidden_folder_fails_at_once(tmp_path):
    with forbidden_on_windows(tmp_path):
        assert os.access(tmp_path, os.W_OK)  # which is why `mkstemp` would go on trying
        for save in (
            lambda: write_atomically(tmp_path / "report.pdf", b""),
            lambda: nameless_file(tmp_path),
            scratch_folder(tmp_path).__enter__,
        ):
            with pytest.raises(PermissionError):
                save()


def test_a_folder_of_read_only_evidence_is_removed(workspace):
    workspace.close()
    assert not os.access(original(workspace), os.W_OK)
    assert remove(workspace.folder) and not workspace.folder.exists()


def test_a_workspace_in_a_forbidden_folder_verifies_and_refuses_changes(workspace):
    workspace.close()
    with forbidden_on_windows(workspace.folder), Workspace(workspace.folder, PitchSystem()) as opened:
        assert (opened.custody.verify().originals, opened.custody.verify().problems) == (1, ())
        with pytest.raises(WorkspaceUnavailable, match="read-only"):
            opened.cases.create("Wren")


@pytest.mark.parametrize("is_damaged", [False, True])
def test_an_original_that_is_open_does_not_end_an_import(workspace, tmp_path, is_damaged):
    files = [tmp_path / "call.wav", record(tmp_path / "other.wav", ANN)]
    if is_damaged:
        original(workspace).chmod(0o600)
        original(workspace).write_bytes(b"damaged")
    with original(workspace).open("rb"):
        batch = workspace.exhibits.add(workspace.cases.create("Wren").id, files)
    assert len(batch.done) == 2 - is_damaged
    assert ["Close any program" in failure.message for failure in batch.failures] == [True] * is_damaged


def test_an_erased_original_that_was_open_goes_once_it_is_closed(workspace):
    (exhibit,) = workspace.exhibits.of_case(workspace.cases.all()[0].id)
    with (path := original(workspace)).open("rb"):
        assert not workspace.custody.erase_exhibits([exhibit.id]).finished
        assert not list((workspace.folder / "scrubs").iterdir())
    Workspace(workspace.folder).close()
    assert not path.exists()


def test_a_workspace_opens_by_its_extended_path(workspace):
    with Workspace(f"\\\\?\\{workspace.folder}") as opened:
        assert [case.title for case in opened.cases.all()] == ["Heron"]

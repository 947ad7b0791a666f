"""A bundle carries the derived records of the kinds that are disclosed."""

import zipfile

from engine.casework.workspace import Workspace
from tests.support.notes import PRIVATE_NOTE, add_note, found, notes, register


def test_disclosed_kinds_arrive_unless_they_rest_on_a_later_edit(
    workspace, report, call, caller, tmp_path, monkeypatch
):
    register(monkeypatch)
    add_note(workspace, call, "bring the parcel")
    add_note(workspace, call, "secret", kind=PRIVATE_NOTE)
    add_note(workspace, call, "of the caller", caller)
    workspace.disclosure.export(report.id, tmp_path / "first.zip", encrypted=False)
    workspace.edits.exclude(call.id, call.speech(caller)[0].ranges[0], "later")
    edited = workspace.exhibits.find("call.wav")
    assert add_note(workspace, edited, "after the report", edited.voice(caller.label))
    workspace.disclosure.export(report.id, tmp_path / "second.zip", encrypted=False)

    with zipfile.ZipFile(tmp_path / "second.zip") as second:
        files = [second.read(name) for name in second.namelist() if name.startswith("derived/")]
    assert files == [b'{"text":"bring the parcel"}']
    with Workspace(tmp_path / "defence", "missing") as defence:
        (exhibit,) = defence.exhibits.of_case(defence.disclosure.open(tmp_path / "first.zip").id)
        assert notes(defence, exhibit) == found(defence, "the") == ["bring the parcel", "of the caller"]
        assert defence.custody.verify().problems == ()

import json
import zipfile

import pytest

from engine.casework.backup import restore
from engine.casework.workspace import Workspace
from engine.domain.errors import Cancelled, VoxcaseError
from tests.support.pitch_system import PitchSystem
from tests.support.platforms import has_mode


@pytest.fixture
def report(workspace, case, suspects, call):
    workspace.edits.exclude(call.id, (4, 5), "a radio")
    return workspace.reports.issue(workspace.searches.run(case.id).id)


@pytest.fixture
def elsewhere(tmp_path):
    with Workspace(tmp_path / "elsewhere", PitchSystem()) as opened:
        yield opened


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in entries.items():
            archive.writestr(name, change(name, data))


def test_a_restored_backup_is_the_same_workspace(workspace, case, report, tmp_path):
    workspace.custody.back_up(tmp_path / "backup.zip")
    assert has_mode(tmp_path / "backup.zip", 0o600)
    assert restore(tmp_path / "backup.zip", tmp_path / "restored").problems == ()
    with Workspace(tmp_path / "restored", PitchSystem()) as restored:
        assert restored.custody.audit()[:-1] == workspace.custody.audit()[:-1]  # “restored” against “written”
        assert restored.reports.pdf(report.number) == workspace.reports.pdf(report.number)
        assert restored.searches.run(case.id).voices == workspace.searches.get(report.search_id).voices


def test_a_restore_overwrites_nothing_and_an_altered_backup_leaves_nothing(workspace, call, tmp_path):
    workspace.custody.back_up(backup := tmp_path / "backup.zip")
    with pytest.raises(VoxcaseError, match="not empty"):
        restore(backup, workspace.folder)
    rewrite(backup, lambda name, data: data + b"!" * name.startswith("originals"))
    with pytest.raises(VoxcaseError, match=r"originals/\w+ in it was altered"):
        restore(backup, tmp_path / "restored")
    assert not list(tmp_path.glob("restored*"))


def test_a_cancelled_backup_leaves_the_earlier_one(workspace, call, tmp_path):
    def cancel(*_):
        raise Cancelled

    (tmp_path / "backup.zip").write_text("earlier")
    with pytest.raises(Cancelled):
        workspace.custody.back_up(tmp_path / "backup.zip", cancel, force=True)
    assert [path.read_text() for path in tmp_path.glob("backup*")] == ["earlier"]


def test_a_case_travels_with_its_edits_and_reports_and_without_suspects(workspace, case, report, elsewhere, tmp_path):
    workspace.custody.export_case(case.id, path := tmp_path / "case.zip")
    assert b"Birtle" not in zipfile.ZipFile(path).read("voxcase.json")
    assert elsewhere.custody.import_case(path) == case
    (exhibit,) = elsewhere.exhibits.of_case(case.id)
    assert [exhibit] == workspace.exhibits.of_case(case.id)
    assert elsewhere.reports.pdf(report.id) == workspace.reports.pdf(report.id)
    assert elsewhere.searches.get(report.search_id).voices[1].candidates[0].name == "(in another workspace)"
    assert (elsewhere.suspects.count(), elsewhere.exhibits.conditions(case.id)) == (0, {})
    assert elsewhere.custody.holds(exhibit.id)
    assert elsewhere.edits.undo(exhibit.id).exclusions == ()
    assert elsewhere.custody.verify().problems == ()
    with pytest.raises(VoxcaseError, match="already has that case"):
        elsewhere.custody.import_case(path)


def test_an_imported_case_can_take_another_title(workspace, case, elsewhere, tmp_path):
    workspace.custody.export_case(case.id, tmp_path / "case.zip")
    elsewhere.cases.create(case.title)
    with pytest.raises(VoxcaseError, match="another title"):
        elsewhere.custody.import_case(tmp_path / "case.zip")
    assert elsewhere.custody.import_case(tmp_path / "case.zip", "Heron (north)").title == "Heron (north)"


def test_a_faulty_case_file_changes_nothing(workspace, case, call, elsewhere, tmp_path):
    ours = elsewhere.cases.create("Ours")
    head = elsewhere.head
    for fault in [
        lambda manifest: manifest.update(format=2),
        lambda manifest: manifest.update(kind="backup"),
        lambda manifest: manifest["rows"].pop("voices"),
        lambda manifest: manifest["rows"]["cases"][0].update(id=""),
        lambda manifest: manifest["rows"]["exhibits"][0].update(case_id=ours.id),
        lambda manifest: manifest["rows"]["exhibits"][0].update(sha256="../workspace.db"),
        lambda manifest: manifest["rows"]["exhibits"][0].update(facts="{}"),
        lambda manifest: manifest["rows"]["voices"][0].update(role="witness"),
        lambda manifest: manifest["rows"]["voices"][0].update(extra=1),
        lambda manifest: manifest["rows"]["voices"][0].update(language=["a"]),
    ]:
        workspace.custody.export_case(case.id, path := tmp_path / "case.zip", force=True)
        manifest = json.loads(zipfile.ZipFile(path).read("voxcase.json"))
        fault(manifest)
        rewrite(path, lambda name, data, manifest=manifest: json.dumps(manifest) if name == "voxcase.json" else data)
        with pytest.raises(VoxcaseError, match=r"case\.zip: "):
            elsewhere.custody.import_case(path)
    assert (elsewhere.head, list((elsewhere.folder / "originals").iterdir())) == (head, [])

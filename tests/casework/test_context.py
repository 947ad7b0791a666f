from engine.casework.workspace import Workspace
from tests.support.pitch_system import BEN, PitchSystem, record


def test_a_change_of_system_does_not_reach_work_that_is_under_way(workspace, case, tmp_path):
    first, second = workspace.system, PitchSystem("second")
    calls = [record(tmp_path / f"{seed}.wav", BEN, seed=seed) for seed in range(2)]
    workspace.exhibits.add(case.id, calls, analyse=True, progress=lambda *_: workspace.use_system(second)).all_done()
    assert (first.embedded, second.embedded, workspace.system) == (2, 0, second)


def test_two_people_in_one_folder_are_each_named_in_the_log(workspace):
    with Workspace(workspace.folder, actor="s.field") as colleagues:
        colleagues.cases.create("Kite")
        workspace.cases.create("Heron")
    assert [entry.actor for entry in workspace.custody.audit()] == ["s.field", "dc.hale"]

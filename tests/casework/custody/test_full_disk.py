"""The workspace is on a small file system of its own, which really fills."""

import errno
import os
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from engine.casework import access
from engine.casework.backup import restore
from engine.casework.workspace import Workspace
from engine.domain.errors import BadInput, WorkspaceUnavailable
from forensic_app.cli.main import main
from tests.support.locked import HALE
from tests.support.pitch_system import BEN, record

LEAVES_A_COMMIT_IN_THE_LOG = """
import os, sys
from engine.casework.workspace import Workspace
workspace = Workspace(sys.argv[1])
workspace.cases.create("Wren")
os._exit(0)
"""


@pytest.fixture
def disk(tmp_path):
    (folder := tmp_path / "disk").mkdir()
    if sys.platform != "linux" or subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "none", folder]).returncode:
        pytest.skip("needs the right to mount a file system")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk):
    with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)), (disk / "filler").open("ab") as filler:
        filler.write(bytes(5 << 20))
    assert shutil.disk_usage(disk).free == 0


def make_workspace(home, tmp_path):
    with Workspace(home) as workspace:
        workspace.exhibits.add(workspace.cases.create("Heron").id, [record(tmp_path / "call.wav", BEN)]).all_done()
    return home


@pytest.mark.parametrize("was_killed", [False, True])
def test_a_full_disk_still_verifies_lists_and_backs_up(disk, tmp_path, was_killed):
    home, titles = make_workspace(disk / "home", tmp_path), {"Heron"}
    if was_killed:
        subprocess.run([sys.executable, "-c", LEAVES_A_COMMIT_IN_THE_LOG, home], check=True)
        titles.add("Wren")

    def voxcase(*arguments, status=0):
        fill(disk)
        result = CliRunner().invoke(main, ["--home", str(home), *map(str, arguments)])
        assert result.exit_code == status, result.output
        return result.output

    assert "Intact" in voxcase("verify")
    assert all(title in voxcase("cases", "list") for title in titles)
    assert "call.wav" in voxcase("exhibits", "list")
    assert "disk" in voxcase("import", record(tmp_path / "more.wav", BEN, seed=2), "--case", "Heron", status=1)
    for name in ("first", "second"):
        voxcase("backup", tmp_path / f"{name}.zip")
        assert restore(tmp_path / f"{name}.zip", tmp_path / name).problems == ()
        with Workspace(tmp_path / name) as restored:
            assert {case.title for case in restored.cases.all()} == titles
    assert voxcase("audit").count("backup written") == 2


def test_a_workspace_opened_on_a_full_disk_takes_changes_once_there_is_room(disk, tmp_path):
    make_workspace(disk / "home", tmp_path)
    fill(disk)
    with Workspace(disk / "home") as workspace:
        with pytest.raises(WorkspaceUnavailable, match="disk is full"):
            workspace.cases.create("Wren")
        (disk / "filler").unlink()
        workspace.cases.create("Wren")
        assert (len(workspace.cases.all()), workspace.custody.verify().problems) == (2, ())


def test_a_locked_workspace_on_a_full_disk_verifies_and_backs_up(disk, tmp_path):
    access.lock(make_workspace(disk / "home", tmp_path), HALE)
    fill(disk)
    with Workspace(disk / "home", credentials=HALE) as workspace:
        workspace.custody.consulted("case", workspace.cases.all()[0].id)
        assert workspace.custody.verify().problems == ()
        workspace.stating(recipient="The safe").custody.back_up(tmp_path / "backup.zip")
    assert restore(tmp_path / "backup.zip", tmp_path / "restored", credentials=HALE).problems == ()


def test_locking_without_room_for_a_copy_changes_nothing(disk, tmp_path):
    make_workspace(disk / "home", tmp_path)
    (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - 200_000))
    with pytest.raises(WorkspaceUnavailable, match="room"):
        access.lock(disk / "home", HALE)
    with Workspace(disk / "home") as workspace:
        assert workspace.custody.verify().problems == ()


def test_a_backup_onto_a_full_disk_blames_that_disk(disk, tmp_path):
    fill(disk)
    with Workspace(make_workspace(tmp_path / "home", tmp_path)) as workspace, pytest.raises(BadInput, match="No space"):
        workspace.custody.back_up(disk / "backup.zip")
    assert [path.name for path in disk.iterdir()] == ["filler"]

import errno
import itertools
import os
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from engine.casework.workspace import Workspace
from engine.domain.errors import WorkspaceUnavailable
from tests.support.crashes import KINDS, Crashes
from tests.support.pitch_system import BEN, PitchSystem, record
from tests.support.platforms import posix_only


@pytest.fixture
def crashes(tmp_path):
    return Crashes(tmp_path)


def command(*arguments):
    """As an ordinary user: root would write to a read-only folder."""
    is_root = os.name == "posix" and os.geteuid() == 0
    ordinary = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if is_root else []
    if ordinary and not shutil.which("setpriv"):
        pytest.skip("needs setpriv when run as root")
    line = [*ordinary, sys.executable, "-m", "forensic_app", *map(str, arguments)]
    return subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


@posix_only
def test_kills_at_random_moments_lose_nothing_acknowledged(crashes):
    rng = random.Random(0)
    for kind in KINDS:
        crashes.at_a_random_moment(kind, rng)
    assert {kind for kind, _ in crashes.acknowledged} == set(KINDS)


@pytest.mark.parametrize("kind", ["import", "erase"])
@posix_only
def test_a_kill_between_the_files_and_the_database_leaves_them_agreeing(crashes, kind):
    assert crashes.at_every_step(kind) > 5


@contextmanager
def no_file_larger_than(size):
    """Writes beyond this fail in the kernel, for SQLite as for Python."""
    resource = pytest.importorskip("resource")
    soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))


@pytest.mark.parametrize("kind", KINDS)
def test_a_disk_that_refuses_writes_gives_a_sentence_and_loses_nothing(crashes, kind):
    with Workspace(crashes.home, PitchSystem()) as workspace:
        piece = crashes.prepared(workspace, kind, seed=5)
        with (
            no_file_larger_than(2000),
            pytest.raises(WorkspaceUnavailable, match=r"disk.*nothing saved before is lost"),
        ):
            piece()
        crashes.check()
        crashes.acknowledged.append((kind, piece()))
    crashes.check()


def test_a_disk_that_fills_at_any_step_of_an_import_leaves_nothing_half_done(crashes, monkeypatch):
    fsync = os.fsync
    for fatal in range(3 if os.name == "posix" else 1):  # Windows syncs the file, and no folder
        steps = itertools.count()

        def filling(descriptor, fatal=fatal, steps=steps):
            if next(steps) >= fatal:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            fsync(descriptor)

        with Workspace(crashes.home) as workspace, monkeypatch.context() as patch:
            patch.setattr(os, "fsync", filling)
            with pytest.raises(WorkspaceUnavailable, match="No space left"):
                crashes.prepared(workspace, "import", seed=fatal + 5)()
            assert len(workspace.exhibits.of_case(crashes.case)) == 2
        crashes.check()


@posix_only
def test_a_read_only_workspace_can_be_verified_and_refuses_changes(crashes):
    paths = [crashes.home, *crashes.home.rglob("*")]
    modes = {path: path.stat().st_mode for path in paths}
    for path, mode in modes.items():
        path.chmod(mode & ~0o200)
    for arguments, status, said in [
        (["verify"], 0, "Intact"),
        (["cases", "create", "New"], 1, "read-only"),
        (["import", crashes.inputs, "--case", "Crashes"], 1, "read-only"),
    ]:
        process = command("--home", crashes.home, *arguments)
        output = process.communicate()[0]
        assert (process.returncode, said in output, "Traceback" in output) == (status, True, False), output
    for path, mode in modes.items():
        path.chmod(mode)
    crashes.check()


def test_threads_and_another_program_share_a_workspace(crashes):
    folder = crashes.inputs / "more"
    for seed in range(20):
        record(folder / f"{seed}.wav", BEN, seed=seed, turn_s=0.2)
    program = command("--home", crashes.home, "import", folder, "--case", "Crashes", "--no-analysis")
    with Workspace(crashes.home, PitchSystem()) as workspace, ThreadPoolExecutor(6) as pool:
        pieces = [(kind, crashes.prepared(workspace, kind, seed)) for seed, kind in enumerate(KINDS * 2, 5)]
        same_import = pool.submit(workspace.exhibits.add, crashes.case, [folder])
        checks = [pool.submit(workspace.custody.verify) for _ in range(2)]
        crashes.acknowledged += pool.map(lambda piece: (piece[0], piece[1]()), pieces)
        output = program.communicate()[0]
        assert (program.returncode, same_import.result().failures) == (0, ()), output
        assert [check.result().problems for check in checks] == [(), ()]
        assert len(workspace.exhibits.of_case(crashes.case)) == 2 + 20 + 2
        assert len({report.number for report in workspace.reports.all()}) == 2
    crashes.check()


def test_many_can_create_one_workspace_at_once(tmp_path):
    def start(_):
        with Workspace(tmp_path / "new") as workspace:
            return workspace.cases.create("Heron", exist_ok=True)

    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(start, range(6)))) == 1

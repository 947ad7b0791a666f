"""No command destroys a file, and the log says that a copy was written only if it was."""

import errno
import multiprocessing
import os
import signal
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from click.testing import CliRunner

from engine.casework.backup import restore
from engine.casework.workspace import Workspace
from engine.domain.errors import VoxcaseError, WouldReplace
from engine.runtime import output_kinds
from engine.runtime.outputs import Output
from forensic_app.cli.main import main
from tests.compatibility.samples import BUNDLE, SAMPLES, WORKSPACE
from tests.support.certificates import make_certificate
from tests.support.pitch_system import BEN, record

COMMANDS = {
    "search": ("search", "--case", "Operation Heron", "--report", "out.pdf"),
    "backup": ("backup", "out.zip"),
    "cases export": ("cases", "export", "Operation Heron", "out.zip"),
    "voices wav": ("voices", "wav", "call.wav", "V2", "out.wav"),
    "voices export": ("voices", "export", "call.wav", "out.rttm"),
    "comparisons export": ("comparisons", "export", "out.csv"),
    "templates copy": ("templates", "copy", "lead", "out.toml"),
}


def written(workspace):
    return [entry.action for entry in workspace.custody.audit() if entry.action.endswith("written")]


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_replaces_its_own_output_and_needs_force_for_any_other(voxcase, workspace, suspects, call, name):
    *command, out = COMMANDS[name]
    voxcase(*command, out)
    voxcase(*command, out)
    logged, issued = written(workspace), len(workspace.reports.all())
    Path(out).write_bytes(b"the only copy")
    assert "--force" in voxcase(*command, out, status=1).stderr
    assert "inside the workspace" in voxcase(*command, f"home/{out}", "--force", status=1).stderr
    assert (Path(out).read_bytes(), written(workspace)) == (b"the only copy", logged)
    assert len(workspace.reports.all()) == issued
    voxcase(*command, out, "--force")
    assert Path(out).read_bytes() != b"the only copy"
    assert workspace.custody.verify().problems == ()


@pytest.mark.parametrize("report", ["calls/a.wav", "calls/b.wav"])
def test_not_even_force_turns_a_searched_recording_into_a_report(voxcase, suspects, tmp_path, report):
    files = [record(tmp_path / "calls" / name, BEN, seed=seed) for seed, name in enumerate(["a.wav", "b.wav"])]
    before = [file.read_bytes() for file in files]
    voxcase("search", "--report", report, "calls/b.wav", "--force", status=1)
    assert [file.read_bytes() for file in files] == before


@pytest.mark.parametrize("command", [("backup",), ("voices", "wav", "call.wav", "V1"), ("search", "calls", "--report")])
def test_not_even_force_replaces_a_recording_that_was_imported(voxcase, suspects, call, command):
    before = Path("calls/call.wav").read_bytes()
    voxcase(*command, "calls/call.wav", "--force", status=1)
    assert Path("calls/call.wav").read_bytes() == before


def test_scores_are_never_written_over_a_workspace(voxcase, workspace):
    Path("trials.tsv").write_text("known\tquestioned\tsex\n")
    failed = voxcase("score", "trials.tsv", "--out", "home/workspace.db", "--force", status=1)
    assert "inside the workspace" in failed.stderr


def test_an_exported_case_does_not_replace_a_backup(workspace, case, tmp_path):
    workspace.custody.back_up(tmp_path / "out.zip")
    with pytest.raises(WouldReplace):
        workspace.custody.export_case(case.id, tmp_path / "out.zip")


def test_the_released_versions_outputs_are_recognised_unless_annotated(tmp_path):
    Output(SAMPLES / "0.1.0" / BUNDLE, output_kinds.archive("disclosure bundle")).check()
    with ZipFile(SAMPLES / "0.1.0" / WORKSPACE) as archive:
        pdf = max((archive.read(name) for name in archive.namelist() if name.endswith(".pdf")), key=len)
    (path := tmp_path / "report.pdf").write_bytes(pdf)
    Output(path, output_kinds.PDF).check()
    path.write_bytes(pdf + b"90 0 obj << /Subtype /Highlight >> endobj\nstartxref\n9\n%%EOF\n")
    with pytest.raises(WouldReplace):
        Output(path, output_kinds.PDF).check()


def test_a_signed_copy_is_replaced_by_signing_and_not_by_saving(workspace, case, suspects, call, tmp_path):
    report = workspace.reports.issue(workspace.searches.run(case.id).id)
    make_certificate(key := tmp_path / "key.p12")
    workspace.reports.sign(report.id, key, "pässword", tmp_path / "first.pdf")
    path = (tmp_path / "first.pdf").rename(tmp_path / "signed.pdf")
    for _ in range(2):
        workspace.reports.sign(report.id, key, "pässword", path)
    with pytest.raises(WouldReplace):
        workspace.reports.save(report.id, path)
    with pytest.raises(VoxcaseError, match="one of the inputs"):
        workspace.reports.sign(report.id, key, "pässword", key, force=True)


def test_a_backup_that_fails_is_neither_logged_as_written_nor_listed(workspace, suspects, tmp_path):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(VoxcaseError, match="No space"):
        workspace.custody.back_up(tmp_path / "out/failed.zip", full)
    assert (written(workspace), list((tmp_path / "out").iterdir())) == ([], [])
    workspace.custody.back_up(tmp_path / "out/good.zip")
    assert written(workspace) == ["backup written"]
    copies = workspace.custody.erase_suspects([suspects["Ben"].id]).copies
    assert ([Path(copy.path).name for copy in copies], workspace.custody.verify().problems) == (["good.zip"], ())


def _die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def _killed(work, folder, state):
    os.environ["XDG_STATE_HOME"] = state
    if work == "restore":
        restore(folder / "backup.zip", folder / "out/restored", _die)
    Workspace(folder / "home").custody.back_up(folder / "out/backup.zip", _die)


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
@pytest.mark.parametrize("work", ["backup", "restore"])
def test_the_next_command_clears_what_a_kill_left(voxcase, workspace, suspects, tmp_path, work):
    workspace.custody.back_up(tmp_path / "backup.zip")
    processes = multiprocessing.get_context("spawn")
    child = processes.Process(target=_killed, args=(work, tmp_path, os.environ["XDG_STATE_HOME"]))
    child.start()
    child.join()
    left = 2 if work == "backup" else 1  # a backup has its copy of the database beside it
    assert (child.exitcode, len(list((tmp_path / "out").iterdir()))) == (-signal.SIGKILL, left)
    voxcase("verify")
    assert (list((tmp_path / "out").iterdir()), written(workspace)) == ([], ["backup written"])
    assert not [path for path in (tmp_path / "home/incoming").iterdir() if path.is_dir()]


@pytest.mark.parametrize(
    "command", [("backup", "{}"), ("restore", "{}", "new"), ("verify", "{}"), ("exhibits", "show", "{}"), ("cases",)]
)
def test_no_escape_code_or_reordering_mark_reaches_the_terminal(voxcase, workspace, command):
    name = "a\x1b[2J\x9b\u202evaw.exe"
    workspace.cases.create(f"Case {name}")
    shown = CliRunner().invoke(main, [part.format(name) for part in command], color=True).output
    assert "vaw.exe" in shown
    assert not set(shown) & set("\x1b\x9b\u202e")


def test_output_redirected_under_cp1252_gives_codes_for_what_it_lacks(workspace):
    workspace.cases.create("José 王")
    command = [sys.executable, "-m", "forensic_app", "cases", "--home", str(workspace.folder)]
    done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=True)
    assert b"Jos\xe9 \\u738b" in done.stdout

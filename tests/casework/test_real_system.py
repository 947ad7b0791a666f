"""Whole runs with the shipped system and the demonstration's synthetic voices."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from engine.casework.demo import load_demo
from engine.casework.workspace import Workspace
from engine.domain.errors import VoxcaseError
from engine.runtime.folders import RESOURCES
from tests.support.manual import blocks, sections
from tests.support.reports import text

_DEMO = RESOURCES / "demo"


@pytest.fixture(scope="module")
def demonstration(models, tmp_path_factory):
    """`voxcase demo` as a process of its own, traced where strace is installed. Returns its folder and output."""
    folder = tmp_path_factory.mktemp("demonstration")
    (folder / "temporary").mkdir()
    settings = {"VOXCASE_HOME": folder / "own", "VOXCASE_MODELS": models, "TMPDIR": folder / "temporary"}
    environment = {key: value for key, value in os.environ.items() if "TELEMETRY" not in key} | settings
    trace = ["strace", "-f", "--seccomp-bpf", "-e", "trace=%network,execve", "-o", folder / "trace"]
    line = [sys.executable, "-m", "forensic_app", "--system", "builtin", "demo", "--out", folder / "out"]
    run = subprocess.run(
        trace + line if shutil.which("strace") else line, env=environment, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    return folder, run.stdout


def test_the_demonstration_gives_its_caller_as_the_only_lead_and_none_for_the_stranger(demonstration):
    verdicts = re.findall(r"synthetic-([a-z-]+)\.wav \(synthetic\).*\. (Lead: .*|No lead)\.", demonstration[1])
    assert dict(verdicts) == {
        "bank-security": "Lead: Caspar Feignwell",
        "tax-refund": "Lead: Caspar Feignwell",
        "computer-support": "No lead",
    }


def test_its_reports_say_synthetic_and_its_workspace_is_its_own(demonstration):
    folder, _ = demonstration
    assert ["synthetic" in text(pdf.read_bytes()).lower() for pdf in (folder / "out").glob("*.pdf")] == [True] * 3
    assert not (folder / "own").exists()
    assert list((folder / "temporary").iterdir()) == []
    with Workspace(folder / "out/workspace", create=False) as workspace:
        assert (workspace.is_synthetic, workspace.custody.verify().problems) == (True, ())


def test_a_whole_run_opens_no_network_socket(demonstration):
    """The C library may ask a local service for the login name, over a Unix socket."""
    if not (trace := demonstration[0] / "trace").exists():
        pytest.skip("needs strace")
    calls = trace.read_text()
    assert "execve(" in calls
    assert set(re.findall(r"\bAF_\w+", calls)) <= {"AF_UNIX"}


def test_the_demonstration_refuses_a_workspace_in_real_use(workspace, suspects):
    with pytest.raises(VoxcaseError, match="holds real recordings"):
        load_demo(workspace)
    assert (workspace.suspects.count(), workspace.cases.all()) == (3, [])


def test_the_librarys_example_runs(models, tmp_path, monkeypatch):
    monkeypatch.setenv("VOXCASE_MODELS", str(models))
    monkeypatch.chdir(tmp_path)
    shutil.copy(_DEMO / "calls/synthetic-bank-security.wav", "call.wav")
    shutil.copy(_DEMO / "interviews/synthetic-caspar-feignwell.opus", "caspar.opus")
    Path("suspects.csv").write_text("name,file\nCaspar,caspar.opus\n")
    shutil.copy("caspar.opus", "interview.wav")
    names, page = {}, sections("library.md")
    for example in blocks(page[""] + page["Without a workspace"], "python"):
        exec(example, names)
    assert names["leads"] == ["Caspar"]
    assert names["voiceprint"].conditions.net_speech_s > 2
    assert "Caspar" in text(Path("lead.pdf").read_bytes())

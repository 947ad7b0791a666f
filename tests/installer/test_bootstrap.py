"""Runs the real script, venv and pip on a stand-in project whose `voxcase` only records how it was called."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from installer import bootstrap

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="displays and system libraries differ by platform")

PROJECT = """
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
"""
BACKEND = """
import os, shutil

def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    return os.path.basename(shutil.copy("wheels/voxcase-1-py3-none-any.whl", wheel_directory))
"""
PROGRAM = """
import os, sys

def main():
    import pinned
    print("voxcase", *sys.argv[1:], "with pinned", pinned.VERSION)
    return int(sys.argv[1] == os.environ.get("FAILING_COMMAND"))
"""


def write_wheel(folder, name, version, source, scripts=""):
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", source)
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/entry_points.txt", f"[console_scripts]\n{scripts}\n")
        wheel.writestr(f"{info}/RECORD", "")


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    root = tmp_path_factory.mktemp("bootstrap") / "Zoë's checkout"
    (root / "installer").mkdir(parents=True)
    (root / "wheels").mkdir()
    shutil.copy(bootstrap.__file__, root / "installer")
    (root / "installer/requirements.lock").write_text("pinned==1\n")
    (root / "pyproject.toml").write_text(PROJECT)
    (root / "backend.py").write_text(BACKEND)
    write_wheel(root / "wheels", "voxcase", 1, PROGRAM, "voxcase = voxcase:main")
    for version in (1, 2):
        write_wheel(root / "wheels", "pinned", version, f"VERSION = {version}")
    first = run(root, "--no-demo")
    assert first.returncode == 0, first.stderr
    return root


def run(root, *arguments, **variables):
    offline = {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": (root / "wheels").as_uri()}
    command = [sys.executable, root / "installer/bootstrap.py", *arguments]
    environment = {"PATH": os.environ["PATH"], **offline, **variables}
    return subprocess.run(command, env=environment, cwd=root.parent, capture_output=True, encoding="utf-8")


def test_with_no_display_it_writes_the_reports_with_the_pinned_version_and_says_where(checkout):
    result = run(checkout)
    reports = checkout / "demo-reports"
    assert result.returncode == 0
    assert result.stdout.splitlines()[-2:] == [
        f"voxcase demo --out {reports} with pinned 1",
        f"The demonstration's PDF reports are in {reports}",
    ]


def test_a_second_run_installs_nothing(checkout):
    assert run(checkout, "--no-demo").stdout == f"Voxcase is installed. Start it with {checkout}/.venv/bin/voxcase\n"


def test_a_failed_demonstration_promises_no_reports(checkout):
    result = run(checkout, FAILING_COMMAND="demo")
    assert result.returncode == 1
    assert "PDF reports" not in result.stdout


def test_a_failed_installation_says_so_and_is_done_again(checkout):
    lock = checkout / "installer/requirements.lock"
    lock.write_text("pinned==3\n")
    failed = run(checkout)
    lock.write_text("pinned==1\n")
    mended = run(checkout)
    assert failed.returncode == 1
    assert failed.stderr.endswith("run this command again.\n")
    assert "Voxcase is installed" not in failed.stdout
    assert mended.returncode == 0
    assert "Installing the pinned packages" in mended.stdout


@pytest.fixture
def desktop(checkout, monkeypatch):
    monkeypatch.setattr(bootstrap, "VOXCASE", checkout / ".venv/bin/voxcase")
    monkeypatch.setattr(bootstrap, "REPORTS", Path("reports"))
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)


def commands_in(output):
    return [line.removesuffix(" with pinned 1") for line in output.splitlines() if line.startswith("voxcase ")]


def test_with_a_display_it_opens_the_window(desktop, capfd):
    bootstrap.demonstrate()
    assert commands_in(capfd.readouterr().out) == ["voxcase window --demo"]


def test_when_the_window_fails_it_writes_the_reports(desktop, monkeypatch, capfd):
    monkeypatch.setenv("FAILING_COMMAND", "window")
    bootstrap.demonstrate()
    assert commands_in(capfd.readouterr().out) == ["voxcase window --demo", "voxcase demo --out reports"]


@pytest.mark.parametrize("minor", [9, 10, 15])
def test_a_python_without_packages_gets_a_sentence(minor, monkeypatch):
    monkeypatch.setattr(bootstrap, "install", pytest.fail)
    with monkeypatch.context() as patch, pytest.raises(SystemExit) as stop:
        patch.setattr(sys, "argv", ["bootstrap.py"])
        patch.setattr(sys, "version_info", (3, minor, 0))
        bootstrap.main()
    assert f"Python 3.11 to 3.14, and this is 3.{minor}." in str(stop.value)

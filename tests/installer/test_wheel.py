import os
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from installer.bootstrap import ROOT

FINDS_ITS_FILES = """
from engine.report.templates import shipped_templates
from engine.runtime.folders import RESOURCES, TEMPLATES
from engine.tables.reading import read_table

assert len(shipped_templates()) == len(list(TEMPLATES.glob("*.toml"))) > 0
print(TEMPLATES)
for name in ("suspects.csv", "calls.csv"):
    for row in read_table(RESOURCES / "demo" / name, ["file"]):
        print(row.path("file"))
"""


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=ROOT, check=True)
    (wheel,) = folder.glob("voxcase-*-py3-none-any.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


def python_beside(site, *arguments):
    """Runs with the wheel and its dependencies alone: -S ignores the .pth file that points at the checkout."""
    path = os.pathsep.join([str(site), sysconfig.get_path("purelib"), sysconfig.get_path("platlib")])
    command = [sys.executable, "-S", "-B", "-X", "utf8", *arguments]
    environment = {**os.environ, "PYTHONPATH": path}
    return subprocess.check_output(command, cwd=site.parent, env=environment, encoding="utf-8")


def files_in(root, folder):
    paths = (path for path in (root / folder).rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(root).as_posix() for path in paths}


@pytest.mark.parametrize("folder", ["engine", "forensic_app", "case_templates"])
def test_the_wheel_holds_all_of(folder, unpacked):
    assert files_in(unpacked, folder) == files_in(ROOT, folder) != set()


def test_the_wheel_holds_every_resource_but_those_that_make_the_demonstration(unpacked):
    left_out = files_in(ROOT, "resources") - files_in(unpacked, "resources")
    assert {Path(name).name for name in left_out if not name.endswith(".rttm")} == {
        "kokoro.py",
        "script.toml",
        "synthesise.py",
        "transcribe.py",
    }


def test_outside_the_checkout_it_finds_its_own_templates_and_recordings(unpacked):
    paths = [Path(line) for line in python_beside(unpacked, "-c", FINDS_ITS_FILES).splitlines()]
    assert len(paths) == 1 + 12 + 3
    assert [path for path in paths if not (path.is_relative_to(unpacked) and path.exists())] == []


def test_outside_the_checkout_the_command_runs(unpacked):
    (entry_points,) = unpacked.glob("*.dist-info/entry_points.txt")
    assert "voxcase = forensic_app.cli.main:main" in entry_points.read_text()
    assert python_beside(unpacked, "-m", "forensic_app", "--version").startswith("Voxcase, version ")

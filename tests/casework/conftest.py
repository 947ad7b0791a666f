"""A workspace with three suspects, and a case with one call between one of them and a victim."""

import pytest
from click.testing import CliRunner

from engine.casework.context import Context
from engine.casework.suspects.enrolment import KnownRecording
from engine.casework.workspace import Workspace
from forensic_app.cli.main import main
from tests.support.pitch_system import ANN, BEN, CY, EVE, PitchSystem, record


@pytest.fixture
def workspace(tmp_path):
    with Workspace(tmp_path / "home", PitchSystem(), actor="dc.hale") as opened:
        yield opened


@pytest.fixture
def case(workspace):
    return workspace.cases.create("Operation Heron")


@pytest.fixture
def suspects(workspace, tmp_path):
    people = {"Ann Aldous": ANN, "Ben Birtle": BEN, "Cy Corrigan": CY}
    known = [
        KnownRecording(name, record(tmp_path / "known" / f"{name}.wav", pitch, seed=100))
        for name, pitch in people.items()
    ]
    return {one.suspect.name.split()[0]: one.suspect for one in workspace.suspects.enrol(known).all_done()}


@pytest.fixture
def add_call(workspace, case, tmp_path):
    def add(name, *people, seed=0, **options):
        path = record(tmp_path / "calls" / name, *people, seed=seed, **options)
        (imported,) = workspace.exhibits.add(case.id, [path]).all_done()
        return workspace.exhibits.analyse([imported.exhibit.id]).all_done()[0]

    return add


@pytest.fixture
def call(add_call):
    """V1 is the victim, over 0-3 s and 7-10 s. V2 is Ben, over 3.5-6.5 s and 10.5-13.5 s."""
    return add_call("call.wav", EVE, BEN, EVE, BEN)


@pytest.fixture
def voxcase(tmp_path, monkeypatch):
    """Runs a command on the same workspace, from the test's folder."""
    monkeypatch.setattr(Context, "system", PitchSystem())
    monkeypatch.setenv("VOXCASE_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run

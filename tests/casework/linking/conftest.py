"""A case in which Ben makes three calls and Cy two. Ann, Dee and Eve each answer one."""

import pytest
from click.testing import CliRunner

from engine.casework.context import Context
from engine.casework.workspace import Workspace
from forensic_app.cli.main import main
from tests.support.drawn_system import DrawnSystem
from tests.support.linked_case import HeronCase


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setattr(Context, "system", DrawnSystem())
    with Workspace(tmp_path / "home", actor="dc.hale") as opened:
        yield opened


@pytest.fixture
def heron(workspace, tmp_path):
    return HeronCase(workspace, tmp_path)


@pytest.fixture
def voxcase(tmp_path, monkeypatch):
    monkeypatch.setenv("VOXCASE_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(arguments), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run

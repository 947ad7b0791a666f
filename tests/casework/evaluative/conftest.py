"""The laboratory is furnished once, and each test gets its own copy of the workspace."""

import shutil

import pytest

from engine.casework.workspace import Workspace
from tests.support.laboratory import PROPOSITIONS, REASON, complete, furnish


@pytest.fixture(scope="session")
def laboratory(shared, system, tmp_path_factory):
    folder = tmp_path_factory.mktemp("laboratory")
    with Workspace(folder / "home", system, actor="s.field") as workspace:
        furnish(workspace, shared, folder)
    return folder


@pytest.fixture
def workspace(laboratory, system, models, tmp_path):
    shutil.copytree(laboratory / "home", tmp_path / "home")
    with Workspace(tmp_path / "home", system, models, actor="s.field") as opened:
        yield opened


@pytest.fixture
def call(workspace):
    return workspace.exhibits.find("call.wav")


@pytest.fixture
def caller(call):
    return call.targets[0]


@pytest.fixture
def nora(workspace):
    return workspace.suspects.get("Nora Vale")


@pytest.fixture
def validation(workspace):
    return workspace.validations.get("Readers, A-law")


@pytest.fixture
def compare(workspace, caller, nora, validation):
    def run(suspect=nora, validation=validation, voice=caller):
        return workspace.comparisons.run(voice.id, suspect.id, validation.id, PROPOSITIONS, REASON)

    return run


@pytest.fixture
def draft(workspace, compare):
    """Ready to be issued."""
    return complete(workspace, workspace.drafts.start(compare().id))


@pytest.fixture
def report(workspace, draft):
    return workspace.drafts.issue(draft.id)

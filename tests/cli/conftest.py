import pytest
from click.testing import CliRunner

from forensic_app.cli.main import main


@pytest.fixture
def voxcase(models, tmp_path, monkeypatch):
    """Runs a command in an empty folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("VOXCASE_MODELS", str(models))

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run

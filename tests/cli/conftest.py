from collections import defaultdict
from pathlib import Path

import pytest
import soundfile
from click.testing import CliRunner

from engine.audio.decode import decode
from engine.domain.recording import RATE
from engine.systems.corpus import read_manifest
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


@pytest.fixture(scope="session")
def manifest(shared, tmp_path_factory):
    """Eight training speakers, and eight more on two occasions, for seven seconds each."""
    folder, corpus = tmp_path_factory.mktemp("speech"), read_manifest(shared / "data/speech/manifest.tsv")
    by_speaker = defaultdict(list)
    for session in corpus.eval:
        by_speaker[session.speaker].append(session)
    twice = [session for pair in [each[:2] for each in by_speaker.values() if len(each) > 1][:8] for session in pair]
    lines = ["path\tspeaker\tsession\tsex\tsplit"]
    for split, sessions in ("train", corpus.train[100:300:25]), ("eval", twice):
        for each in sessions:
            soundfile.write(folder / f"{each.path.stem}.flac", decode(each.path).channels[0][: 7 * RATE], RATE)
            lines.append(f"{each.path.stem}.flac\t{each.speaker}\t{each.occasion}\t{each.sex}\t{split}")
    (folder / "manifest.tsv").write_text("\n".join(lines))
    return folder / "manifest.tsv"


@pytest.fixture
def own(voxcase, models, monkeypatch):
    """A folder of models that a test may change."""
    monkeypatch.setenv("VOXCASE_MODELS", "own")
    assert "Installed" in voxcase("model", "install", "--from", models).stderr
    return Path("own")

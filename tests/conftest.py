"""Fixtures for real speech and real models."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
CACHE = ROOT / ".cache"


@pytest.fixture(autouse=True)
def _own_folders(monkeypatch, tmp_path_factory):
    """No test touches the user's workspace or models."""
    folder = tmp_path_factory.mktemp("user")
    monkeypatch.setenv("VOXCASE_HOME", str(folder / "workspace"))
    monkeypatch.setenv("VOXCASE_MODELS", str(folder / "models"))
    monkeypatch.setenv("XDG_STATE_HOME", str(folder / "state"))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(folder / "state"))
    for name in ("SYSTEM", "DIARIZER", "USER", "UNLOCK"):
        monkeypatch.delenv(f"VOXCASE_{name}", raising=False)


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the real recordings in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def models():
    """A folder with the segmentation model, which is downloaded once. Tests leave it as it is."""
    from engine.systems.models import install_segmentation

    install_segmentation(CACHE / "models")
    return CACHE / "models"


@pytest.fixture(scope="session")
def transcriber_models(models):
    """Another such folder, which has whisper-base too."""
    from engine.systems.models import install_segmentation
    from engine.transcription.install import install_transcriber

    install_segmentation(CACHE / "transcriber", models)
    install_transcriber("base", CACHE / "transcriber")
    return CACHE / "transcriber"


@pytest.fixture(scope="session")
def whisper(transcriber_models):
    from engine.transcription.install import load_transcriber

    return load_transcriber(transcriber_models)


@pytest.fixture(scope="session")
def system(models):
    from engine.systems.catalogue import load_system

    return load_system("builtin", models)


@pytest.fixture(scope="session")
def campplus_checkpoint():
    path = CACHE / "campplus_cn_en_common.pt"
    if not path.is_file():
        pytest.skip("needs the CAM++ checkpoint in .cache, where .ci/run puts it")
    return path

"""Choosing and checking the files. The `transcriber_models` fixture downloads and converts a real model."""

import json
import subprocess
import sys

import pytest

from engine.domain.errors import ModelUnavailable
from engine.runtime.files import sha256_of
from engine.transcription import install
from engine.transcription.conversion import CONVERTED
from engine.transcription.install import PUBLISHED, install_transcriber, load_transcriber, transcriber_in_use
from engine.transcription.languages import LANGUAGES


@pytest.fixture
def published(tmp_path, monkeypatch):
    """A folder that holds both sizes as small files, pinned in place of the published ones."""
    for size, model in PUBLISHED.items():
        (folder := tmp_path / "stick" / size).mkdir(parents=True)
        for file in model.sha256:
            (folder / file).write_text(f"{size} {file}")
            monkeypatch.setitem(model.sha256, file, sha256_of(folder / file))
    monkeypatch.setattr(install, "convert", lambda _, out: [(out / file).write_text(file) for file in CONVERTED])
    return tmp_path / "stick"


def test_a_folder_gives_the_model_that_it_holds_and_the_last_installed_is_in_use(published):
    assert transcriber_in_use() is None
    for size, source, expected in (
        (None, published, "small"),
        (None, published / "base", "base"),
        ("small", None, "small"),
    ):
        assert install_transcriber(size, source=source) == transcriber_in_use().size == expected


def test_a_folder_with_another_file_is_refused_and_changes_nothing(published):
    install_transcriber("base", source=published)
    (published / "small/tokenizer.json").write_text("{}")
    with pytest.raises(ModelUnavailable, match=r"holds no tokenizer\.json with the SHA-256 of whisper-small's"):
        install_transcriber("small", source=published)
    assert transcriber_in_use().size == "base"


def test_a_missing_or_altered_model_is_refused_and_installing_mends_it(published, tmp_path):
    with pytest.raises(ModelUnavailable, match=r"No transcriber is installed.*voxcase transcriber install"):
        load_transcriber(tmp_path)
    install_transcriber("base", tmp_path, published)
    (weights := tmp_path / "whisper/base/model.bin").write_text("altered")
    with pytest.raises(ModelUnavailable, match="has been altered"):
        load_transcriber(tmp_path)
    install_transcriber("base", tmp_path, published)
    assert weights.read_text() == "model.bin"


def test_every_language_of_the_model_has_a_name(transcriber_models):
    folder = transcriber_models / "whisper/base"
    vocabulary, config = (json.loads((folder / name).read_bytes()) for name in ("vocabulary.json", "config.json"))
    assert {vocabulary[token].strip("<|>") for token in config["lang_ids"]} == set(LANGUAGES)


def test_the_converters_libraries_load_in_the_packaged_application():
    script = (
        "from engine.runtime.left_out import explain_what_is_left_out as start; start()\n"
        "import ctranslate2.specs, safetensors.numpy; assert not ctranslate2.specs.model_spec.torch_is_available"
    )
    subprocess.run([sys.executable, "-c", script], check=True)

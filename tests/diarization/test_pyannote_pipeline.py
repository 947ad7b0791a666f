import os
import pickle
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from engine.audio.decode import decode
from engine.casework.workspace import Workspace
from engine.diarization.pyannote_pipeline import FILES
from engine.domain.errors import BadInput, Cancelled, ModelUnavailable, VoxcaseError
from engine.domain.recording import RATE, Recording, SourceFormat
from engine.domain.spans import Spans
from engine.runtime.files import sha256_of
from engine.systems import diarizers
from engine.systems.diarizers import chosen_diarizer, has_pipeline, install_pipeline, load_pipeline
from forensic_app.cli.main import main
from tests.conftest import CACHE
from tests.support.file_server import serving
from tests.support.pyannote_folder import CONFIG, assemble, save_embedding

pytestmark = pytest.mark.filterwarnings("ignore")  # pyannote.audio's, where a test calls it directly


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    if not (checkpoint := CACHE / "pyannote_segmentation_3.0.bin").is_file():
        pytest.skip("needs pyannote's segmentation checkpoint in .cache, where .ci/run puts it")
    return assemble(tmp_path_factory.mktemp("source"), checkpoint)


@pytest.fixture(scope="module")
def installed(source, models, tmp_path_factory):
    folder = shutil.copytree(models, tmp_path_factory.mktemp("installed") / "models")
    install_pipeline(folder, source)
    return folder


@pytest.fixture(scope="module")
def pipeline(installed):
    return load_pipeline(installed)


@pytest.fixture
def changed(source, tmp_path):
    return shutil.copytree(source, tmp_path / "changed")


@pytest.fixture
def formats(shared):
    return shared / "data/formats"


def test_the_turns_are_those_that_pyannote_itself_gives(pipeline, source, shared):
    import torch
    from pyannote.audio import Pipeline

    samples = decode(min((shared / "data/real-calls/calls").glob("*.wav"))).channels[0][15 * RATE : 30 * RATE]
    audio = {"waveform": torch.from_numpy(samples)[None], "sample_rate": RATE}
    theirs = Pipeline.from_pretrained(source)(audio, num_speakers=2).speaker_diarization
    ours = pipeline.diarize(Recording((samples,), SourceFormat("wav", "pcm", RATE, 1)), 2)
    expected = [Spans(map(tuple, theirs.label_timeline(label))) & Spans([(0, 15)]) for label in theirs.labels()]
    assert len(expected) == 2
    assert {voice.timeline for voice in ours.voices} == set(expected)
    assert ours.marks[0].overlap == expected[0] & expected[1]


def test_each_channel_keeps_its_party_and_a_leak_is_no_voice(pipeline, formats):
    recording = decode(formats / "echo-leak.wav")
    voices = pipeline.diarize(recording).voices
    assert sorted([bool(spans) for spans in voice.turns] for voice in voices) == [[False, True], [True, False]]
    (one,) = pipeline.diarize(recording, 1).voices
    assert all(spans.duration_s > 2 for spans in one.turns)


@pytest.mark.parametrize("seconds", [0.01, 3])
def test_silence_has_no_voice(pipeline, seconds):
    silence = Recording((np.zeros(int(seconds * RATE), np.float32),), SourceFormat("wav", "pcm", RATE, 1))
    assert pipeline.diarize(silence).voices == ()


def test_it_can_be_cancelled(pipeline, formats):
    def cancel(*_):
        raise Cancelled

    with pytest.raises(Cancelled):
        pipeline.diarize(decode(formats / "plain.wav"), progress=cancel)


def test_the_command_installs_it_and_diarizes_with_it(source, formats, tmp_path, monkeypatch):
    monkeypatch.setenv("PYANNOTE_METRICS_ENABLED", "1")
    diarize = ["diarize", str(formats / "ring-keys-music-speech.wav"), "--out", str(tmp_path), "--diarizer", "pyannote"]
    assert "voxcase diarizer install" in CliRunner().invoke(main, diarize).output
    assert CliRunner().invoke(main, ["diarizer", "install", "--from", str(source)]).exit_code == 0
    assert CliRunner().invoke(main, diarize).exit_code == 0
    starts = [float(line.split()[3]) for line in (tmp_path / "ring-keys-music-speech.rttm").read_text().splitlines()]
    assert min(starts) == pytest.approx(20, abs=0.7)
    assert os.environ["PYANNOTE_METRICS_ENABLED"] == "0"


def test_an_exhibit_records_its_diarizer_through_an_edit_and_its_undoing(installed, pipeline, formats, tmp_path):
    with Workspace(tmp_path / "home", "builtin", installed, diarizer="pyannote") as workspace:
        (added,) = workspace.exhibits.add(workspace.cases.create("Heron").id, [formats / "plain.wav"]).all_done()
        (exhibit,) = workspace.exhibits.analyse([added.exhibit.id]).all_done()
        assert exhibit.facts.diarizer == pipeline.name
        assert (Spans([(0, 4), (8, 12)]) & exhibit.voices[0].voice.timeline).duration_s > 6
        workspace.use_diarizer("voxcase")
        assert workspace.edits.set_speakers(exhibit.id, 1).facts.diarizer == ""
        workspace.edits.undo(exhibit.id)
        assert workspace.exhibits.get(exhibit.id) == exhibit


@pytest.fixture
def hub(source, monkeypatch):
    """Serves the pipeline that was assembled here at the published one's address, and pins it in its place."""
    folder = "pyannote/speaker-diarization-community-1/resolve/3533c8cf8e369892e6b79ff1bf80f7b0286a54ee"
    assert list(diarizers.PUBLISHED_SHA256) == list(FILES)
    monkeypatch.setattr(diarizers, "PUBLISHED_SHA256", {file: sha256_of(source / file) for file in FILES})
    with serving({f"{folder}/{file}": (source / file).read_bytes() for file in FILES}) as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        yield hub


def test_a_download_with_another_hash_is_not_loaded(hub, tmp_path):
    hub.files[next(iter(hub.files))] += b"# changed"
    with pytest.raises(ModelUnavailable, match=r"config\.yaml is not the published file"):
        install_pipeline(tmp_path, token="hf_right")
    assert not has_pipeline(tmp_path)


def test_a_mirror_needs_no_token_and_is_given_none(hub, pipeline, monkeypatch):
    monkeypatch.setenv("VOXCASE_MIRROR", hub.url)
    monkeypatch.setenv("HF_TOKEN", "hf_right")
    assert pipeline.name in CliRunner().invoke(main, ["diarizer", "install"]).output
    assert set(hub.logins) == {None}


def test_the_hub_is_given_the_token_which_is_not_stored(hub, pipeline, tmp_path):
    hub.token = "hf_right"
    for token in "hf_wrong", "hf_right\nand more":
        with pytest.raises(ModelUnavailable, match="Accept the pipeline's conditions") as refusal:
            install_pipeline(tmp_path, token=token)
        assert "hf_" not in str(refusal.value)
    assert not has_pipeline(tmp_path)
    assert install_pipeline(tmp_path, token="hf_right") == pipeline.name
    assert not any(b"hf_right" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_the_published_architecture_loads_as_pyannotes_converter_saves_it(changed, pipeline, tmp_path):
    from pyannote.audio.models.embedding import WeSpeakerResNet34

    save_embedding(WeSpeakerResNet34(), changed)
    assert install_pipeline(tmp_path, changed) != pipeline.name


class _Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("file", ["embedding/pytorch_model.bin", "plda/plda.npz"])
def test_code_in_a_pickle_is_never_run(changed, tmp_path, file):
    (changed / file).write_bytes(pickle.dumps(_Touches(tmp_path / "ran"), 2))
    with pytest.raises(BadInput, match=file.split("/")[0]):
        install_pipeline(tmp_path, changed)
    assert not (tmp_path / "ran").exists() and not has_pipeline(tmp_path)


@pytest.mark.parametrize("config", [CONFIG.replace("pipelines.SpeakerDiarization", "Other"), "[", ""])
def test_settings_for_anything_else_are_refused(changed, tmp_path, config):
    (changed / "config.yaml").write_text(config)
    with pytest.raises(BadInput, match=r"config\.yaml"):
        install_pipeline(tmp_path, changed)


def test_an_altered_file_is_not_loaded(changed, tmp_path):
    install_pipeline(tmp_path, changed)
    (tmp_path / "pyannote/config.yaml").write_text(CONFIG.replace("0.6", "0.7"))
    with pytest.raises(ModelUnavailable, match="has been altered"):
        load_pipeline(tmp_path)


def test_what_is_missing_is_named(installed, tmp_path, monkeypatch):
    with pytest.raises(BadInput, match=r"has no config\.yaml"):
        install_pipeline(tmp_path, tmp_path)
    with pytest.raises(VoxcaseError, match="Choose voxcase or pyannote"):
        chosen_diarizer("other")
    monkeypatch.setitem(sys.modules, "pyannote.audio.pipelines", None)
    with pytest.raises(ModelUnavailable, match=r"needs pyannote\.audio and torch"):
        load_pipeline(installed)

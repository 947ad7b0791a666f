"""The published WeSpeaker file is not to be had here, so a small untrained network with its interface stands in."""

import hashlib
import json
import subprocess
import sys

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from engine.domain.errors import BadInput, ModelUnavailable
from engine.runtime.folders import models_folder
from engine.systems.install import install_system
from engine.systems.onnx_window import window_of
from tests.cli.conftest import manifest as manifest
from tests.support.file_server import serving

AS_PACKAGED = """
import sys
from engine.runtime.left_out import explain_what_is_left_out
explain_what_is_left_out()
from engine.systems import models
object.__setattr__(models.WESPEAKER, "sha256", sys.argv.pop(1))
from forensic_app.cli.main import main
main()
"""
PATHS = {
    "network": "Wespeaker/wespeaker-voxceleb-resnet34-LM/resolve/f0c48c298fd835726c27956a5d617bad7115627e/"
    "voxceleb_resnet34_LM.onnx",
    "segmentation": "onnx-community/pyannote-segmentation-3.0/resolve/733a93b6473d019a773298e08cefa686894b1854/"
    "onnx/model.onnx",
}


def network(**metadata):
    """Takes `feats` (B, T, 80) and gives `embs` (B, 256), as WeSpeaker's does."""
    weights = numpy_helper.from_array(np.random.default_rng(0).standard_normal((80, 256), np.float32), "weights")
    nodes = [
        helper.make_node("MatMul", ["feats", "weights"], ["mixed"]),
        helper.make_node("Relu", ["mixed"], ["active"]),
        helper.make_node("ReduceMean", ["active"], ["embs"], axes=[1], keepdims=0),
    ]
    feats = helper.make_tensor_value_info("feats", TensorProto.FLOAT, ["B", "T", 80])
    embs = helper.make_tensor_value_info("embs", TensorProto.FLOAT, ["B", 256])
    graph = helper.make_graph(nodes, "stand-in", [feats], [embs], [weights])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 14)], ir_version=7)
    helper.set_model_props(model, metadata)
    return model.SerializeToString()


def test_without_torch_wespeaker_installs_from_a_mirror_and_becomes_the_default(models, manifest):
    def voxcase(*arguments):
        command = [sys.executable, "-c", AS_PACKAGED, hashlib.sha256(network()).hexdigest(), *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    files = {PATHS["network"]: network(), PATHS["segmentation"]: (models / "segmentation-3.0.onnx").read_bytes()}
    with serving({f"copies/{path}": data for path, data in files.items()}) as mirror:
        voxcase("mirror", f"{mirror.url}/copies/")
        voxcase("system", "install", "wespeaker-resnet34", "--speech", manifest)
    (card,) = (card for card in json.loads(voxcase("system", "list", "--json")) if card["in_use"])
    assert (card["name"], card["validation_speakers"]) == ("wespeaker-resnet34", 8)
    assert b'"hamming"' in (models_folder() / "systems/wespeaker-resnet34/system.json").read_bytes()


def test_another_network_cannot_take_wespeakers_name(tmp_path):
    (file := tmp_path / "other.onnx").write_bytes(network())
    with pytest.raises(ModelUnavailable, match=r"not the published WeSpeaker.*7bb2f06e9df17cdf"):
        install_system("wespeaker-resnet34", model=file)


@pytest.mark.parametrize(
    ("metadata", "given", "window"),
    [
        ({}, None, "povey"),
        ({}, "hamming", "hamming"),
        ({"window_type": "Hamming"}, None, "hamming"),
        ({"framework": "wespeaker", "sample_rate": "16000"}, None, "hamming"),
        ({"framework": "wespeaker"}, "povey", "povey"),
        ({"framework": "3d-speaker"}, None, "povey"),
    ],
)
def test_the_window_is_taken_from_the_metadata_where_there_is_any(tmp_path, metadata, given, window):
    (file := tmp_path / "network.onnx").write_bytes(network(**metadata))
    assert window_of(file, given) == window


@pytest.mark.parametrize(
    ("metadata", "cause"),
    [
        ({"window_type": "hann"}, "“hann”"),
        ({"window_type": "hamming"}, "not “povey”"),
        ({"sample_rate": "8000"}, "8000"),
    ],
)
def test_filter_banks_that_the_network_was_not_trained_on_are_refused(tmp_path, metadata, cause):
    (file := tmp_path / "network.onnx").write_bytes(network(**metadata))
    with pytest.raises(BadInput, match=cause):
        install_system("own", model=file, window="povey")

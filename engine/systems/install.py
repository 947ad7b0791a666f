"""Installs a system from a published or a laboratory's own extractor."""

from pathlib import Path

import numpy as np

from engine.domain.errors import BadInput, ModelUnavailable, VoxcaseError
from engine.domain.evidence import SystemCard
from engine.domain.progress import Progress, silent
from engine.domain.recording import RATE
from engine.runtime.files import sha256_of
from engine.runtime.folders import models_folder
from engine.runtime.left_out import LeftOut, lacks
from engine.runtime.mirror import mirrored
from engine.scoring.calibration import Method
from engine.systems.catalogue import BUILTIN, RECOMMENDED, own_system_folder
from engine.systems.extractor_files import IVECTOR, ExtractorFile
from engine.systems.librispeech import OPENSLR, fetch_librispeech
from engine.systems.models import CAMPPLUS
from engine.systems.recipe import Blueprint, build_system, usable_corpus
from engine.systems.views import simulator_for


def install_system(
    name: str,
    models: Path | None = None,
    model: Path | None = None,
    speech: Path | None = None,
    progress: Progress = silent,
    window: str = "povey",
    method: Method = Method.LOGISTIC,
) -> SystemCard:
    """Downloads what is not given. `model` is the CAM++ checkpoint for `campplus`, and otherwise an ONNX network.

    If it is interrupted, calling it again goes on from where it stopped.
    """
    folder, work = own_system_folder(name, models), models_folder(models) / "work"
    if name == BUILTIN:
        raise VoxcaseError("The system “builtin” comes with Voxcase, and needs no installation.")
    if name != RECOMMENDED and model is None:
        raise VoxcaseError(f"Only “{RECOMMENDED}” can be downloaded. For “{name}”, give an ONNX file with --model.")
    if name == RECOMMENDED and lacks("torch"):
        raise LeftOut("torch")
    corpus = usable_corpus(speech) if speech else None
    if name == RECOMMENDED:
        extractor = campplus_extractor(model or CAMPPLUS.fetch(work, models, progress), progress)
    else:
        assert model is not None
        extractor = ready_made(model, f"neural network ({model.name})", window)
    corpus = corpus or usable_corpus(fetch_librispeech(work / "librispeech", progress, mirrored(OPENSLR, models)))
    return build_system(folder, Blueprint(extractor), corpus, simulator_for(corpus.train), work, progress, method)


def campplus_extractor(checkpoint: Path, progress: Progress) -> ExtractorFile:
    if sha256_of(checkpoint) != CAMPPLUS.sha256:
        raise ModelUnavailable(
            f"{checkpoint} is not the published CAM++ checkpoint, whose SHA-256 is {CAMPPLUS.sha256}. "
            f"Get it from {CAMPPLUS.url}, or leave out --model to download it."
        )
    progress("Converting the network", 0, 1)
    from engine.embedding.campplus import load_campplus
    from engine.embedding.export import to_onnx

    return ExtractorFile("CAM++ neural network", "povey", to_onnx(load_campplus(checkpoint.read_bytes())))


def ready_made(model: Path, title: str, kind: str) -> ExtractorFile:
    """Refuses a file that does not embed speech as this kind of extractor should."""
    extractor = ExtractorFile(title, kind, model.read_bytes())
    noise = np.random.default_rng(0).standard_normal((2, 2 * RATE), dtype=np.float32)
    try:
        loaded = extractor.load()
        np.concatenate([loaded.embed(list(noise)), loaded.embed([noise[0, :RATE]])])
    except Exception as error:  # ONNX Runtime's errors share no other base
        network = "an ONNX network that turns (batch, frames, 80) filter banks into one embedding each"
        expected = "the extractor.npz of an i-vector system" if kind == IVECTOR else network
        raise BadInput(model, f"it is not {expected}.") from error
    return extractor

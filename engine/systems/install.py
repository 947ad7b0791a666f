"""Installs a system from a published or a laboratory's own extractor, or trains the extractor too."""

from pathlib import Path

import numpy as np

from engine.domain.arrays import Floats
from engine.domain.corpus import Corpus, Session
from engine.domain.errors import BadInput, ModelUnavailable, VoxcaseError
from engine.domain.evidence import SystemCard
from engine.domain.progress import Progress, silent
from engine.domain.recording import RATE
from engine.embedding.cepstra import cepstra
from engine.embedding.ivector import TotalVariability
from engine.runtime.files import sha256_of
from engine.runtime.folders import models_folder
from engine.runtime.parallel import each
from engine.scoring.calibration import Method
from engine.systems.catalogue import BUILTIN, RECOMMENDED, system_folder
from engine.systems.corpus import read_manifest
from engine.systems.librispeech import fetch_librispeech
from engine.systems.models import CAMPPLUS
from engine.systems.recipe import build_system, check_corpus, simulator_for
from engine.systems.storage import ExtractorFile
from engine.systems.views import net_speech, seeded

_SPEEDS = (1.0, 0.9, 1.1)
_GAUSSIANS = 256
_RANK = 200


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
    folder, work = system_folder(name, models), models_folder(models) / "work"
    if name == BUILTIN:
        raise VoxcaseError("The system “builtin” comes with Voxcase, and needs no installation.")
    if name != RECOMMENDED and model is None:
        raise VoxcaseError(f"Only “{RECOMMENDED}” can be downloaded. For “{name}”, give an ONNX file with --model.")
    corpus = _corpus(speech) if speech else None
    if name == RECOMMENDED:
        extractor = campplus_extractor(model or CAMPPLUS.fetch(work, progress), progress)
    else:
        assert model is not None
        extractor = _any_network(model, window)
    corpus = corpus or _corpus(fetch_librispeech(work / "librispeech", progress))
    return build_system(folder, extractor, corpus, simulator_for(corpus.train), work, progress, method)


def train_system(name: str, speech: Path, models: Path | None = None, progress: Progress = silent) -> SystemCard:
    """Trains an i-vector extractor on the `train` split, and builds a system on it. `builtin` is made this way."""
    if name == RECOMMENDED:
        raise VoxcaseError(f"The name “{RECOMMENDED}” belongs to the CAM++ system. Choose another.")
    folder, corpus = system_folder(name, models), _corpus(speech)
    simulator = simulator_for(corpus.train, _SPEEDS)

    def features(session: Session) -> list[Floats]:
        clips = simulator.extractor_clips(net_speech(session), seeded(session.speaker, session.occasion))
        return [cepstra(clip).astype(np.float16) for clip in clips]

    clips = [clip for clips in each(features, corpus.train, progress, "Simulating calls") for clip in clips]
    extractor = ExtractorFile.of_ivectors(TotalVariability.fit(clips, _GAUSSIANS, _RANK, progress))
    return build_system(folder, extractor, corpus, simulator, models_folder(models) / "work", progress)


def _corpus(manifest: Path) -> Corpus:
    corpus = read_manifest(manifest)
    check_corpus(corpus)
    return corpus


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


def _any_network(model: Path, window: str) -> ExtractorFile:
    extractor = ExtractorFile(f"neural network ({model.name})", window, model.read_bytes())
    noise = np.random.default_rng(0).standard_normal((2, 2 * RATE), dtype=np.float32)
    try:
        loaded = extractor.load()
        np.concatenate([loaded.embed(list(noise)), loaded.embed([noise[0, :RATE]])])
    except Exception as error:  # ONNX Runtime's errors share no other base
        raise BadInput(
            model, "it is not an ONNX network that turns (batch, frames, 80) filter banks into one embedding each."
        ) from error
    return extractor

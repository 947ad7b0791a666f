"""A pyannote.audio pipeline, assembled here: the real segmentation checkpoint, and an untrained embedding model."""

import os
import shutil

import numpy as np

WIDTH = 16
CONFIG = """
dependencies: {pyannote.audio: 4.0.0}
pipeline:
  name: pyannote.audio.pipelines.SpeakerDiarization
  params:
    clustering: VBxClustering
    segmentation: $model/segmentation
    segmentation_step: 0.5
    embedding: $model/embedding
    embedding_exclude_overlap: true
    plda: $model/plda
params:
  clustering: {threshold: 0.6, Fa: 0.07, Fb: 0.8}
  segmentation: {min_duration_off: 0.0}
"""


def assemble(folder, segmentation):
    os.environ["PYANNOTE_METRICS_ENABLED"] = "0"
    import torch
    from pyannote.audio.models.embedding import XVectorSincNet

    for part in ("segmentation", "embedding", "plda"):
        (folder / part).mkdir(parents=True)
    (folder / "config.yaml").write_text(CONFIG)
    shutil.copy(segmentation, folder / "segmentation/pytorch_model.bin")
    torch.manual_seed(0)
    model = XVectorSincNet(dimension=WIDTH)
    save_embedding(model, folder, hyper_parameters=dict(model.hparams))
    np.savez(folder / "plda/xvec_transform.npz", mean1=np.zeros(WIDTH), mean2=np.zeros(WIDTH), lda=np.eye(WIDTH))
    np.savez(folder / "plda/plda.npz", mu=np.zeros(WIDTH), tr=np.eye(WIDTH), psi=np.linspace(4, 1, WIDTH))
    return folder


def save_embedding(model, folder, **more):
    """With nothing `more`, the checkpoint has only the keys that pyannote's convert.py writes."""
    import lightning
    import torch
    from pyannote.audio.core.task import Problem, Resolution, Specifications

    model.specifications = Specifications(Problem.REPRESENTATION, Resolution.CHUNK, 5.0)
    checkpoint = {"state_dict": model.state_dict(), "pytorch-lightning_version": lightning.__version__, **more}
    model.on_save_checkpoint(checkpoint)
    torch.save(checkpoint, folder / "embedding/pytorch_model.bin")

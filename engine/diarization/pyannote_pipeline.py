"""pyannote.audio's own pipeline, as a second diarizer. Its code is given models and samples, never files to open."""

import inspect
import io
import os
import pickle
import threading
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from engine.domain.arrays import Samples
from engine.domain.errors import BadInput, ModelUnavailable
from engine.domain.progress import Progress, silent
from engine.domain.recording import RATE, Recording
from engine.domain.spans import Spans
from engine.domain.voices import Diarization, Marks, Voice
from engine.speech.marks import find_marks

FILES = CONFIG, SEGMENTATION, EMBEDDING, TRANSFORM, PLDA = (
    "config.yaml",
    "segmentation/pytorch_model.bin",
    "embedding/pytorch_model.bin",
    "plda/xvec_transform.npz",
    "plda/plda.npz",
)
_SETTINGS = {
    *("clustering", "segmentation_step", "segmentation_batch_size"),
    *("embedding_exclude_overlap", "embedding_batch_size"),
}
_CLUSTERINGS = ("VBxClustering", "AgglomerativeClustering")
_SHORTEST_VOICE_S = 0.12


class PyannotePipeline:
    """Safe to use from several threads, which take turns."""

    def __init__(self, files: Mapping[str, bytes], fingerprint: str) -> None:
        """`files` holds the contents of each of `FILES`."""
        os.environ.update(PYANNOTE_METRICS_ENABLED="0", HF_HUB_DISABLE_TELEMETRY="1", ORT_DISABLE_TELEMETRY="1")
        try:
            with warnings.catch_warnings(action="ignore"):  # about a decoder of its own, which is never used
                import pyannote.audio.pipelines
        except (ImportError, OSError) as error:
            raise ModelUnavailable(
                f"The diarizer “pyannote” needs pyannote.audio and torch, which cannot be loaded here ({error}). "
                "Use the Python installation of Voxcase, or the diarizer “voxcase”."
            ) from error
        self.name = f"pyannote.audio {pyannote.audio.__version__}, pipeline {fingerprint[:16]}"
        self._pipeline, self._turn = _assembled(files), threading.Lock()

    def load(self) -> None:
        """The networks were loaded when the pipeline was made, so nothing is left to do."""

    def diarize(self, recording: Recording, speakers: int | None = None, progress: Progress = silent) -> Diarization:
        """Each channel is diarized by itself, unless that gives another number than `speakers`."""
        marks, channels = find_marks(recording), range(len(recording.channels))

        def heard(together: Sequence[int], count: int | None) -> list[tuple[Spans, ...]]:
            """Channels that are heard together are laid end to end."""
            samples = np.concatenate([_muted(recording.channels[index], marks[index]) for index in together])
            found = []
            for spans in self._speakers(samples, count, progress):
                turns = [Spans()] * len(channels)
                for place, index in enumerate(together):
                    moved = Spans(np.subtract(spans.ranges, place * recording.duration_s))
                    turns[index] = (moved & Spans([(0, recording.duration_s)])) - marks[index].not_speech
                if sum(part.duration_s for part in turns) >= _SHORTEST_VOICE_S:
                    found.append(tuple(turns))
            return found

        found = [] if speakers and len(channels) == 1 else [one for index in channels for one in heard([index], None)]
        if speakers and len(found) != speakers:
            found = heard(channels, speakers)
        overlaps = [
            Spans(span for one, other in combinations(found, 2) for span in one[index] & other[index])
            for index in channels
        ]
        found.sort(key=lambda turns: min(span for spans in turns for span in spans))
        return Diarization(
            tuple(Voice(f"V{number}", turns) for number, turns in enumerate(found, 1)),
            tuple(replace(each, overlap=overlap) for each, overlap in zip(marks, overlaps, strict=True)),
            self.name,
        )

    def _speakers(self, samples: Samples, count: int | None, progress: Progress) -> list[Spans]:
        import torch

        def hook(step: str, *_: object, completed: int = 0, total: int = 1, **__: object) -> None:
            progress(
                "Finding speech" if step == "segmentation" else "Telling voices apart", min(completed, total), total
            )

        audio = {"waveform": torch.from_numpy(samples)[None], "sample_rate": RATE, "uri": "recording"}
        with self._turn, warnings.catch_warnings(action="ignore"):  # about the embeddings of speakers who are absent
            found = self._pipeline(audio, num_speakers=count, hook=hook).speaker_diarization
        return [Spans((turn.start, turn.end) for turn in found.label_timeline(label)) for label in found.labels()]


def _muted(samples: Samples, marks: Marks) -> Samples:
    """The pipeline would take music, or the other channel's party, for a speaker."""
    muted = np.array(samples)
    for part in marks.not_speech.parts(muted, RATE):
        part[:] = 0
    return muted


def _assembled(files: Mapping[str, bytes]) -> Any:
    """`Pipeline.from_pretrained` would call whatever the settings name, and unpickle whatever a checkpoint holds."""
    import yaml
    from pyannote.audio.core.plda import PLDA as Plda
    from pyannote.audio.pipelines import SpeakerDiarization

    segmentation, embedding = (_model(name, files[name]) for name in (SEGMENTATION, EMBEDDING))
    try:
        plda = Plda(*(io.BytesIO(files[name]) for name in (TRANSFORM, PLDA)))  # type: ignore[arg-type]
    except Exception as error:
        raise BadInput("plda", f"its two files are not a PLDA as pyannote.audio keeps one ({error}).") from error
    try:
        config = yaml.safe_load(files[CONFIG])
        settings = {key: value for key, value in config["pipeline"]["params"].items() if key in _SETTINGS}
        if not config["pipeline"]["name"].endswith(".SpeakerDiarization") or settings["clustering"] not in _CLUSTERINGS:
            raise ValueError(f"only SpeakerDiarization is run, with {' or '.join(_CLUSTERINGS)}")
        pipeline = SpeakerDiarization(segmentation=segmentation, embedding=embedding, plda=plda, **settings)
        return pipeline.instantiate(config["params"])
    except Exception as error:
        raise BadInput(CONFIG, f"it does not describe a pipeline that can be run ({error!r}).") from error


def _model(name: str, data: bytes) -> Any:
    import torch
    from pyannote.audio.core.task import Problem, Resolution, Specifications
    from pyannote.audio.models import embedding, segmentation
    from torch.torch_version import TorchVersion

    architectures = {
        kind.__name__: kind
        for kind in (
            *(segmentation.PyanNet, embedding.XVectorSincNet, embedding.WeSpeakerResNet34),
            *(embedding.WeSpeakerResNet152, embedding.WeSpeakerResNet221, embedding.WeSpeakerResNet293),
        )
    }
    try:
        with torch.serialization.safe_globals([Problem, Resolution, Specifications, TorchVersion]):
            checkpoint = torch.load(io.BytesIO(data), "cpu", weights_only=True)
        architecture = architectures[checkpoint["pyannote.audio"]["architecture"]["class"]]
        known = inspect.signature(architecture).parameters.keys() - {"task"}
        stated = checkpoint.get("hyper_parameters", {})  # pyannote's convert.py writes none, and means the defaults
        model = architecture(**{key: value for key, value in stated.items() if key in known})
        model.on_load_checkpoint(checkpoint)
        model.load_state_dict({key: checkpoint["state_dict"][key] for key in model.state_dict()})
    except pickle.UnpicklingError as error:
        raise BadInput(name, "it holds something other than weights and settings, so it is not loaded.") from error
    except Exception as error:
        raise BadInput(name, f"it is not a checkpoint of {', '.join(architectures)} ({error!r}).") from error
    return model

"""Speaks English with Kokoro's ONNX model. espeak-ng gives the phonemes."""

import hashlib
import json
import os
import re
import subprocess
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import soxr

from engine.domain.arrays import Samples
from engine.domain.recording import RATE

_REPOSITORY = "onnx-community/Kokoro-82M-v1.0-ONNX"
_REVISION = "1939ad2a8e416c0acfeecc08a694d14ef25f2231"
_MODEL_RATE = 24_000
_ACCENTS = {"a": "en-us", "b": "en-gb"}  # by the first letter of a voice's name
_SILENT_BELOW = 0.01  # of the line's peak


class Kokoro:
    def __init__(self, voices: Path, cache: Path) -> None:
        self._voices = voices
        self._cache = cache
        cache.mkdir(parents=True, exist_ok=True)

    def say(self, text: str, voice: str) -> Samples:
        """The line at 16 kHz, with no silence at either end."""
        kept = self._cache / f"{voice}-{hashlib.sha256(text.encode()).hexdigest()[:16]}.npy"
        if not kept.exists():
            np.save(kept, self._speak(text, voice))
        samples: Samples = soxr.resample(np.load(kept), _MODEL_RATE, RATE)
        loud = np.flatnonzero(np.abs(samples) > _SILENT_BELOW * np.abs(samples).max())
        return samples[loud[0] : loud[-1] + 1]

    def _speak(self, text: str, voice: str) -> Samples:
        tokens = [self._vocabulary[sound] for sound in _phonemes(text, _ACCENTS[voice[0]]) if sound in self._vocabulary]
        styles = np.fromfile(self._voices / f"{voice}.bin", np.float32).reshape(-1, 1, 256)  # one for each length
        inputs = {"input_ids": np.array([[0, *tokens, 0]]), "style": styles[len(tokens)], "speed": np.ones(1, "f4")}
        return self._session.run(None, inputs)[0].ravel()

    @cached_property
    def _vocabulary(self) -> dict[str, int]:
        return json.loads(_published("tokenizer.json"))["model"]["vocab"]

    @cached_property
    def _session(self) -> Any:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        return onnxruntime.InferenceSession(_published("onnx/model.onnx"), options)


def _published(name: str) -> bytes:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(_REPOSITORY, name, revision=_REVISION)).read_bytes()


def _phonemes(text: str, accent: str) -> str:
    """Clause by clause, because espeak-ng drops the punctuation from which Kokoro takes its intonation."""
    clauses = []
    for words, mark in re.findall(r"([^,.?!]+)([,.?!]?)", text):
        command = ["espeak-ng", "-q", "--ipa", "-v", accent, words]
        sounds = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
        clauses.append(" ".join(sounds.split()) + mark)
    return re.sub("[rɹ]+", "ɹ", " ".join(clauses)).replace("n̩", "ən")

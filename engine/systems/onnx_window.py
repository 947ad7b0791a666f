"""Which window a ready-made ONNX network's filter banks need. With the wrong one it still runs, and does worse."""

from pathlib import Path

from engine.domain.errors import BadInput
from engine.domain.recording import RATE
from engine.embedding.features import WINDOWS
from engine.runtime.files import sha256_of
from engine.runtime.networks import Network
from engine.systems.models import WESPEAKER

_BY_FRAMEWORK = {"wespeaker": "hamming", "3d-speaker": "povey"}


def window_of(model: Path, given: str | None = None) -> str:
    """Returns the window that the file states, else the one given, else its toolkit's, else Kaldi's default.

    The metadata's keys are those that sherpa-onnx writes. A choice that contradicts the file is refused.
    """
    data = model.read_bytes()
    try:
        metadata = {key: value.strip().lower() for key, value in Network(data).metadata.items()}
    except Exception as error:  # ONNX Runtime's errors share no other base
        raise BadInput(model, "it is not an ONNX network that can be run.") from error
    if (rate := metadata.get("sample_rate", str(RATE))) != str(RATE):
        raise BadInput(model, f"it is for audio at {rate} Hz, and Voxcase's filter banks are made at {RATE} Hz.")
    stated = metadata.get("window_type") or ("hamming" if sha256_of(model) == WESPEAKER.sha256 else None)
    if stated and stated not in WINDOWS:
        raise BadInput(model, f"it needs the window “{stated}”, and Voxcase has only {' and '.join(WINDOWS)}.")
    if stated and given and given != stated:
        raise BadInput(model, f"it was trained with the window “{stated}”, not “{given}”. Leave out --window.")
    return stated or given or _BY_FRAMEWORK.get(metadata.get("framework", ""), "povey")

"""A system on disk: a folder of three files, and a card that names their hashes."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from engine.diarization.likeness import Likeness
from engine.domain.errors import ModelUnavailable
from engine.domain.evidence import Metrics, SystemCard
from engine.embedding.extractor import Extractor
from engine.embedding.ivector import IVectorExtractor, TotalVariability
from engine.embedding.neural import NeuralExtractor
from engine.runtime.arrays import from_archive, to_archive
from engine.runtime.files import write_atomically
from engine.runtime.parallel import keep_blas_to_one_thread
from engine.scoring.fitting import Fit
from engine.speech.segmentation import Segmenter
from engine.systems.models import read_segmentation
from engine.systems.system import System

CARD = "system.json"
_FORMAT = 1
_IVECTOR = "ivector"


@dataclass(frozen=True, slots=True)
class ExtractorFile:
    title: str
    kind: str
    """"ivector" for a NumPy archive. For an ONNX network, the window of its filter banks."""
    data: bytes

    @classmethod
    def of_ivectors(cls, model: TotalVariability) -> "ExtractorFile":
        return cls("i-vector extractor", _IVECTOR, to_archive(model))

    @property
    def is_trained_here(self) -> bool:
        """An i-vector extractor has heard the `train` speakers. A network comes ready-made."""
        return self.kind == _IVECTOR

    def load(self) -> Extractor:
        keep_blas_to_one_thread()
        if self.kind == _IVECTOR:
            return IVectorExtractor(from_archive(TotalVariability, self.data))
        return NeuralExtractor(self.data, self.kind)


def save_system(folder: Path, card: SystemCard, extractor: ExtractorFile, fit: Fit, likeness: Likeness) -> SystemCard:
    """Fills in the card's hashes and fingerprint. The card is written last, so half a system never loads."""
    files = dict(zip(_names(extractor.kind), (extractor.data, to_archive(fit), to_archive(likeness)), strict=True))
    hashes = tuple((name, _sha256(data)) for name, data in files.items())
    card = replace(card, model_hashes=(*hashes, *card.model_hashes))
    card = replace(card, fingerprint=_fingerprint(card, extractor.kind))
    for name, data in files.items():
        write_atomically(folder / name, data)
    stored = {"format": _FORMAT, "kind": extractor.kind, "card": asdict(card)}
    write_atomically(folder / CARD, json.dumps(stored, indent=1).encode() + b"\n")
    return card


def read_card(folder: Path) -> tuple[SystemCard, str]:
    """With the extractor's kind."""
    try:
        stored = json.loads((folder / CARD).read_bytes())
        if stored["format"] != _FORMAT:
            raise ModelUnavailable(f"The system in {folder} was made by a newer Voxcase. Update Voxcase.")
        fields = stored["card"]
        fields["model_hashes"] = tuple(map(tuple, fields["model_hashes"]))
        fields["metrics"] = Metrics(**fields["metrics"])
        fields["metrics_by_duration"] = tuple((text, Metrics(**each)) for text, each in fields["metrics_by_duration"])
        card, kind = SystemCard(**fields), stored["kind"]
    except (ValueError, KeyError, TypeError) as error:
        raise _altered(folder / CARD) from error
    if card.fingerprint != _fingerprint(card, kind):
        raise _altered(folder / CARD)
    return card, kind


def read_system(folder: Path, models: Path) -> System:
    card, kind = read_card(folder)

    def checked(name: str) -> bytes:
        path = folder / name
        if not path.is_file() or _sha256(data := path.read_bytes()) != dict(card.model_hashes)[name]:
            raise _altered(path)
        return data

    extractor, fit, likeness = map(checked, _names(kind))
    return System(
        card,
        from_archive(Fit, fit),
        from_archive(Likeness, likeness),
        ExtractorFile(card.extractor, kind, extractor).load,
        lambda: Segmenter(read_segmentation(models)),
    )


def _names(kind: str) -> tuple[str, str, str]:
    return "extractor.npz" if kind == _IVECTOR else "extractor.onnx", "scoring.npz", "diarization.npz"


def _fingerprint(card: SystemCard, kind: str) -> str:
    """Of all that the card says, so its figures cannot be edited either."""
    return _sha256(json.dumps([kind, asdict(replace(card, fingerprint=""))], sort_keys=True).encode())


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _altered(path: Path) -> ModelUnavailable:
    name = path.parent.name
    remedy = (
        "Install Voxcase again."
        if name == "builtin"
        else f"Run “voxcase system install {name}” again. With no network, add --model FILE --speech MANIFEST."
    )
    return ModelUnavailable(f"{path} is missing or has been altered. {remedy}")

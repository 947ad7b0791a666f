"""What the packaged application leaves out, and the sentence that a feature gives when it needs one of them."""

import sys
from importlib.abc import MetaPathFinder

from engine.domain.errors import VoxcaseError

LEFT_OUT = {
    "torch": "PyTorch",
    "onnx": "ONNX's converter",
    "pyannote": "pyannote.audio",
    "librosa": "librosa",
}


class LeftOut(VoxcaseError, ModuleNotFoundError):
    """It is an import error too, so that a library which can do without the package goes on."""

    def __init__(self, package: str, instead: str = "") -> None:
        super().__init__(
            f"This needs {LEFT_OUT[package]}, which the packaged application leaves out. Do it where Voxcase is "
            "installed with Python. A system fitted there comes here by “voxcase system export” and “import”."
            + (f" {instead}" if instead else "")
        )
        self.name = package


class _LeftOutFinder(MetaPathFinder):
    def find_spec(self, fullname: str, *_: object, **__: object) -> None:
        if fullname in LEFT_OUT:
            raise LeftOut(fullname)


def explain_what_is_left_out() -> None:
    """The packaged application calls this as it starts."""
    sys.meta_path.insert(0, _LeftOutFinder())


def lacks(package: str) -> bool:
    """Says whether a package was left out, so that work which needs it is neither offered nor begun.

    It imports nothing.
    """
    return package in LEFT_OUT and any(isinstance(finder, _LeftOutFinder) for finder in sys.meta_path)

"""Which systems there are, and which one is used."""

import os
import re
from contextlib import suppress
from pathlib import Path

from engine.domain.errors import ModelUnavailable, VoxcaseError
from engine.domain.evidence import SystemCard
from engine.runtime.folders import RESOURCES, SHIPPED_MODELS, installed_file, models_folder
from engine.systems.storage import CARD, read_card, read_system
from engine.systems.system import System
from engine.systems.upgrading import upgrade_system

BUILTIN = "builtin"
PUBLISHED = RECOMMENDED, WITHOUT_TORCH = "campplus", "wespeaker-resnet34"
"""These are fitted on a published network when they are installed."""


def load_system(name: str | None = None, models: Path | None = None) -> System:
    """By default the one in `VOXCASE_SYSTEM`, or else the first of `PUBLISHED` that is installed, or else `builtin`."""
    return read_system(installed_folder(name or default_system(models), models), models_folder(models))


def installed_folder(name: str, models: Path | None = None) -> Path:
    """A system that an earlier version installed is upgraded first."""
    folder = system_folder(name, models)
    if name != BUILTIN and not (folder / CARD).is_file():
        raise ModelUnavailable(
            f"The system “{name}” is not installed in {folder.parent}. “voxcase system list” shows those that are. "
            f"“voxcase system install {name}” installs one, by download or from --model FILE and --speech MANIFEST."
        )
    upgrade_system(folder)
    return folder


def default_system(models: Path | None = None) -> str:
    installed = (name for name in PUBLISHED if (system_folder(name, models) / CARD).is_file())
    return os.environ.get("VOXCASE_SYSTEM") or next(installed, BUILTIN)


def installed_systems(models: Path | None = None) -> tuple[SystemCard, ...]:
    """`builtin` first. A system whose card cannot be read is left out; loading it says why."""
    roots, cards = (models_folder(models), SHIPPED_MODELS), []
    names = {path.parent.name for root in roots for path in root.glob(f"systems/*/{CARD}")} - {BUILTIN}
    for name in (BUILTIN, *sorted(names)):
        with suppress(VoxcaseError):
            cards.append(read_card(system_folder(name, models))[0])
    return tuple(cards)


def system_folder(name: str, models: Path | None = None) -> Path:
    """Where it is read from: the user's own, unless only the packaged application has it."""
    own = own_system_folder(name, models)
    return own if name == BUILTIN else installed_file(f"systems/{name}/{CARD}", models).parent


def own_system_folder(name: str, models: Path | None = None) -> Path:
    """Where it is written."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", name):
        raise VoxcaseError(f"“{name}” cannot name a system. Use up to 40 of a to z, 0 to 9, “-” and “_”.")
    return (RESOURCES if name == BUILTIN else models_folder(models) / "systems") / name

"""The stored form of the dataclasses that are kept as JSON, wherever it differs from their fields.

Issued reports, bundles and exported cases cannot be rewritten, so what they hold must stay readable:

- A class can be renamed or moved freely, because no class's name is stored.
- A new field needs a default, and nothing here.
- A renamed field keeps its stored name, through `stored_as`.
- Any other change needs an upgrade, which raises the class's version. That is stored as `VERSION_KEY`, from 2 on.

`tests/compatibility/test_stored_names.py` fails on a change that lacks its entry.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from engine.domain.errors import VoxcaseError
from engine.domain.repairs import Repair
from engine.domain.workspace import Exhibit

VERSION_KEY = "_version"


class NewerFormat(VoxcaseError, ValueError):
    def __init__(self) -> None:
        super().__init__("A stored record was written by a newer version of Voxcase. Upgrade.")


@dataclass(frozen=True, slots=True)
class Format:
    stored_as: Mapping[str, str] = field(default_factory=dict)
    """Maps a field's name to its stored name."""
    upgrades: Sequence[Callable[[dict[str, Any]], dict[str, Any]]] = ()
    """The first turns an object of version 1 into one of version 2, and so on. Never edit a released one."""
    omits_defaults: bool = False
    """For text that is hashed, which a new field must not change."""

    @property
    def version(self) -> int:
        return len(self.upgrades) + 1

    def upgraded(self, stored: dict[str, Any]) -> dict[str, Any]:
        version = stored.get(VERSION_KEY, 1)
        if version not in range(1, self.version + 1):
            raise NewerFormat
        for upgrade in self.upgrades[version - 1 :]:
            stored = upgrade(stored)
        return stored


FORMATS: dict[type, Format] = {
    Exhibit: Format(stored_as={"repairs": "coding"}),
    Repair: Format(omits_defaults=True),
}


def format_of(kind: type) -> Format:
    return FORMATS.get(kind, Format())

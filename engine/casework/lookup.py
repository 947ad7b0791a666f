"""A name that the user typed must mean one thing."""

from collections.abc import Sequence
from typing import TypeVar

from engine.domain.errors import VoxcaseError
from engine.domain.populations import SavedValidation
from engine.domain.workspace import Exhibit, NotFound

Named = TypeVar("Named", Exhibit, SavedValidation)


def only_one(found: Sequence[Named], kind: str, id_or_name: str) -> Named:
    if not found:
        raise NotFound(kind, id_or_name)
    if len(found) > 1:
        ids = ", ".join(one.id for one in found)
        raise VoxcaseError(f"Several {kind}s are named “{id_or_name}”. Give the id of one: {ids}.")
    return found[0]

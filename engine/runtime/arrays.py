"""Dataclasses of arrays, saved as NumPy archives. Nothing is pickled, so loading a file runs no code."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

Record = TypeVar("Record")


def to_archive(record: Any) -> bytes:
    """Equal records give equal bytes."""
    archive = io.BytesIO()
    np.savez(archive, allow_pickle=False, **dict(_flattened(type(record), record, "")))
    return archive.getvalue()


def from_archive(kind: type[Record], archive: bytes) -> Record:
    with np.load(io.BytesIO(archive)) as arrays:
        record: Record = _built(kind, arrays, "")
    return record


def _flattened(kind: Any, value: Any, name: str) -> Iterator[tuple[str, Any]]:
    """A tuple is saved with its length, and a union of dataclasses with its class's name unless that is the first."""
    if get_origin(kind) is tuple:
        yield name, len(value)
        for place, item in enumerate(value):
            yield from _flattened(get_args(kind)[0], item, f"{name}.{place}")
    elif is_dataclass(value):
        if isinstance(kind, UnionType) and type(value) is not get_args(kind)[0]:
            yield name, type(value).__name__
        for field, hint, inner in _fields(type(value), name):
            yield from _flattened(hint, getattr(value, field), inner)
    else:
        yield name, value


def _built(kind: Any, arrays: Mapping[str, Any], name: str) -> Any:
    if get_origin(kind) is tuple:
        return tuple(_built(get_args(kind)[0], arrays, f"{name}.{place}") for place in range(arrays[name]))
    if isinstance(kind, UnionType):
        members = get_args(kind)
        kind = {member.__name__: member for member in members}[arrays[name].item()] if name in arrays else members[0]
    if not is_dataclass(kind):
        return arrays[name].item() if kind in (int, float, str, bool) else arrays[name]
    assert isinstance(kind, type)
    return kind(*(_built(hint, arrays, inner) for _, hint, inner in _fields(kind, name)))


def _fields(kind: Any, name: str) -> list[tuple[str, Any, str]]:
    """Each field's name and type, and its name in the archive."""
    hints = get_type_hints(kind)
    return [(field.name, hints[field.name], f"{name}.{field.name}".lstrip(".")) for field in fields(kind)]

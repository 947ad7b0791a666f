"""Dataclasses of arrays, saved as NumPy archives. Nothing is pickled, so loading a file runs no code."""

import io
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any, TypeAlias, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

Record = TypeVar("Record")
Protocols: TypeAlias = Mapping[Any, Callable[[str], type]]
"""For each protocol that a field may have as its type, the class that a stored name stands for."""


def to_archive(record: Any) -> bytes:
    """Equal records give equal bytes."""
    archive = io.BytesIO()
    np.savez(archive, allow_pickle=False, **dict(_flattened(type(record), record, "")))
    return archive.getvalue()


def from_archive(kind: type[Record], archive: bytes) -> Record:
    return from_arrays(kind, read_arrays(archive), {})


def read_arrays(archive: bytes) -> dict[str, Any]:
    with np.load(io.BytesIO(archive)) as arrays:
        return dict(arrays)


def from_arrays(kind: type[Record], arrays: Mapping[str, Any], protocols: Protocols) -> Record:
    record: Record = _built(kind, arrays, "", protocols)
    return record


def _flattened(kind: Any, value: Any, name: str) -> Iterator[tuple[str, Any]]:
    """A tuple is saved with its length, and a dataclass that stands for a protocol with its class's name."""
    if get_origin(kind) is tuple:
        yield name, len(value)
        for place, item in enumerate(value):
            yield from _flattened(get_args(kind)[0], item, f"{name}.{place}")
    elif is_dataclass(value):
        if type(value) is not kind:
            yield name, type(value).__name__
        for field, hint, inner in _fields(type(value), name):
            yield from _flattened(hint, getattr(value, field), inner)
    else:
        yield name, value


def _built(kind: Any, arrays: Mapping[str, Any], name: str, protocols: Protocols) -> Any:
    if get_origin(kind) is tuple:
        return tuple(_built(get_args(kind)[0], arrays, f"{name}.{place}", protocols) for place in range(arrays[name]))
    if kind in protocols:
        kind = protocols[kind](arrays[name].item())
    if not is_dataclass(kind):
        return arrays[name].item() if kind in (int, float, str, bool) else arrays[name]
    assert isinstance(kind, type)
    return kind(*(_built(hint, arrays, inner, protocols) for _, hint, inner in _fields(kind, name)))


def _fields(kind: Any, name: str) -> list[tuple[str, Any, str]]:
    """Returns each field's name and type, and its name in the archive."""
    hints = get_type_hints(kind)
    return [(field.name, hints[field.name], f"{name}.{field.name}".lstrip(".")) for field in fields(kind)]

"""Dataclasses of arrays, saved as NumPy archives. Nothing is pickled, so loading a file runs no code."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, get_type_hints

import numpy as np

Record = TypeVar("Record")


def to_archive(record: Any) -> bytes:
    """Equal records give equal bytes."""
    archive = io.BytesIO()
    np.savez(archive, allow_pickle=False, **dict(_flattened(record, "")))
    return archive.getvalue()


def from_archive(kind: type[Record], archive: bytes) -> Record:
    with np.load(io.BytesIO(archive)) as arrays:
        record: Record = _built(kind, arrays, "")
    return record


def _flattened(record: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    for field in fields(record):
        value = getattr(record, field.name)
        if is_dataclass(value):
            yield from _flattened(value, f"{prefix}{field.name}.")
        else:
            yield prefix + field.name, value


def _built(kind: Any, arrays: Mapping[str, Any], name: str) -> Any:
    if not is_dataclass(kind):
        return arrays[name].item() if kind in (int, float, str, bool) else arrays[name]
    assert isinstance(kind, type)
    hints = get_type_hints(kind)
    return kind(*(_built(hints[field.name], arrays, f"{name}.{field.name}".lstrip(".")) for field in fields(kind)))

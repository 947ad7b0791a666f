"""Frozen records as JSON text in the forms that `formats` gives, and the ids and times that rows carry."""

import base64
import json
import secrets
from collections.abc import Callable
from dataclasses import is_dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np
from cattrs import BaseValidationError
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn, override
from cattrs.preconf.json import make_converter

from engine.domain.arrays import Floats
from engine.domain.repairs import Repair, Repairs
from engine.domain.spans import Spans
from engine.store.formats import VERSION_KEY, NewerFormat, format_of
from engine.store.library import Database

_converter = make_converter()


def _renames(kind: type) -> dict[str, Any]:
    return {name: override(rename=stored) for name, stored in format_of(kind).stored_as.items()}


def _writer(kind: type) -> Callable[[Any], dict[str, Any]]:
    form = format_of(kind)
    write: Callable[[Any], dict[str, Any]] = make_dict_unstructure_fn(
        kind, _converter, _cattrs_omit_if_default=form.omits_defaults, **_renames(kind)
    )
    return (lambda value: write(value) | {VERSION_KEY: form.version}) if form.upgrades else write


def _reader(kind: type) -> Callable[[dict[str, Any], Any], Any]:
    form = format_of(kind)
    read: Callable[[dict[str, Any], Any], Any] = make_dict_structure_fn(kind, _converter, **_renames(kind))
    return lambda stored, _: read(form.upgraded(stored), kind)


_converter.register_unstructure_hook_factory(is_dataclass, _writer)
_converter.register_structure_hook_factory(is_dataclass, _reader)
_converter.register_unstructure_hook(Spans, lambda spans: spans.ranges)
_converter.register_structure_hook(Spans, lambda ranges, _: Spans(ranges))
_converter.register_unstructure_hook_func(
    lambda kind: kind == Floats, lambda array: base64.b64encode(np.asarray(array, "<f8").tobytes()).decode()
)
_converter.register_structure_hook_func(
    lambda kind: kind == Floats, lambda text, _: np.frombuffer(base64.b64decode(text), "<f8")
)


def _repairs_text(repairs: Repairs) -> str | None:
    """Format 1 knew only a coding, and kept its name. That form stays, because stored hashes cover it."""
    coding = repairs.whole.coding
    return coding if repairs == Repairs.of(coding) else dump(repairs.items)


def _repairs(text: str | None, _: object) -> Repairs:
    return Repairs(load(text, tuple[Repair, ...])) if text and text.startswith("[") else Repairs.of(text)


_converter.register_unstructure_hook(Repairs, _repairs_text)
_converter.register_structure_hook(Repairs, _repairs)


def dump(value: Any) -> str:
    return json.dumps(_converter.unstructure(value), separators=(",", ":"), default=np.generic.item)


def load(text: str, kind: Any) -> Any:
    return _structured(json.loads(text), kind)


def record(row: dict[str, Any], kind: Any) -> Any:
    """Returns the dataclass whose fields are the row's columns."""
    return _structured(as_current(row, kind), kind)


def as_current(row: dict[str, Any], kind: Any) -> dict[str, Any]:
    """Gives a row its class's version. Columns need no upgrade, because the schema's migrations keep them current."""
    return row | {VERSION_KEY: format_of(kind).version}


def columns(value: Any) -> dict[str, Any]:
    """Returns a dataclass as a row, which `record` reads."""
    row: dict[str, Any] = _converter.unstructure(value)
    row.pop(VERSION_KEY, None)
    return row


def _structured(stored: Any, kind: Any) -> Any:
    try:
        return _converter.structure(stored, kind)
    except BaseValidationError as error:
        if error.subgroup(NewerFormat):
            raise NewerFormat from error
        raise


def upsert(db: Database, table: str, row: dict[str, Any]) -> None:
    """Does what `Table.upsert` does, without reading the schema on each call, which takes many times as long."""
    updates = ", ".join(f"{column} = excluded.{column}" for column in row)
    db.execute(
        f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))}) "
        f"ON CONFLICT (id) DO UPDATE SET {updates}",
        list(row.values()),
    )


def new_id() -> str:
    return secrets.token_hex(8)


def now() -> datetime:
    return datetime.now(UTC)

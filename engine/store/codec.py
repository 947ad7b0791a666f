"""Frozen records as JSON text, and the ids and times that rows carry."""

import base64
import json
import secrets
from datetime import UTC, datetime
from typing import Any

import numpy as np
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn, override
from cattrs.preconf.json import make_converter

from engine.domain.arrays import Floats
from engine.domain.repairs import Repair, Repairs
from engine.domain.spans import Spans
from engine.domain.workspace import Exhibit
from engine.store.library import Database

_converter = make_converter()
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
_AS_CODING = override(rename="coding")
_converter.register_unstructure_hook(Exhibit, make_dict_unstructure_fn(Exhibit, _converter, repairs=_AS_CODING))
_converter.register_structure_hook(Exhibit, make_dict_structure_fn(Exhibit, _converter, repairs=_AS_CODING))


def dump(value: Any) -> str:
    return json.dumps(_converter.unstructure(value), separators=(",", ":"), default=np.generic.item)


def load(text: str, kind: Any) -> Any:
    return _converter.structure(json.loads(text), kind)


def record(row: dict[str, Any], kind: Any) -> Any:
    """The dataclass whose fields are the row's columns."""
    return _converter.structure(row, kind)


def columns(value: Any) -> dict[str, Any]:
    """The reverse of `record`."""
    row: dict[str, Any] = _converter.unstructure(value)
    return row


def upsert(db: Database, table: str, row: dict[str, Any]) -> None:
    """As `Table.upsert`, which reads the schema on each call and so takes many times as long."""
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

"""No change to a class may make a release's JSON unreadable. `engine/store/formats.py` says how to make one."""

import ast
import dataclasses
import importlib
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import pytest

import engine
from engine.store import codec, formats
from engine.store.formats import Format, NewerFormat
from tests.compatibility.samples import SAMPLES
from tests.compatibility.stored_names import RELEASES, described, documents, read, unreadable, walk


@pytest.mark.parametrize("release", sorted(path.name for path in SAMPLES.iterdir()))
def test_all_that_a_release_stored_can_be_read(release):
    assert list(unreadable(read(RELEASES / f"{release}.tsv"), documents())) == [], "see engine/store/formats.py"


def test_every_class_that_is_loaded_is_described():
    known = {kind for name, root in documents().items() for _, kind, _ in walk(name, root)}
    top, loaded = Path(engine.__file__).parent, set()
    for path in (path for path in top.rglob("*.py") if "codec." in path.read_text(encoding="utf-8")):
        module = importlib.import_module(".".join(path.relative_to(top.parent).with_suffix("").parts))
        for call in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(call, ast.Call) and ast.unparse(call.func) in ("codec.load", "codec.record"):
                names = (node.id for node in ast.walk(call.args[1]) if isinstance(node, ast.Name))
                loaded |= set(filter(dataclasses.is_dataclass, (getattr(module, name, None) for name in names)))
    assert len(loaded) > 10
    assert loaded <= known, "add it to DOCUMENTS in stored_names.py"


class Colour(StrEnum):
    RED = "red"


@dataclass(frozen=True)
class Released:
    length_ms: int
    colour: Colour


def faults(kind):
    return list(unreadable(described({"thing": tuple[Released, ...]})[0], {"thing": tuple[kind, ...]}))


def test_a_renamed_class_and_a_new_field_with_a_default_need_nothing():
    @dataclass(frozen=True)
    class Today(Released):
        note: str = ""

    assert faults(Today) == []
    assert codec.load('{"length_ms":5,"colour":"red"}', Today) == Today(5, Colour.RED, "")


def test_a_renamed_field_or_value_is_noticed():
    @dataclass(frozen=True)
    class Today:
        duration_ms: int
        colour: StrEnum("Shade", {"RED": "crimson"})

    assert faults(Today) == [
        "thing.*.length_ms is no longer read.",
        "thing.*.colour can no longer be 'red'.",
        "thing.*.duration_ms is new and has no default.",
    ]


def test_a_renamed_field_keeps_its_stored_name(monkeypatch):
    @dataclass(frozen=True)
    class Today:
        duration_ms: int
        colour: Colour

    monkeypatch.setitem(formats.FORMATS, Today, Format(stored_as={"duration_ms": "length_ms"}))
    assert faults(Today) == []
    assert codec.dump(Today(5, Colour.RED)) == '{"length_ms":5,"colour":"red"}'
    assert codec.load('{"length_ms":5,"colour":"red"}', Today).duration_ms == 5


def test_an_upgrade_reads_the_old_version_and_the_old_version_refuses_the_new(monkeypatch):
    @dataclass(frozen=True)
    class Today:
        length_s: float

    monkeypatch.setitem(formats.FORMATS, Today, Format(upgrades=[lambda old: {"length_s": old["length_ms"] / 1000}]))
    assert faults(Today) == []
    today = codec.load('[{"length_ms":500,"colour":"red"}]', tuple[Today, ...])
    assert today == (Today(0.5),) == codec.load(codec.dump(today), tuple[Today, ...])
    assert codec.columns(Today(0.5)) == {"length_s": 0.5}
    assert codec.record({"length_s": 0.5}, Today) == Today(0.5)
    with pytest.raises(NewerFormat, match="newer version"):
        codec.load(codec.dump(today), tuple[Released, ...])

"""Report templates: TOML that a laboratory copies and edits. It is data only, and a fault names its key."""

from __future__ import annotations

import hashlib
import io
import json
import string
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import cattrs

from engine.domain.comparisons import OPTIONAL_FIELDS
from engine.domain.errors import BadInput, VoxcaseError
from engine.domain.wording import PHRASES, Wording
from engine.runtime.folders import TEMPLATES

Kind = Literal["lead", "evaluative", "validation"]

SECTIONS: dict[str, tuple[str, ...]] = {
    "lead": ("summary", "results", "exhibits", "method", "limits", "record"),
    "evaluative": (
        *("summary", "examiner", "request", "exhibits", "propositions", "conditions", "speech", "method", "data"),
        *("validation", "result", "history", "limits", "declarations", "record"),
    ),
    "validation": ("summary", "system", "validations", "limits"),
}
"""What each kind of report must hold. A template orders them, and may add "contents" and text of its own."""


@dataclass(frozen=True, slots=True)
class Text:
    heading: str
    paragraphs: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Grade:
    """A step of the verbal scale. Below the first, neither proposition is supported."""

    least: float
    words: str


@dataclass(frozen=True, slots=True)
class DefaultPropositions:
    same: str = ""
    different: str = ""


@dataclass(frozen=True, slots=True)
class _Keys:
    """What the file may say. docs/templates.md describes each key."""

    kind: Kind
    title: str
    sections: tuple[str, ...]
    description: str = ""
    language: Literal["en", "zh-Hans"] = "en"
    paper: Literal["A4", "Letter"] = "A4"
    letterhead: tuple[str, ...] = ()
    logo: str = ""
    notice: str = ""
    text: dict[str, Text] = field(default_factory=dict)
    plotted_voices: int = 10
    min_speakers: int = 30
    required: tuple[str, ...] = ()
    propositions: DefaultPropositions = DefaultPropositions()
    scale: tuple[Grade, ...] = ()
    statements: dict[str, str] = field(default_factory=dict)
    declarations: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Template(_Keys):
    name: str = ""
    sha256: str = ""
    """Of its file."""
    say: Wording = field(default_factory=lambda: Wording({}))
    logo_image: bytes = b""


def load_template(name_or_path: str | Path) -> Template:
    """A shipped template by its name, or a laboratory's by its path."""
    path = _path_of(name_or_path)
    source = path.read_bytes()
    try:
        data = tomllib.loads(source.decode("utf-8-sig"))
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise BadInput(path, f"this is not TOML in UTF-8: {error}.") from error
    own_phrases = dict(_flattened({"wording": data.pop("wording", {})}))
    try:
        keys = _converter().structure(data, _Keys)
    except cattrs.BaseValidationError as error:
        raise _fault(path, [*_type_faults(error)]) from error
    phrases = _phrases(keys.kind, keys.language)
    if faults := [*_faults(keys), *_wording_faults(own_phrases, phrases)]:
        raise _fault(path, faults)
    say = Wording(phrases | {key.removeprefix("wording."): text for key, text in own_phrases.items()})
    template = Template(**{name: getattr(keys, name) for name in _Keys.__slots__})
    sha256, logo = hashlib.sha256(source).hexdigest(), _logo(path, keys.logo)
    return replace(template, name=path.stem, sha256=sha256, say=say, logo_image=logo)


def template_of(template: Template | Path | str, kind: Kind) -> Template:
    """Loads it if need be, and refuses one for another kind of report."""
    loaded = template if isinstance(template, Template) else load_template(template)
    if loaded.kind != kind:
        raise VoxcaseError(f"The template “{loaded.name}” is of the kind “{loaded.kind}”, and this report is “{kind}”.")
    return loaded


def shipped_templates() -> tuple[Template, ...]:
    return tuple(load_template(name) for name in _shipped_names())


def editable_copy(name: str) -> str:
    """A shipped template's text, followed by every phrase that its report prints."""
    if name not in _shipped_names():
        raise _unknown(name)
    template = load_template(name)
    phrases = (f"{key} = {json.dumps(text, ensure_ascii=False)}\n" for key, text in template.say.phrases.items())
    head = "\n# Keep each phrase's $placeholders. A phrase that is deleted here keeps its usual wording.\n[wording]\n"
    return _path_of(name).read_text(encoding="utf-8") + head + "".join(phrases)


def _shipped_names() -> list[str]:
    return sorted(path.stem for path in TEMPLATES.glob("*.toml"))


def _path_of(name_or_path: str | Path) -> Path:
    if name_or_path in _shipped_names():
        return TEMPLATES / f"{name_or_path}.toml"
    if not Path(name_or_path).is_file():
        raise _unknown(name_or_path)
    return Path(name_or_path)


def _unknown(name: str | Path) -> VoxcaseError:
    return VoxcaseError(f"There is no template “{name}”. Those supplied are: {', '.join(_shipped_names())}.")


@cache
def _phrases(kind: str, language: str) -> dict[str, str]:
    phrases = dict(PHRASES)
    for part in ("common", kind):
        path = TEMPLATES / "wording" / f"{part}.{language}.toml"
        phrases.update(_flattened(tomllib.loads(path.read_text(encoding="utf-8"))) if path.is_file() else ())
    return phrases


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        yield from _flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


def _logo(path: Path, name: str) -> bytes:
    if not name:
        return b""
    from PIL import Image

    try:
        image = (path.parent / name).read_bytes()
        Image.open(io.BytesIO(image), formats=["PNG", "JPEG"]).load()
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise _fault(
            path, [("logo", f"must name a PNG or JPEG file beside the template, and “{name}” is none")]
        ) from error
    return image


def _fault(path: Path, faults: list[tuple[str, str]]) -> BadInput:
    return BadInput(path, " ".join(f"The key “{key}” {cause}." for key, cause in faults))


@cache
def _converter() -> cattrs.Converter:
    """It converts nothing: text where a list belongs would otherwise become a list of letters."""

    def only(types: tuple[type, ...], words: str, then: Any = lambda value, _: value) -> Any:
        def hook(value: Any, kind: Any) -> Any:
            if type(value) not in types:
                raise VoxcaseError(f"must be {words}")
            return then(value, kind)

        return hook

    converter = cattrs.Converter(forbid_extra_keys=True)
    converter.register_structure_hook(str, only((str,), "text in quotation marks"))
    converter.register_structure_hook(int, only((int,), "a whole number"))
    converter.register_structure_hook(float, only((int, float), "a number"))
    texts = only((list,), "a list in square brackets", converter.get_structure_hook(tuple[str, ...]))
    converter.register_structure_hook_func(lambda kind: kind == tuple[str, ...], texts)
    return converter


def _type_faults(error: BaseException, key: str = "", kind: Any = None) -> Iterator[tuple[str, str]]:
    if isinstance(error, cattrs.ClassValidationError | cattrs.IterableValidationError):
        noted, others = error.group_exceptions()
        for inner, note in noted:
            step = note.name if isinstance(note, cattrs.AttributeValidationNote) else note.index
            yield from _type_faults(
                inner, f"{key}.{step + 1 if isinstance(step, int) else step}".lstrip("."), note.type
            )
        for inner in others:
            yield from _type_faults(inner, key)
    elif isinstance(error, cattrs.ForbiddenExtraKeysError):
        yield from ((f"{key}.{extra}".lstrip("."), "is unknown") for extra in sorted(map(str, error.extra_fields)))
    elif isinstance(error, KeyError):
        yield key, "is missing"
    elif get_origin(kind) is Literal:
        yield key, f"must be one of: {', '.join(get_args(kind))}"
    else:
        yield key, str(error) if isinstance(error, VoxcaseError) else "has the wrong form"


def _faults(keys: _Keys) -> Iterator[tuple[str, str]]:
    needed = SECTIONS[keys.kind]
    for name in dict.fromkeys([*keys.sections, *needed]):
        if name not in {*needed, "contents", *keys.text}:
            yield "sections", f"names “{name}”, which is neither a section of this report nor a [text.{name}]"
        elif keys.sections.count(name) != 1:
            yield "sections", f"must name “{name}” once"
    for name in keys.text:
        if name in {*needed, "contents"}:
            yield f"text.{name}", "needs a name that none of the report's own sections has"
        elif name not in keys.sections:
            yield f"text.{name}", "is not listed in “sections”"
    for name in keys.required:
        if name not in (known := [*OPTIONAL_FIELDS, *keys.statements]):
            yield "required", f"names “{name}”, which is not one of: {', '.join(known)}"
    if keys.min_speakers < 2:
        yield "min_speakers", "must be 2 or more"
    if keys.kind != "evaluative":
        if keys.scale:
            yield "scale", "belongs to evaluative reports only"
        return
    edges = [1, *(grade.least for grade in keys.scale), float("inf")]
    if not keys.scale or not all(low < high for low, high in pairwise(edges)):
        yield "scale", "must list steps whose “least” values rise from above 1"
    if not keys.declarations:
        yield "declarations", "must hold at least one declaration"


def _wording_faults(own: Mapping[str, Any], usual: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for key, text in own.items():
        if (phrase := usual.get(key.removeprefix("wording."))) is None:
            yield key, "is unknown"
        elif not isinstance(text, str):
            yield key, "must be text in quotation marks"
        elif not string.Template(text).is_valid():
            yield key, "has a stray $. Write $$ for a dollar sign"
        elif _placeholders(text) != (wanted := _placeholders(phrase)):
            yield key, f"must hold exactly these placeholders: {', '.join(f'${name}' for name in wanted) or 'none'}"


def _placeholders(text: str) -> list[str]:
    return sorted(string.Template(text).get_identifiers())

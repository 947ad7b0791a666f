"""A transcript as JSON, plain text, SubRip subtitles or a Word document. Each says that a machine made it."""

import io
import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

from engine.domain.transcripts import (
    MACHINE_TRANSCRIPT,
    MACHINE_TRANSLATION,
    Annotation,
    Doubt,
    Transcript,
    Turn,
    Word,
    text_of,
)
from engine.domain.voices import Voice
from engine.domain.wording import clock
from engine.transcription.languages import language_text, main_language
from engine.transcription.turns import turns_of

_KEY = "Words in (parentheses) are doubtful. The voices were told apart by machine too."
_ANNOTATIONS = "Corrections, checks and notes by people. The corrections are included above."
_LOOP, _MISSED, _NOBODY = "[the machine repeated itself here]", "[speech not made out]", "No voice"
_CUE_LETTERS, _CUE_S, _NOTICE_S, _SHORTEST_CUE_S = 70, 6.0, 3.0, 0.5


@dataclass(frozen=True, slots=True)
class Document:
    """What is exported. The voices are the present ones, which may have been edited since the transcript was made."""

    title: str
    transcript: Transcript
    voices: Sequence[Voice]
    sha256: str = ""
    """The recording's hash."""
    annotations: Sequence[Annotation] = ()

    @property
    def turns(self) -> tuple[Turn, ...]:
        return turns_of(self.transcript.words, self.voices)

    @property
    def translated_turns(self) -> tuple[Turn, ...]:
        return turns_of(self.transcript.translation, self.voices)

    @property
    def missed_turns(self) -> tuple[Turn, ...]:
        gaps = sorted((*span, channel) for channel, spans in enumerate(self.transcript.missed) for span in spans)
        return tuple(turn for gap in gaps for turn in turns_of([Word(_MISSED, *gap)], self.voices))


def as_json(document: Document) -> bytes:
    transcript = document.transcript
    facts: dict[str, Any] = {
        "notice": MACHINE_TRANSCRIPT,
        "model": transcript.model,
        "sha256": document.sha256,
        "language": main_language(transcript.languages, document.voices),
        "voices": [
            {
                "voice": one.voice,
                "language": one.stated,
                "transcribed_as": one.code,
                "probability": one.probability,
                "set_by_user": one.by_user,
            }
            for one in transcript.languages
        ],
        "turns": [
            {**_place(turn), "text": turn.text, "words": [_word(word) for word in turn.words]}
            for turn in document.turns
        ],
        "missed": [_place(turn) for turn in document.missed_turns],
    }
    if transcript.translation:
        turns = [{**_place(turn), "text": marked_text(turn.words)} for turn in document.translated_turns]
        facts["translation"] = {"notice": MACHINE_TRANSLATION, "turns": turns}
    if document.annotations:
        facts["annotations"] = [
            {"act": one.act, "start_s": one.start_s, "end_s": one.end_s, "by": one.actor, "text": one.text}
            for one in document.annotations
        ]
    return json.dumps(facts, ensure_ascii=False, indent=1).encode()


def as_text(document: Document) -> bytes:
    lines = [MACHINE_TRANSCRIPT, *_particulars(document)]
    for heading, rows in _sections(document):
        lines += ["", heading, ""] if heading else [""]
        lines += [f"{time:>9}  {voice}: {text}" for time, voice, text in rows]
    return "\n".join([*lines, ""]).encode()


def as_srt(document: Document) -> bytes:
    """Every cue is labelled, since a viewer may see only one."""
    cues = [(0.0, _NOTICE_S, MACHINE_TRANSCRIPT)]
    for turns, label in (_read_turns(document), "machine"), (document.translated_turns, "machine translation"):
        cues += [
            (part.start_s, part.end_s, f"{part.voice or _NOBODY} ({label}): {marked_text(part.words)}")
            for turn in turns
            for part in _cues(turn)
        ]
    return "".join(
        f"{number}\n{_srt_time(start_s)} --> {_srt_time(max(end_s, start_s + _SHORTEST_CUE_S))}\n{_untagged(text)}\n\n"
        for number, (start_s, end_s, text) in enumerate(sorted(cues, key=lambda cue: cue[0]), 1)
    ).encode()


def as_docx(document: Document) -> bytes:
    """The notice heads every page."""
    import docx
    from docx.shared import Cm

    file = docx.Document()
    about = file.core_properties
    about.author, about.title, about.comments = "Voxcase", "Machine transcript", ""
    about.created = about.modified = datetime.now(UTC)
    file.sections[0].header.paragraphs[0].text = MACHINE_TRANSCRIPT
    file.add_heading("Machine transcript")
    for line in _particulars(document):
        file.add_paragraph(line).paragraph_format.space_after = Cm(0.1)
    for heading, rows in _sections(document):
        file.add_heading(heading or "What was said", 2)
        for time, voice, text in rows:
            paragraph = file.add_paragraph(f"{time}\t")
            paragraph.add_run(f"{_one_line(voice)}: ").bold = True
            paragraph.add_run(text)
            paragraph.paragraph_format.left_indent, paragraph.paragraph_format.first_line_indent = Cm(2), Cm(-2)
    file.save(data := io.BytesIO())
    return data.getvalue()


FORMATS: dict[str, Callable[[Document], bytes]] = {"json": as_json, "txt": as_text, "srt": as_srt, "docx": as_docx}
"""Each format's writer, by its file ending."""


def marked_text(words: Sequence[Word]) -> str:
    """Puts doubtful passages in parentheses, as transcribers do, and says where the machine looped."""
    shapes = {Doubt.NONE: "{}", Doubt.UNSURE: "({})", Doubt.LOOP: f"({{}}) {_LOOP}"}
    runs = [list(run) for _, run in groupby(words, key=lambda word: word.doubt)]
    return _one_line(
        text_of(Word(shapes[run[0].doubt].format(text_of(run)), 0, 0, attached=run[0].attached) for run in runs)
    )


def _read_turns(document: Document) -> list[Turn]:
    return sorted([*document.turns, *document.missed_turns], key=lambda turn: turn.start_s)


def _particulars(document: Document) -> list[str]:
    lines = [f"Recording: {document.title}", *([f"SHA-256: {document.sha256}"] if document.sha256 else [])]
    lines.append(f"Model: {document.transcript.model}")
    lines += [f"{language.voice}: {language_text(language)}" for language in document.transcript.languages]
    return [*map(_one_line, lines), _KEY if _read_turns(document) else "No speech found."]


def _sections(document: Document) -> Iterator[tuple[str, list[tuple[str, str, str]]]]:
    for heading, turns in ("", _read_turns(document)), (MACHINE_TRANSLATION, document.translated_turns):
        if turns:
            yield heading, [(clock(turn.start_s), turn.voice or _NOBODY, marked_text(turn.words)) for turn in turns]
    if made := sorted(document.annotations, key=lambda one: one.start_s):
        by = [_one_line(f"{one.act.capitalize()} by {one.actor} on {one.at:%Y-%m-%d}") for one in made]
        yield _ANNOTATIONS, [(clock(one.start_s), who, _one_line(one.text)) for one, who in zip(made, by, strict=True)]


def _cues(turn: Turn) -> Iterator[Turn]:
    said: list[Word] = []
    for word in turn.words:
        if said and (len(text_of([*said, word])) > _CUE_LETTERS or word.end_s - said[0].start_s > _CUE_S):
            yield Turn(turn.voice, tuple(said))
            said = []
        said.append(word)
    yield Turn(turn.voice, tuple(said))


def _place(turn: Turn) -> dict[str, Any]:
    return {"voice": turn.voice, "start_s": round(turn.start_s, 2), "end_s": round(turn.end_s, 2)}


def _word(word: Word) -> dict[str, Any]:
    facts = {"text": word.text, "start_s": word.start_s, "end_s": word.end_s, "channel": word.channel + 1}
    return {**facts, "probability": word.probability, **({"doubt": word.doubt} if word.doubt else {})}


def _srt_time(time_s: float) -> str:
    seconds, milliseconds = divmod(round(time_s * 1000), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02},{milliseconds:03}"


def _untagged(text: str) -> str:
    """SubRip has no escapes, and players read what is in angle brackets or braces as styling."""
    return _one_line(text).translate(str.maketrans("<>{}", "‹›｛｝"))


def _one_line(text: str) -> str:
    """A name or a correction must not forge a line, or hold what XML and UTF-8 cannot."""
    return re.sub("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+", " ", text)

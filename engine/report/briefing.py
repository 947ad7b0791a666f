"""The briefing: a case's people on one page, for whoever directs the investigation. It has no number."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from engine.domain.people import Overview, Person, Recommendation, Tier
from engine.domain.wording import Wording, clock
from engine.report import parts
from engine.report.document import Identity, render
from engine.report.layout import SMALL, Cell, Flow
from engine.report.parts import columns, labelled
from engine.report.templates import Template, template_of

_MOST_PEOPLE, _MOST_CALLS, _MOST_MATCHES = 200, 50, 2


@dataclass(frozen=True, slots=True)
class Briefing:
    overview: Overview
    worth_hearing: Sequence[Recommendation]
    author: str
    written_at: datetime
    software: str
    audit_head: str


def render_briefing(briefing: Briefing, template: Template | Path | str = "briefing") -> bytes:
    template = template_of(template, "briefing")
    say, found, written = template.say, briefing.overview, parts.moment(briefing.written_at)

    def limits(flow: Flow) -> None:
        linking = [found.links.linking.cohort_sentence(say)] if found.links else []
        for text in (*parts.phrases(say, "guide"), " ".join([*found.measured_against, *linking]), *parts.limits(say)):
            flow.paragraph(text, SMALL, 2, bullet="•")

    def record(flow: Flow) -> None:
        system = found.links.linking.system.name if found.links else ""
        flow.facts(labelled(say, author=briefing.author, system=system, audit_head=briefing.audit_head))

    sections: dict[str, Callable[[Flow], None]] = {
        "people": partial(_people, say=say, found=found),
        "listening": partial(_listening, say=say, calls=briefing.worth_hearing),
        "calls": partial(_calls, say=say, found=found),
        "limits": limits,
        "record": record,
    }

    def front(flow: Flow) -> None:
        flow.label(found.case.title)
        flow.paragraph(found.summary)
        if found.paragraph:
            flow.box(say("front.paragraph"), " ".join(found.paragraph.split()))

    case = found.case
    identity = Identity(written, case.title, briefing.author, briefing.written_at, briefing.software, case.synthetic)
    return render(template, identity, front, sections)


def _people(flow: Flow, say: Wording, found: Overview) -> None:
    def suspects(person: Person) -> Cell:
        named = [say("people.kept", name=one.name) for one in person.caller.kept_as]
        named += map(person.match_text, person.matches)
        rest = named[1 : 1 + _MOST_MATCHES] + [say("people.more")] * (len(named) > 1 + _MOST_MATCHES)
        return (named[0], *rest) if named else say("people.none" if found.measured_against else "people.unsearched")

    def row(person: Person) -> list[Cell]:
        numbers = [
            say(f"people.{side}", numbers=each[0] + f" (+{len(each) - 1:,})" * (len(each) > 1))
            for side, each in (("from", person.from_numbers), ("to", person.to_numbers))
            if each
        ]
        return [
            (person.name, say("people.confirmed") if len(person.members) > 1 and person.is_confirmed else ""),
            (f"{len(person.members):,}", person.dates_text),
            (numbers[0], *numbers[1:]) if numbers else "",
            suspects(person),
            person.matches[0].lr_text if person.matches else "",
        ]

    shown = [person for person in found.people if person.stands_out][:_MOST_PEOPLE]
    if shown:
        bold = {place for place, person in enumerate(shown) if person.tier is Tier.LEAD}
        header = columns(say, "person", "calls", "numbers", "might_be", "strongest")
        flow.table(header, list(map(row, shown)), (12, 23, 28, 30, 14), bold)
    if rest := len(found.people) - len(shown):
        flow.paragraph(say("people.cut" if len(shown) == _MOST_PEOPLE else "people.rest", count=f"{rest:,}"), SMALL)
    flow.paragraph(say("people.refused", count=f"{len(found.refused):,}") if found.refused else "", SMALL)
    flow.paragraph(say("people.caution"), SMALL)


def _listening(flow: Flow, say: Wording, calls: Sequence[Recommendation]) -> None:
    def row(call: Recommendation) -> list[Cell]:
        exhibit, voice = call.voice.exhibit, call.voice.voice
        start = say("listening.start", voice=voice.label, at=clock(voice.voice.timeline.ranges[0][0]))
        return [(exhibit.facts.name, start), call.person.name, call.reason]

    if calls:
        flow.table(columns(say, "recording", "person", "why"), list(map(row, calls)), (33, 13, 54))
    else:
        flow.paragraph(say("listening.none"))


def _calls(flow: Flow, say: Wording, found: Overview) -> None:
    heard: dict[str, list[str]] = {call.id: [] for call in found.calls}
    for person in found.people:
        for member in person.members if person.stands_out else ():
            heard.get(member.exhibit.id, []).append(person.name)
    if len(found.calls) > _MOST_CALLS:
        flow.paragraph(say("calls.too_many", count=f"{len(found.calls):,}"))
        return
    rows: list[list[Cell]] = [
        [_ending(one.facts.name), one.call.time, one.call.from_number, one.call.to_number, ", ".join(heard[one.id])]
        for one in found.calls
    ]
    flow.table(columns(say, "recording", "time", "from", "to", "heard"), rows, (24, 26, 19, 19, 13))


def _ending(name: str) -> str:
    """A long path keeps its end, which has the file's name."""
    return name if len(name) <= 40 else f"…{name[-39:]}"

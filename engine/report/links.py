"""The report of a case's linked calls. It is a working paper for investigators, and has no number."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from reportlab.pdfgen.canvas import Canvas

from engine.domain.links import Caller, CaseLinks, Link, Member, Verdict, graph_places
from engine.domain.wording import Wording, chance_hits_text, lr_text, percent
from engine.report import parts
from engine.report.document import Identity, render
from engine.report.layout import FINE, SMALL, Cell, Flow
from engine.report.parts import columns, labelled
from engine.report.templates import Template, template_of
from engine.report.text import draw_line

_MOST_DRAWN = 24
_ROW, _RADIUS = 24.0, 8.0


@dataclass(frozen=True, slots=True)
class LinksReport:
    links: CaseLinks
    author: str
    written_at: datetime
    software: str
    audit_head: str


def render_links_report(report: LinksReport, template: Template | Path | str = "links") -> bytes:
    template = template_of(template, "links")
    say, found, linking = template.say, report.links, report.links.linking

    def front(flow: Flow) -> None:
        dates = {"linked": parts.moment(linking.linked_at), "written": parts.moment(report.written_at)}
        flow.facts(labelled(say, case=found.case.title, author=report.author, **dates))

    def callers(flow: Flow) -> None:
        flow.paragraph(say("callers.about" if found.callers else "callers.none"))
        for caller in found.callers:
            _caller(flow, say, caller)

    def unlinked(flow: Flow) -> None:
        flow.paragraph(say("unlinked.alone", count=f"{len(found.alone):,}"))
        if found.rejected:
            flow.label(say("unlinked.rejected"))
            rows = [[one.name, other.name, link.remark] for one, other, link in found.rejected]
            flow.table(columns(say, "voice", "voice", "note"), rows, (1, 1, 1))
        if found.left_out:
            flow.label(say("unlinked.left_out"))
            flow.table(columns(say, "voice", "reason"), [[one.name, why] for one, why in found.left_out], (1, 2))

    def method(flow: Flow) -> None:
        flow.bullets(parts.phrases(say, "method") + parts.phrases(say, "link_method"))
        parts.system(flow, say, linking.system, report.software)

    sections: dict[str, Callable[[Flow], None]] = {
        "summary": partial(_summary, say=say, found=found),
        "callers": callers,
        "unlinked": unlinked,
        "method": method,
        "limits": lambda flow: flow.bullets(parts.limits(say)),
        "record": lambda flow: parts.record(flow, template, report.audit_head, linking=linking.id),
    }
    written = parts.moment(report.written_at)
    identity = Identity(
        written, found.case.title, report.author, report.written_at, report.software, found.case.synthetic
    )
    return render(template, identity, front, sections)


def _summary(flow: Flow, say: Wording, found: CaseLinks) -> None:
    linking = found.linking
    flow.label(say("question.asked"))
    flow.paragraph(say("summary.asked", voices=f"{linking.voices:,}", pairs=f"{linking.pairs:,}"), space=1)
    flow.label(say("question.found"))
    linked = sum(len(caller.members) for caller in found.callers)
    counts = {"callers": len(found.callers), "linked": linked, "alone": len(found.alone), "out": len(found.left_out)}
    flow.paragraph(say("summary.counts", **{key: f"{count:,}" for key, count in counts.items()}), space=1)
    if linking.chance_pairs:
        chance = chance_hits_text(linking.chance_pairs, say)
        flow.paragraph(say("summary.threshold", chance=chance, share=percent(linking.chance_share)))
        flow.paragraph(say("summary.chance_scale", scale=f"{linking.chance_scale:.2f}"))
    flow.paragraph(linking.cohort_sentence(say))
    flow.paragraph(say("summary.pulled_back", count=f"{linking.pulled_back:,}") if linking.pulled_back else "")
    if found.callers:
        rows = [
            [str(one.number), str(len(one.members)), *_figures(say, one.weakest), _suspects(say, one)]
            for one in found.callers
        ]
        flow.table(columns(say, "caller", "calls", "weakest", "chance_pairs", "suspect"), rows, (9, 8, 20, 27, 36))
    flow.label(say("question.not_meant"))
    flow.bullets(parts.phrases(say, "not_meant"))


def _figures(say: Wording, link: Link | None) -> list[str]:
    if not link or not link.strength:
        return ["", ""]
    return [lr_text(link.strength.lr, say), chance_hits_text(link.strength.chance_pairs, say)]


def _suspects(say: Wording, caller: Caller) -> str:
    return "; ".join(
        say("callers.kept" if one in caller.kept_as else "callers.lead", name=one.name) for one in caller.suspects
    )


def _caller(flow: Flow, say: Wording, caller: Caller) -> None:
    def row(member: Member) -> list[Cell]:
        call, link = member.exhibit.call, member.link
        ratio, chance = _figures(say, link)
        return [
            str(member.number),
            (member.name, member.exhibit.facts.sha256),
            call.time,
            (call.from_number, call.to_number and say("callers.to", number=call.to_number)),
            (str(member.linked_to), say(f"verdict.{link.verdict}"), link.remark) if link else "",
            (ratio, chance and say("callers.chance", count=chance)),
        ]

    flow.heading(say("callers.heading", number=caller.number, calls=f"{len(caller.members):,}"), 2)
    flow.paragraph(_suspects(say, caller), keep=True)
    if len(caller.members) <= _MOST_DRAWN:
        places = graph_places(caller)
        size = min(flow.width, 90.0 * len({x for x, _ in places})), _ROW * len({y for _, y in places})
        points = [(x * size[0], y * size[1]) for x, y in places]
        flow.picture(size[1], partial(_draw_graph, caller=caller, points=points), 4)
    weakest = caller.weakest
    bold = {member.number - 1 for member in caller.members if weakest and member.link is weakest}
    header = columns(say, "place", "voice", "time", "from", "linked_to", "lr")
    flow.table(header, [row(member) for member in caller.members], (6, 33, 13, 17, 13, 18), bold)


def _draw_graph(canvas: Canvas, top: float, caller: Caller, points: list[tuple[float, float]]) -> None:
    canvas.saveState()
    canvas.translate(0, top)
    for member, (x, y) in zip(caller.members, points, strict=True):
        if member.link and member.linked_to:
            from_x, from_y = points[member.linked_to - 1]
            canvas.setDash([] if member.link.verdict is Verdict.CONFIRMED else [3, 2])
            canvas.lines([(from_x, -from_y, from_x, -y), (from_x, -y, x, -y)])
            if member.link is caller.weakest:
                draw_line(canvas, "*", SMALL, (from_x + x) / 2, 1 - y, 0.5)
    canvas.setDash([])
    for member, (x, y) in zip(caller.members, points, strict=True):
        canvas.setFillGray(0.94)
        canvas.circle(x, -y, _RADIUS, fill=1)
        draw_line(canvas, str(member.number), FINE, x, -y - 2.6, 0.5)
    canvas.restoreState()

"""The case's probable callers: a table of them, and the chosen one's calls as a graph and a table."""

import math
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget

from engine.domain.links import Caller, CallVoice, CaseLinks, Link, Member, Verdict
from engine.domain.wording import chance_hits_text
from forensic_app.gui.desk import Desk
from forensic_app.gui.links import actions
from forensic_app.gui.links.graph import CallerGraph
from forensic_app.gui.text import tr
from forensic_app.gui.views import View
from forensic_app.gui.widgets.controls import button, column, frame, label, menu_button, row, show_text, splitter
from forensic_app.gui.widgets.listening import ListenButton, voice_sound
from forensic_app.gui.widgets.tables import Column, Table


class LinksView(View):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._found: CaseLinks | None = None
        self._callers = Table(tr("Callers"), _caller_columns(), lambda caller: caller.members[0].voice.id)
        self._calls = Table(tr("Calls"), _call_columns(), lambda member: member.voice.id)
        self._rejected = Table(tr("Rejected links"), _rejected_columns(), lambda found: found[2].voice_ids)
        self._unlinked = Table(tr("Voices not linked"), _unlinked_columns(), lambda found: found[0].voice.id)
        self.graph = CallerGraph()
        self._summary, self._outdated = label(kind="muted"), label(kind="warning")
        self._listen = (
            ListenButton(desk, tr("Listen to this call")),
            ListenButton(desk, tr("Listen to the linked call")),
        )
        self._callers.chosen.connect(self._show_caller)
        self._calls.chosen.connect(self._show_call)
        self._rejected.chosen.connect(self.sync)
        self.graph.picked.connect(self._calls.select)
        self._arrange()
        self.setFocusProxy(self._callers)

    def _arrange(self) -> None:
        desk = self.desk
        on_case = partial(self.command_on, lambda: desk.now.case)
        on_caller = partial(self.command_on, lambda: self._callers.current if self._calls.isVisible() else None)
        on_link = partial(self.command_on, self._link)
        run = on_case(tr("Link the calls"), partial(actions.link_calls, desk), "Ctrl+R")
        search = on_caller(tr("Search with the caller"), partial(actions.search_with, desk))
        keep = on_caller(tr("Keep the caller…"), partial(actions.keep, self, desk))
        confirm = on_link(tr("Confirm"), partial(actions.judge, desk, Verdict.CONFIRMED), "C")
        reject = on_link(tr("Reject"), partial(actions.judge, desk, Verdict.REJECTED), "X")
        note = on_link(tr("Judge, with a note…"), partial(actions.ask_verdict, self, desk), "F2")
        reset = on_link(tr("Take the verdict back"), partial(actions.judge, desk, Verdict.PROPOSED))
        threshold = on_case(tr("Link at another threshold…"), partial(actions.ask_threshold, self, desk))
        exports = [
            self.command_on(lambda: self._found, text, partial(actions.export, self, desk, suffix))
            for suffix, text in {"pdf": tr("PDF…"), "csv": tr("CSV…"), "graphml": tr("GraphML…")}.items()
        ]
        self._callers.offer(search, keep)
        self._calls.offer(confirm, reject, note, reset)
        self._rejected.offer(note, reset)
        this, linked = self._listen
        listening = label(tr("This call"), wrap=False), this, label(tr("The linked call"), wrap=False), linked
        calls = frame(column(self._calls, row(*listening, None, button(confirm), button(reject), button(note))))
        above = splitter("callers", (self._callers, 3), (self.graph, 2))
        tabs = QTabWidget(documentMode=True)
        tabs.addTab(splitter("links", (above, 1), (calls, 1), vertical=True), tr("Callers"))
        tabs.addTab(self._rejected, tr("Rejected links"))
        tabs.addTab(self._unlinked, tr("Voices not linked"))
        tabs.currentChanged.connect(self.sync)
        menus = menu_button(tr("Export"), *exports), menu_button(tr("More"), reset, threshold)
        tools = [None, button(search), button(keep), *menus, button(run, "primary")]
        self.lay_out(tr("Links"), tools, self._outdated, tabs, self._summary)

    def showEvent(self, event: QShowEvent) -> None:
        self.sync()

    def clear(self) -> None:
        self._show(None)

    def refresh(self) -> None:
        case = self.desk.now.case
        self.desk.read(self, lambda workspace: workspace.links.latest(case.id) if case else None, self._show)

    def _link(self) -> Link | None:
        """Returns the link that is selected in the table in front."""
        if self._rejected.isVisible():
            return found[2] if (found := self._rejected.current) else None
        return member.link if self._calls.isVisible() and (member := self._calls.current) else None

    def _show(self, found: CaseLinks | None) -> None:
        self._found = found
        start = tr("Choose “Link the calls” to group the case's voices into probable callers.")
        self._callers.empty_text = tr("No two voices are linked.") if found else start
        self._callers.show_records(found.callers if found else (), select_first=True)
        self._rejected.show_records(found.rejected if found else (), select_first=True)
        alone = [(one, tr("No link to it stands.")) for one in found.alone] if found else []
        self._unlinked.show_records([*found.left_out, *alone] if found else ())
        outdated = tr("Outdated: voices have since been added, edited or removed. Link the calls again.")
        show_text(self._outdated, outdated if found and found.outdated else "")
        show_text(self._summary, _summary(found) if found else "")

    def _show_caller(self) -> None:
        caller = self._callers.current
        self._calls.show_records(caller.members if caller else ())
        if caller and not self._calls.current:  # the weakest link is the one to listen to
            weakest = caller.weakest
            self._calls.select(next(one for one in caller.members if one.link is weakest).voice.id)

    def _show_call(self) -> None:
        caller, member = self._callers.current, self._calls.current
        linked = caller.members[member.linked_to - 1] if caller and member and member.linked_to else None
        for listen, one in zip(self._listen, (member, linked), strict=True):
            listen.offer(one and one.voice.id, voice_sound(one.exhibit, one.voice) if one else None)
        self.graph.show_caller(caller, member)
        self.sync()


def _summary(found: CaseLinks) -> str:
    linking = found.linking
    parts = [tr("Voices compared: {count:,}, with {system}.", count=linking.voices, system=linking.system.name)]
    if linking.chance_pairs:
        parts.append(tr("Chance pairs expected at the threshold: {n}.", n=chance_hits_text(linking.chance_pairs)))
    else:
        parts.append(tr("No pair stood out from chance. Allow more chance pairs to see weaker links."))
    return " ".join(
        [
            *parts,
            linking.cohort_sentence(),
            tr("A link is a reason to investigate, not proof that two calls have one speaker."),
        ]
    )


def _strength(link: Link | None) -> float:
    return link.strength.unbounded_log10 if link and link.strength else math.inf


def _caller_columns() -> list[Column[Caller]]:
    return [
        Column(tr("Caller"), lambda one: str(one.number), 4, lambda one: one.number, numeric=True),
        Column(tr("Calls"), lambda one: f"{len(one.members):,}", 4, lambda one: len(one.members), numeric=True),
        Column(
            tr("Weakest link"),
            lambda one: link.lr_text if (link := one.weakest) else "",
            12,
            lambda one: _strength(one.weakest),
        ),
        Column(tr("Suspects"), lambda one: one.suspects_text),
        Column(tr("From"), lambda one: ", ".join(one.from_numbers)),
    ]


def _call_columns() -> list[Column[Member]]:
    return [
        Column(tr("No."), lambda one: str(one.number), 3, lambda one: one.number, numeric=True),
        Column(tr("Voice"), lambda one: one.name),
        Column(tr("Time"), lambda one: one.exhibit.call.time, 14),
        Column(tr("From"), lambda one: one.exhibit.call.from_number, 14),
        Column(tr("To"), lambda one: one.exhibit.call.to_number, 14),
        Column(tr("Linked to"), lambda one: str(one.linked_to or ""), 3, lambda one: one.linked_to or 0, numeric=True),
        Column(
            tr("Likelihood ratio"),
            lambda one: one.link.lr_text if one.link else "",
            12,
            lambda one: _strength(one.link),
        ),
        Column(
            tr("Chance pairs"),
            lambda one: one.link.chance_text if one.link else "",
            17,
            lambda one: -_strength(one.link),
        ),
        Column(
            tr("Verdict"),
            lambda one: actions.VERDICTS[one.link.verdict] if one.link else "",
            8,
            tip=lambda one: one.link.remark if one.link else "",
        ),
    ]


def _rejected_columns() -> list[Column[tuple[CallVoice, CallVoice, Link]]]:
    return [
        Column(tr("Voice"), lambda found: found[0].name),
        Column(tr("Other voice"), lambda found: found[1].name),
        Column(tr("Note"), lambda found: found[2].remark),
    ]


def _unlinked_columns() -> list[Column[tuple[CallVoice, str]]]:
    return [Column(tr("Voice"), lambda found: found[0].name, 32), Column(tr("Reason"), lambda found: found[1])]

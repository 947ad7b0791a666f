"""The case's queue of leads, to be reviewed one by one."""

from functools import partial

from engine.domain.workspace import Lead, Review
from forensic_app.gui.desk import Desk
from forensic_app.gui.records.issuing import issue_report
from forensic_app.gui.search import running
from forensic_app.gui.search.evidence import EvidencePanel, Finding, voice_name
from forensic_app.gui.search.lr_bar import LrBar, result_columns
from forensic_app.gui.terms import REVIEWS
from forensic_app.gui.text import tr
from forensic_app.gui.views import View
from forensic_app.gui.widgets.controls import Choice, button, filter_box, menu_button
from forensic_app.gui.widgets.dialogs import Form
from forensic_app.gui.widgets.tables import Column, Table


class LeadsView(View):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        columns: list[Column[Lead]] = [
            Column(tr("Suspect"), lambda lead: lead.candidate.name, 18),
            Column(tr("Voice"), lambda lead: voice_name(lead.voice)),
            *result_columns(lambda lead: lead.candidate),
            Column(tr("Review"), _review_text, 20),
            Column(tr("Note"), lambda lead: lead.remark, 12),
        ]
        self.table = table = Table(tr("Leads"), columns, lambda lead: lead.id)
        LrBar(table, 2, lambda lead: lead.candidate)
        self._leads: list[Lead] = []
        self._evidence = EvidencePanel(desk)
        kinds = {(review,): text for review, text in REVIEWS.items()}
        self._shown = Choice(tr("Which leads to show"), {tuple(Review): tr("All leads")} | kinds)
        self._shown.activated.connect(lambda: self._show(self._leads))
        table.chosen.connect(self._show_evidence)
        on_lead = partial(self.command_on, lambda: table.current)
        follow = on_lead(tr("Follow up"), partial(self._review, Review.FOLLOW_UP), "F")
        dismiss = on_lead(tr("Dismiss the lead"), partial(self._review, Review.DISMISSED), "D")
        note = on_lead(tr("Note…"), self._ask_note, "F2")
        more = [
            on_lead(tr("Mark as new"), partial(self._review, Review.NEW)),
            on_lead(tr("Show its search"), lambda lead: desk.go("search", lead.search_id)),
            on_lead(
                tr("Issue a report of its search…"), lambda lead: issue_report(self, desk, lead.search_id), "Ctrl+P"
            ),
            self.command_on(lambda: desk.now.case, tr("Search the case"), partial(running.search_case, desk), "Ctrl+R"),
        ]
        table.offer(follow, dismiss, note, None, *more)
        tools = [filter_box(tr("Filter the leads"), table.set_filter), self._shown, None, button(follow)]
        self.lay_out(
            tr("Leads"), [*tools, button(dismiss), button(note), menu_button(tr("More"), *more)], table, self._evidence
        )
        self.setFocusProxy(table)

    def clear(self) -> None:
        self._show([])

    def refresh(self) -> None:
        if case := self.desk.now.case:
            self.desk.read(self, lambda workspace: workspace.searches.leads(case.id), self._show)
        else:
            self.clear()

    def _show(self, leads: list[Lead]) -> None:
        self._leads = leads
        none = tr("No leads. They appear here after you search the case, and finding none is a normal result.")
        self.table.empty_text = tr("Nothing fits the filter.") if leads else none
        self.table.show_records([lead for lead in leads if lead.review in self._shown.value], select_first=True)

    def _show_evidence(self) -> None:
        lead = self.table.current
        self._evidence.show_finding(
            Finding(lead.search_id, lead.voice, lead.candidate, lead.outdated, lead.superseded) if lead else None
        )
        self.sync()

    def _review(self, review: Review, lead: Lead) -> None:
        self.desk.change(lambda workspace: workspace.searches.review(lead.id, review, lead.remark))
        self.table.selectRow(self.table.currentIndex().row() + 1)

    def _ask_note(self, lead: Lead) -> None:
        form = Form(self, tr("Review the lead"), f"{lead.candidate.name}\n{voice_name(lead.voice)}", tr("Save"))
        remark, verdict = form.line(tr("Note"), lead.remark), form.choice(tr("Review"), REVIEWS, lead.review)

        def accepted(review: Review, text: str) -> None:
            self.desk.change(lambda workspace: workspace.searches.review(lead.id, review, text))

        form.ask(lambda: accepted(verdict.value, remark.text()))


def _review_text(lead: Lead) -> str:
    if lead.outdated:
        return tr("{review}, outdated", review=REVIEWS[lead.review])
    return tr("{review}, superseded", review=REVIEWS[lead.review]) if lead.superseded else REVIEWS[lead.review]

"""The last step: the draft beside its preview, and then the issued report."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from engine.domain.comparisons import Comparison
from engine.domain.drafts import ComparisonResult, Draft
from engine.domain.errors import Cancelled, VoxcaseError
from engine.domain.progress import Progress
from engine.domain.workspace import Report
from engine.report.guards import Blocker
from engine.report.templates import Template
from forensic_app.gui.comparison.checklist import Checklist
from forensic_app.gui.comparison.issued import IssuedCommands
from forensic_app.gui.comparison.particulars import DraftEditor, choose_template
from forensic_app.gui.comparison.steps import Step
from forensic_app.gui.desk import Desk
from forensic_app.gui.text import tr, when
from forensic_app.gui.widgets.controls import button, column, frame, label, row, show_text, splitter
from forensic_app.gui.widgets.dialogs import Form, pick_destination
from forensic_app.gui.widgets.pdf_preview import PdfPreview
from forensic_app.gui.widgets.prose import scrolling

if TYPE_CHECKING:
    from engine.casework.workspace import Workspace

_CHECKING = tr("Checking the draft")


@dataclass(frozen=True, slots=True)
class _DraftChecks:
    template: Template
    comparison: Comparison
    blockers: tuple[Blocker, ...]
    logins: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class _ReportState:
    """Of a comparison: its draft or, with none, its last issued report."""

    head: str = ""
    comparison_id: str = ""
    draft: Draft | None = None
    checked: _DraftChecks | None = None
    report: Report | None = None
    pdf: bytes | None = None
    problem: str = ""
    status: str = ""


class ReportStep(Step):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._now = _ReportState()
        self._heading, self._words, self._problem = label(kind="title"), label(kind="muted"), label(kind="warning")
        self._checklist, self._preview = Checklist(), PdfPreview()
        start = self.command_on(lambda: self.work.result, tr("Start the draft"), self._start)
        issue = self.command_on(self._issuable, tr("Issue…"), self._issue)
        drafting = [
            self.command_on(self._draft, tr("Change the template…"), lambda one: choose_template(self, desk, one)),
            self.command_on(self._draft, tr("Save the draft as PDF…"), self._save),
            self.command_on(self._draft, tr("Discard…"), self._discard),
        ]
        issued = IssuedCommands(self, lambda: self._now.report)
        self._start_button = button(start, "primary")
        self._draft_buttons = frame(row(*map(button, drafting), None, button(issue, "primary")))
        after = (button(one) for one in (issued.sign, issued.disclose, issued.correct))
        self._report_buttons = frame(row(*after, None, button(issued.save, "primary")))
        words = column(self._heading, self._words, self._problem, self._checklist, row(self._start_button, None), None)
        words.setSpacing(12)
        panes = splitter("draft", (scrolling(words, "card", 12), 4), (self._preview, 5))
        self.arrange("", panes, self._draft_buttons, self._report_buttons)
        self.clear()

    def clear(self) -> None:
        self._show(_ReportState())

    def refresh(self) -> None:
        """It verifies the whole workspace, so it is a job that can be cancelled, and only one waits at a time."""
        work, result, desk = self.work, self.work.result, self.desk
        if not result or self.is_running(_CHECKING):
            return
        if result.id != self._now.comparison_id:
            self.clear()
        elif self._now.head == desk.now.head:
            return
        head = desk.now.head

        def loaded(standing: _ReportState) -> None:
            if self.work is work and work.result and work.result.id == result.id:
                self._show(standing)
            if self.isVisible():
                self.refresh()

        desk.run(_CHECKING, lambda workspace, progress: _standing(workspace, result, head, progress), loaded)

    def _draft(self) -> Draft | None:
        return self._now.draft

    def _issuable(self) -> Draft | None:
        now = self._now
        return now.draft if now.checked and not now.checked.blockers and now.head == self.desk.now.head else None

    def _show(self, now: _ReportState) -> None:
        before, self._now = self._now, now
        draft, checked, report = now.draft, now.checked, now.report
        if now.pdf != before.pdf:
            place = self._preview.verticalScrollBar().value()
            self._preview.show_pdf(now.pdf)
            self._preview.verticalScrollBar().setValue(place if draft and before.draft else 0)
        if draft and checked:
            writing = DraftEditor(self, self.desk, draft, checked.template, checked.comparison, checked.logins)
            self._checklist.show_draft(writing, checked.blockers)
        heading, words = _captions(now)
        self._heading.setText(heading)
        show_text(self._words, words)
        show_text(self._problem, now.problem)
        self._checklist.setVisible(checked is not None)
        self._start_button.setVisible(bool(now.comparison_id) and not draft and not report)
        self._draft_buttons.setVisible(draft is not None)
        self._report_buttons.setVisible(report is not None)
        self.sync()

    def _start(self, result: ComparisonResult) -> None:
        self.desk.change(lambda workspace: workspace.drafts.start(result.id))

    def _issue(self, draft: Draft) -> None:
        def issued(report: Report) -> None:
            self.desk.notify(tr("Report {number} is issued.", number=report.number))

        def run() -> None:
            self.desk.run(tr("Issuing the report"), lambda ws, progress: ws.drafts.issue(draft.id, progress), issued)

        why = tr(
            "The report is numbered, stored and logged. It can then be corrected by a new version, but not changed."
        )
        Form(self, tr("Issue the report?"), why, tr("Issue"), final=True).ask(run)

    def _save(self, draft: Draft) -> None:
        def write(path: Path, force: bool) -> None:
            self.desk.run(
                tr("Writing the draft"),
                lambda workspace, progress: workspace.drafts.save_preview(draft.id, path, progress, force=force),
                lambda _: self.desk.notify(tr("The draft is in {path}.", path=path)),
            )

        pick_destination(self, tr("Save the draft"), tr("draft"), "pdf", write)

    def _discard(self, draft: Draft) -> None:
        why = tr("What you wrote in it is lost. The comparison stays, and later reports disclose it.")
        form = Form(self, tr("Discard the draft?"), why, tr("Discard"), final=True)
        form.ask(lambda: self.desk.change(lambda workspace: workspace.drafts.discard(draft.id)))


def _captions(now: _ReportState) -> tuple[str, str]:
    if draft := now.draft:
        kind = tr("Draft of a correction") if draft.replaces else tr("Draft")
        is_ready = now.checked and not now.checked.blockers
        return f"{kind}: " + (tr("ready to be issued") if is_ready else tr("not ready yet")), ""
    if report := now.report:
        issued = tr("Issued on {time} by {name}.", time=when(report.issued_at), name=report.examiner)
        advice = tr(
            "Sign a copy with your certificate, or disclose it with all that the other side needs to recompute it."
        )
        return tr(
            "Report {number}, version {n}", number=report.number, n=report.version
        ), f"{issued} {now.status}.\n\n{advice}"
    if now.comparison_id:
        return tr("No draft yet"), tr("Voxcase writes the figures and the method. You write the rest, and affirm it.")
    return "", tr("Checking the draft…")


def _standing(workspace: Workspace, result: ComparisonResult, head: str, progress: Progress) -> _ReportState:
    """A fault, such as a template whose file has gone, leaves the draft in reach so that it can be mended."""
    drafts, reports = workspace.drafts, workspace.reports
    draft = next((one for one in drafts.all(result.case_id) if one.comparison_id == result.id), None)
    issued = (one for one in reports.all(result.case_id) if one.comparison_id == result.id and not draft)
    report, checked, pdf, problem = next(issued, None), None, None, ""
    try:
        if draft:
            whole = workspace.comparisons.get(result.id)
            found = drafts.check(draft.id, progress)
            checked, pdf = _DraftChecks(drafts.template(draft.id), whole, found.blockers, found.logins), found.pdf
        elif report:
            pdf = reports.signed_pdf(report.id)
            latest = max(one.version for one in reports.all(result.case_id) if one.number == report.number)
            if latest > report.version:
                problem = tr("Version {n} has replaced it. You find that under Reports.", n=latest)
    except Cancelled:
        raise
    except VoxcaseError as error:
        problem = str(error)
    status = str(reports.status(report.id)) if report else ""
    return _ReportState(head, result.id, draft, checked, report, pdf, problem, status)

"""The case's issued reports, each shown exactly as issued."""

from engine.domain.workspace import Report
from forensic_app.gui.comparison.issued import IssuedCommands
from forensic_app.gui.desk import Desk
from forensic_app.gui.text import tr, when
from forensic_app.gui.views import View
from forensic_app.gui.widgets.controls import button, splitter
from forensic_app.gui.widgets.pdf_preview import PdfPreview
from forensic_app.gui.widgets.tables import Column, Table


class ReportsView(View):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        columns: list[Column[Report]] = [
            Column(tr("Number"), lambda one: one.number, 9, tip=lambda one: f"SHA-256 {one.sha256}"),
            Column(tr("Version"), lambda one: str(one.version), 2, lambda one: one.version, True),
            Column(tr("Issued"), lambda one: when(one.issued_at), 19),
            Column(tr("Examiner"), lambda one: one.examiner),
        ]
        self.table = table = Table(tr("Reports"), columns, lambda report: report.id)
        table.empty_text = tr("No reports yet. Under Search, choose “Issue a report”.")
        table.chosen.connect(self._preview)
        self.preview = PdfPreview()
        self._wanted: object = None
        self._shown: Report | None = None
        issued = IssuedCommands(self, lambda: table.current)
        table.offer(*(commands := (issued.sign, issued.disclose, issued.correct)), issued.save)
        tools = [None, *map(button, commands), button(issued.save, "primary")]
        self.lay_out(tr("Reports"), tools, splitter("reports", (table, 4), (self.preview, 5)))
        self.setFocusProxy(table)

    def present(self, subject: object) -> None:
        """Shows the report with this id."""
        self._wanted = subject

    def clear(self) -> None:
        self.table.show_records(())

    def refresh(self) -> None:
        case = self.desk.now.case
        self.desk.read(self, lambda workspace: workspace.reports.all(case.id) if case else [], self._show)

    def _show(self, reports: list[Report]) -> None:
        self.table.show_records(reports, select_first=True)
        self.table.select(self._wanted)
        self._wanted = None

    def _preview(self) -> None:
        self.sync()
        if (report := self.table.current) != self._shown:
            self._shown = report
            self.preview.show_pdf(None)
            self.desk.read(
                self.preview, lambda ws: ws.reports.pdf(report.id) if report else None, self.preview.show_pdf
            )

"""Issuing the investigative report of a search."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.domain.workspace import Report
from forensic_app.gui.desk import Desk
from forensic_app.gui.text import tr
from forensic_app.gui.widgets.dialogs import Form, pick_file


def issue_report(parent: QWidget, desk: Desk, search_id: str) -> None:
    def templates(_: object) -> dict[str, str]:
        from engine.report.templates import shipped_templates

        return {one.name: one.description for one in shipped_templates() if one.kind == "lead"}

    def ask(shipped: dict[str, str]) -> None:
        why = tr(
            "The report is numbered, stored and logged, and cannot be changed afterwards. "
            "It gives investigative leads, and is not an evaluative opinion for a court."
        )
        form = Form(parent, tr("Issue a report"), why, tr("Issue"))
        examiner = form.line(tr("Examiner"), str(desk.settings.value("examiner", "")), required=True)
        template = form.choice(tr("Template"), {**shipped, "": tr("A template of your own…")}, "lead")
        form.ask(lambda: chosen(examiner.text(), template.value))

    def chosen(examiner: str, template: str) -> None:
        desk.settings.setValue("examiner", examiner)
        if template:
            issue(examiner, template)
        else:
            pick_file(parent, tr("Template"), lambda path: issue(examiner, path), tr("Templates (*.toml)"))

    def issue(examiner: str, template: str | Path) -> None:
        title = tr("Writing the report")
        desk.run(title, lambda workspace, _: workspace.reports.issue(search_id, examiner, template), issued)

    def issued(report: Report) -> None:
        desk.open_case(report.case_id, lambda: desk.go("reports", report.id))
        desk.notify(tr("Report {number} is issued.", number=report.number))

    desk.read("templates", templates, ask)

"""What can be done with an issued report: saving, signing, disclosing and correcting it."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from engine.domain.drafts import ComparisonResult, Draft
from engine.domain.workspace import Report
from forensic_app.gui.comparison import bundles
from forensic_app.gui.comparison.passphrase import ask_passphrase
from forensic_app.gui.comparison.steps import comparison_text
from forensic_app.gui.text import tr
from forensic_app.gui.views import View
from forensic_app.gui.widgets.dialogs import Form, pick_destination, pick_file


class IssuedCommands:
    """Commands of `view` on the report that `subject` gives."""

    def __init__(self, view: View, subject: Callable[[], Report | None]) -> None:
        def evaluative() -> Report | None:
            return report if (report := subject()) and report.comparison_id else None

        def our_own() -> Report | None:
            return report if (report := evaluative()) and not report.imported else None

        self._view, self._desk = view, view.desk
        self.save = view.command_on(subject, tr("Save a copy…"), self._save, "Ctrl+S")
        self.sign = view.command_on(subject, tr("Sign a copy…"), self._sign)
        self.disclose = view.command_on(evaluative, tr("Disclose…"), lambda one: bundles.disclose(view, view.desk, one))
        self.correct = view.command_on(our_own, tr("Correct…"), self._correct)

    def _save(self, report: Report) -> None:
        def write(path: Path, force: bool) -> None:
            self._desk.change(
                lambda workspace: workspace.reports.save(report.id, path, force=force),
                lambda _: self._desk.notify(tr("The report is in {path}.", path=path)),
            )

        pick_destination(self._view, tr("Save a copy"), report.number, "pdf", write)

    def _sign(self, report: Report) -> None:
        def ask(certificate: Path) -> None:
            why = tr(
                "It is signed with {name}. The signature is kept, and goes into its bundle.", name=certificate.name
            )
            ask_passphrase(
                self._desk,
                lambda: Form(self._view, tr("Sign a copy"), why, tr("Sign")),
                lambda workspace, typed: workspace.reports.check_certificate(certificate, typed),
                lambda passphrase: place(certificate, passphrase),
            )

        def place(certificate: Path, passphrase: str) -> None:
            def write(path: Path, force: bool) -> None:
                self._desk.run(
                    tr("Signing"),
                    lambda workspace, _: workspace.reports.sign(report.id, certificate, passphrase, path, force=force),
                    lambda _: self._desk.notify(tr("The signed copy is in {path}.", path=path)),
                )

            stem = tr("{number} signed", number=report.number)
            pick_destination(self._view, tr("Save the signed copy"), stem, "pdf", write)

        pick_file(self._view, tr("Your certificate"), ask, tr("Certificates (*.p12 *.pfx)"))

    def _correct(self, report: Report) -> None:
        def ask(results: list[ComparisonResult]) -> None:
            why = tr("This starts the draft of the next version, which prints the reason. The issued one is kept.")
            form = Form(self._view, tr("Correct the report"), why, tr("Start the draft"))
            reason = form.line(tr("Reason"), required=True)
            usable = {one.id: comparison_text(one) for one in results if one.lr and one.is_evaluative}
            basis = form.choice(tr("Comparison"), usable, report.comparison_id)
            form.setMinimumWidth(720)
            form.ask(lambda: start(reason.text(), basis.value if usable else None))

        def start(reason: str, comparison_id: str | None) -> None:
            self._desk.change(lambda workspace: workspace.drafts.correct(report.id, reason, comparison_id), started)

        def started(draft: Draft) -> None:
            self._desk.go("comparison", draft.comparison_id)

        self._desk.read("correct", lambda workspace: workspace.comparisons.all(report.case_id), ask)

"""Issuing and fetching reports."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from forensic_app.cli.casework import case_option, in_workspace, listing_group, print_table, say
from forensic_app.cli.settings import FILE

if TYPE_CHECKING:
    from engine.casework.workspace import Workspace

examiner_option = click.option("--examiner", metavar="NAME", help="Who issues the report.  [default: your login name]")


def issue_and_save(
    workspace: Workspace, search_id: str, examiner: str | None, pdf: Path, template: str = "lead"
) -> str:
    issued = workspace.reports.issue(search_id, examiner, template)
    try:
        workspace.reports.save(issued.id, pdf)
    except OSError as error:
        raise click.ClickException(
            f"Report {issued.number} is issued, but {pdf} cannot be written ({error.strerror}). "
            f"Fetch it with `voxcase reports save {issued.number} PDF`."
        ) from error
    return f"Issued report {issued.number}, and wrote {pdf}."


@click.command()
@click.argument("search")
@click.option("--out", type=FILE, metavar="PDF", required=True, help="Where to write it.")
@examiner_option
@click.option("--template", default="lead", show_default=True, help="A shipped template's name, or a file.")
@in_workspace()
def report(workspace: Workspace, search: str, out: Path, examiner: str | None, template: str) -> None:
    """Issue the investigative report of an earlier search."""
    say(issue_and_save(workspace, search, examiner, out, template))


reports = listing_group("reports", "List issued reports, and write copies of them.")


@reports.command("list")
@case_option
@in_workspace()
def list_reports(workspace: Workspace, case: str | None) -> None:
    """List the issued reports, newest first."""
    titles = {found.id: found.title for found in workspace.cases.all()}
    rows = [
        (one.number + " (imported)" * one.imported, titles[one.case_id], one.issued_at, one.examiner, one.id)
        for one in workspace.reports.all(case)
    ]
    print_table(["Report", "Case", "Issued", "Examiner", "Id"], rows, "No report was issued.")


@reports.command()
@click.argument("number")
@click.argument("pdf", type=FILE)
@in_workspace()
def save(workspace: Workspace, number: str, pdf: Path) -> None:
    """Write a report exactly as it was issued."""
    workspace.reports.save(number, pdf)
    say(f"Wrote {pdf}.")


COMMANDS = [report, reports]

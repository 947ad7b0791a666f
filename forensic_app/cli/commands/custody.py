"""Verifying, auditing, backing up and restoring a workspace."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from forensic_app.cli.casework import in_workspace
from forensic_app.cli.options import FILE, FOLDER, OUT_FILE, force_option, json_option
from forensic_app.cli.output import counted, print_json, print_table, progress_bar, say

if TYPE_CHECKING:
    from engine.casework.custody.custody import Verification
    from engine.casework.workspace import Workspace


def _print_verification(found: Verification) -> None:
    for problem in found.problems:
        say(problem)
    if found.problems:
        raise click.ClickException(f"The workspace fails verification, with {counted(len(found.problems), 'problem')}.")
    say(f"Intact: {counted(found.originals, 'original')}, {counted(found.reports, 'report')} and the audit log.")
    say(f"The log ends at entry {found.entries:,}, with the head {found.head}.")


@click.command()
@click.option("--head", "heads", multiple=True, metavar="HASH", help="A head noted earlier, which the log must reach.")
@click.option("--report", "pdfs", multiple=True, type=FILE, help="A report in your hands, which the log must record.")
@in_workspace()
def verify(workspace: Workspace, heads: tuple[str, ...], pdfs: tuple[Path, ...]) -> None:
    """Check the originals, reports, voiceprints and the audit chain."""
    with progress_bar() as progress:
        found = workspace.custody.verify(heads, pdfs, progress)
    _print_verification(found)


@click.command()
@click.option("--last", type=click.IntRange(1, 10**12), help="Only this many, from the end.")
@click.option("--about", default="", metavar="ID", help="Only entries about this case, exhibit, suspect or search.")
@json_option("Print every field as JSON.")
@in_workspace()
def audit(workspace: Workspace, last: int | None, about: str, as_json: bool) -> None:
    """Print the audit log."""
    entries = workspace.custody.audit(last, about)
    if as_json:
        print_json([asdict(entry) | {"at": entry.at.isoformat()} for entry in entries])
        return
    rows = [
        (
            one.seq,
            one.at,
            one.actor,
            one.action,
            " ".join(f"{key}={value}" for key, value in one.details.items() if value),
        )
        for one in entries
    ]
    print_table(["Entry", "When", "Who", "What", "Details"], rows, "There are no entries.")


@click.command()
@click.argument("file", type=OUT_FILE)
@force_option
@in_workspace()
def backup(workspace: Workspace, file: Path, force: bool) -> None:
    """Write the whole workspace as one file. It is not encrypted."""
    with progress_bar() as progress:
        workspace.custody.back_up(file, progress, force=force)
    say(f"Wrote {file}.")


@click.command()
@click.argument("file", type=FILE)
@click.argument("folder", type=FOLDER)
def restore(file: Path, folder: Path) -> None:
    """Make a workspace from a backup, in a new folder, and verify it."""
    from engine.casework import backup

    with progress_bar() as progress:
        found = backup.restore(file, folder, progress)
    say(f"Restored into {folder}. Use it with --home or VOXCASE_HOME.")
    _print_verification(found)


COMMANDS = [verify, audit, backup, restore]

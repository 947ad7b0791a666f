"""What the commands that use a workspace share."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

from forensic_app.cli.output import notice
from forensic_app.cli.settings import Settings, setting_options

if TYPE_CHECKING:
    from engine.casework.erasure import Erasure
    from engine.domain.workspace import Failure

Command = Callable[..., None]

case_option = click.option("--case", metavar="TITLE", help="Only this case.")
coding_option = click.option("--coding", metavar="NAME", help="How a file with no header is coded, such as alaw.")
sex_option = click.option("--sex", type=click.Choice(["F", "M", "unknown"], case_sensitive=False))
DATE = click.DateTime(["%Y-%m-%d"])


def in_workspace(*, create: bool = False) -> Callable[[Command], Command]:
    """Passes the open `Workspace` as the first argument. Only commands that add something may create one."""

    def decorate(command: Command) -> Command:
        @setting_options
        @functools.wraps(command)
        def opened(settings: Settings, **arguments: Any) -> None:
            from engine.casework.workspace import Workspace

            with Workspace(
                settings.home, settings.system_name, settings.models, create=create, diarizer=settings.diarizer
            ) as workspace:
                command(workspace, **arguments)

        return opened

    return decorate


def listing_group(name: str, summary: str) -> click.Group:
    """A group that runs its `list` command when it is given none."""

    @click.group(name, help=summary, invoke_without_command=True)
    @setting_options
    def group(_: Settings) -> None:
        context = click.get_current_context()
        if context.invoked_subcommand is None:
            context.invoke(group.commands["list"])

    return group


def plain(value: object) -> str:
    """A name in a file or list must not be able to move the cursor or forge a line."""
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S} UTC"
    return "".join(" " if ord(letter) < 32 or 127 <= ord(letter) < 160 else letter for letter in str(value))


def say(text: str) -> None:
    click.echo(plain(text))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "") -> None:
    from tabulate import tabulate

    if cells := [["" if cell is None else plain(cell) for cell in row] for row in rows]:
        click.echo(tabulate(cells, header, disable_numparse=True))
    elif empty:
        notice(empty)


def finish(failures: Sequence[Failure]) -> None:
    """Names each failure, and then exits with status 1."""
    for failure in failures:
        notice(f"Failed: {plain(failure.message)}")
    if failures:
        raise click.exceptions.Exit(1)


def print_erasure(erasure: Erasure) -> None:
    for copy in erasure.copies:
        say(f"Not reached, {copy.kind} of {plain(copy.made_at)}: {copy.path}")
    for report in erasure.reports:
        say(f"Kept as issued: report {report.number}")
    for exhibit in erasure.same_files:
        say(f"Kept, since it is also exhibit {exhibit.id}: {exhibit.facts.name}")
    for population in erasure.populations:
        say(f"Kept, since the same file is in the population “{population.name}”.")
    if not erasure.finished:
        raise click.ClickException(
            "Old pages are still in the database's files, because it is busy or its disk is full. "
            "The next command that opens the workspace clears them."
        )

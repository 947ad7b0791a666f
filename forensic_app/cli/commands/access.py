"""Locking a workspace, and the people who can unlock it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from engine.domain.access import NOT_PROTECTED
from forensic_app.cli.casework import in_workspace, listing_group
from forensic_app.cli.credentials import ask_credentials, ask_new_passphrase
from forensic_app.cli.output import notice, progress_bar, say, say_lines
from forensic_app.cli.settings import Settings, setting_options

if TYPE_CHECKING:
    from engine.casework.workspace import Workspace


def _print_recovery_key(recovery_key: str) -> None:
    say(f"Recovery key: {recovery_key}")
    notice("Print it and lock it away: it is kept nowhere. Without it or a passphrase, everything is lost.")


@click.command()
@setting_options
def lock(settings: Settings) -> None:
    """Encrypt the workspace for good, and print its recovery key."""
    from engine.casework import access

    if access.is_locked(settings.home):
        raise click.ClickException("The workspace is locked already. `voxcase users` manages who can unlock it.")
    first = ask_credentials(new=True)
    with progress_bar() as progress:
        recovery_key = access.lock(settings.home, first, progress)
    say("The workspace is locked.")
    _print_recovery_key(recovery_key)
    notice(NOT_PROTECTED)


users = listing_group("users", "List, add and remove the people who can unlock the workspace.")


@users.command("list")
@in_workspace()
def list_users(workspace: Workspace) -> None:
    """List who can unlock the workspace."""
    say_lines(workspace.access.people())


@users.command()
@click.argument("name")
@in_workspace()
def add(workspace: Workspace, name: str) -> None:
    """Let another person in. They type their own passphrase."""
    workspace.access.people()  # refuses a workspace that is not locked, before anyone types
    workspace.access.add(ask_new_passphrase(name))
    say(f"{name} can now unlock the workspace.")


@users.command()
@click.argument("name")
@in_workspace()
def remove(workspace: Workspace, name: str) -> None:
    """Shut a person out."""
    workspace.access.remove(name)
    say(f"{name} was removed. An earlier backup or copy still opens with their passphrase, and holds the same key.")


@users.command()
@click.argument("name")
@in_workspace()
def passphrase(workspace: Workspace, name: str) -> None:
    """Change your passphrase or, having unlocked with the recovery key, anyone's."""
    workspace.access.people()
    workspace.access.set_passphrase(ask_new_passphrase(name))
    say(f"{name} has a new passphrase.")


@users.command("recovery-key")
@in_workspace()
def recovery_key(workspace: Workspace) -> None:
    """Print a new recovery key, which replaces the last."""
    _print_recovery_key(workspace.access.new_recovery_key())


COMMANDS = [lock, users]

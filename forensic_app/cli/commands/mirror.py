"""Choosing where downloads come from."""

import click

from forensic_app.cli.output import say
from forensic_app.cli.settings import Settings, setting_options


@click.command()
@click.argument("address", required=False)
@click.option("--off", is_flag=True, help="Download from the publishers again.")
@setting_options
def mirror(settings: Settings, address: str | None, off: bool) -> None:
    """Download models and speech from the mirror at this address from now on, or show which is in use."""
    from engine.runtime.mirror import chosen_mirror, set_mirror, without_login

    if address and off:
        raise click.UsageError("Give an address or --off, not both.")
    if address or off:
        set_mirror(address or "", settings.models)
    in_use = chosen_mirror(settings.models)
    say(f"Downloads come from {without_login(in_use)}." if in_use else "No mirror is set.")


COMMANDS = [mirror]

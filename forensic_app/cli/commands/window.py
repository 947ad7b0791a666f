"""`voxcase window`."""

import click

from forensic_app.cli.settings import Settings, setting_options


@click.command()
@click.option("--demo", is_flag=True, help="Open the synthetic demonstration case.")
@setting_options
def window(settings: Settings, demo: bool) -> None:
    """Open the window, as plain `voxcase` does."""
    from forensic_app.gui.launch import open_window

    open_window(settings.home, settings.models, settings.system_name, demo, settings.diarizer)


COMMANDS = [window]

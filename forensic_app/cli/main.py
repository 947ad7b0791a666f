"""The `voxcase` command. Commands import what is slow to load only when they run, so that help is instant."""

import importlib
import pkgutil
from pathlib import Path
from typing import Any

import click

from engine import __version__
from engine.domain.errors import BadInput, VoxcaseError
from forensic_app.cli import commands
from forensic_app.cli.casework import add_log_options
from forensic_app.cli.output import escape_unencodable, plain, plain_lines
from forensic_app.cli.settings import Settings, setting_options


class _Voxcase(click.Group):
    def main(self, *arguments: Any, **keywords: Any) -> Any:
        escape_unencodable()
        return super().main(*arguments, **keywords)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.ClickException as error:
            if (message := error.format_message()) == plain_lines(message):
                raise
            if isinstance(error, click.UsageError):
                raise click.UsageError(plain_lines(message), error.ctx) from error
            raise click.ClickException(plain_lines(message)) from error
        except BadInput as error:
            raise click.ClickException(plain_lines(str(error).replace(str(error.path), plain(error.path)))) from error
        except VoxcaseError as error:
            raise click.ClickException(plain_lines(str(error))) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            cause = error.strerror or str(error)
            raise click.ClickException(
                plain(f"{Path(error.filename)}: {cause}" if error.filename else cause)
            ) from error


@click.group(cls=_Voxcase, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="Voxcase")
@setting_options
def main(settings: Settings) -> None:
    """Forensic speaker comparison. With no command, opens the window."""
    if click.get_current_context().invoked_subcommand is None:
        from forensic_app.gui.launch import open_window

        open_window(settings.home, settings.models, settings.system_name, diarizer=settings.diarizer)


for _module in pkgutil.iter_modules(commands.__path__):
    for _command in importlib.import_module(f"{commands.__name__}.{_module.name}").COMMANDS:
        main.add_command(_command)
add_log_options(main)

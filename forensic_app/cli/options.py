"""The kinds of value, and the options, that several commands take."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from engine.domain.errors import VoxcaseError
from engine.domain.lists import HiddenRows, ListHasHiddenRows

Command = Callable[..., None]

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
DATE = click.DateTime(["%Y-%m-%d"])
CALIBRATION = click.Choice(["logistic", "bi-gaussianized"])

case_option = click.option("--case", metavar="TITLE", help="Only this case.")
sex_option = click.option("--sex", type=click.Choice(["F", "M", "unknown"], case_sensitive=False))


def hidden_rows_option(command: Command) -> Command:
    """Passes `hidden_rows`, and names the option where a list needs it."""

    @click.option(
        "--hidden-rows",
        type=click.Choice([choice.value for choice in HiddenRows]),
        help="What to do with a workbook's hidden rows. Without this they are shown, and nothing is done.",
    )
    @functools.wraps(command)
    def decided(*first: Any, hidden_rows: str | None, **rest: Any) -> None:
        try:
            command(*first, hidden_rows=HiddenRows(hidden_rows) if hidden_rows else None, **rest)
        except ListHasHiddenRows as found:
            raise VoxcaseError(f"{found} Or give --hidden-rows include, or --hidden-rows skip.") from found

    return decided


def repair_options(command: Command) -> Command:
    """Adds the options that say how a file is really coded and how fast it should play, under their own names."""
    number = click.IntRange(min=1)
    for option in (
        click.option("--channel", type=number, help="Correct only this channel of the file, counted from 1."),
        click.option("--speed", type=float, help="Play it at this speed: 0.5 corrects audio that is twice too fast."),
        click.option("--channels", type=number, help="How many channels a file with no header holds."),
        click.option("--rate", type=number, metavar="HZ", help="The sample rate at which it was really recorded."),
        click.option("--coding", metavar="NAME", help="How it is really coded, such as alaw, or sln for 16-bit PCM."),
    ):
        command = option(command)
    return command


def coding_options(command: Command) -> Command:
    """Gives a command that takes files in all of `repair_options`, as its one `coding` argument."""

    @repair_options
    @functools.wraps(command)
    def combined(*passed: Any, speed: float | None, channel: int | None, **arguments: Any) -> None:
        from engine.domain.repairs import Repair, Repairs

        if channel and speed is None:
            raise click.UsageError("Here --channel says which channel --speed is for. Give both.")
        repairs = Repairs.of(Repair(*(arguments.pop(name) for name in ("coding", "rate", "channels"))))
        repairs = repairs.amended(Repair(speed=1.0 if speed is None else speed, channel=channel))
        command(*passed, coding=repairs or None, **arguments)

    return combined


def json_option(help_text: str) -> Callable[[Command], Command]:
    return click.option("--json", "as_json", is_flag=True, help=help_text)


class Destination(click.Path):
    """A file or folder to write. A command that has one takes `force_option`."""


OUT_FILE = Destination(dir_okay=False, readable=False, path_type=Path)
OUT_FOLDER = Destination(file_okay=False, readable=False, path_type=Path)


def force_option(command: Command) -> Command:
    """Adds --force. Before any work, it refuses a destination inside a workspace or among the other arguments."""

    @click.option("--force", is_flag=True, help="Replace a file that is not Voxcase's own unchanged output.")
    @functools.wraps(command)
    def checked(*passed: Any, **arguments: Any) -> None:
        from engine.runtime.outputs import check_place

        context = click.get_current_context()
        destinations: list[Path] = []
        inputs: list[Path] = []
        for parameter in context.command.params:
            if isinstance(parameter.type, click.Path) or parameter.name in ("files", "template"):
                given = context.params.get(str(parameter.name))
                paths = [Path(one) for one in (given if isinstance(given, tuple) else [given]) if one]
                (destinations if isinstance(parameter.type, Destination) else inputs).extend(paths)
        for path in destinations:
            check_place(path, inputs)
        command(*passed, **arguments)

    return checked


class FileEnding(Destination):
    """A file to write. Asking for its ending keeps a slip from replacing a recording or a list."""

    def __init__(self, suffix: str) -> None:
        super().__init__(dir_okay=False, path_type=Path)
        self._suffix = suffix

    def convert(self, value: str | os.PathLike[str], param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if Path(value).suffix.lower() != self._suffix:
            self.fail(f"the name must end in {self._suffix}.", param, ctx)
        return super().convert(value, param, ctx)

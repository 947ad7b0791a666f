"""The kinds of value, and the options, that several commands take."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Command = Callable[..., None]

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
DATE = click.DateTime(["%Y-%m-%d"])
CALIBRATION = click.Choice(["logistic", "bi-gaussianized"])

case_option = click.option("--case", metavar="TITLE", help="Only this case.")
coding_option = click.option("--coding", metavar="NAME", help="How a file with no header is coded, such as alaw.")
force_option = click.option("--force", is_flag=True, help="Replace a file that is not Voxcase's own unchanged output.")
sex_option = click.option("--sex", type=click.Choice(["F", "M", "unknown"], case_sensitive=False))


def json_option(help_text: str) -> Callable[[Command], Command]:
    return click.option("--json", "as_json", is_flag=True, help=help_text)


class FileEnding(click.Path):
    """A file to write. Asking for its ending keeps a slip from replacing a recording or a list."""

    def __init__(self, suffix: str) -> None:
        super().__init__(dir_okay=False, path_type=Path)
        self._suffix = suffix

    def convert(self, value: str | os.PathLike[str], param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if Path(value).suffix.lower() != self._suffix:
            self.fail(f"the name must end in {self._suffix}.", param, ctx)
        return super().convert(value, param, ctx)

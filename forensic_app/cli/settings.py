"""The options that name the workspace, the models, the system and the diarizer, before or after a command's name."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from forensic_app.cli.options import FOLDER, Command
from forensic_app.cli.output import notice, progress_bar

if TYPE_CHECKING:
    from engine.systems.diarizers import Diarizes
    from engine.systems.system import System


@dataclass(frozen=True, slots=True)
class Settings:
    """None leaves the choice to the engine: the environment variable, then the default."""

    home: Path | None = None
    models: Path | None = None
    system_name: str | None = None
    diarizer: str | None = None

    def system(self) -> System:
        from engine.systems.catalogue import load_system

        return load_system(self.system_name, self.models)

    def load_diarizer(self, system: System) -> Diarizes:
        from engine.systems.diarizers import load_diarizer

        return load_diarizer(self.diarizer, system, self.models)

    def install_segmentation(self, source: Path | None = None) -> bool:
        """Says so if it had to."""
        from engine.runtime.folders import models_folder
        from engine.systems.models import install_segmentation

        with progress_bar() as progress:
            installed = install_segmentation(self.models, source, progress)
        if installed:
            notice(f"Installed the segmentation model in {models_folder(self.models)}.")
        return installed


def setting_options(command: Command) -> Command:
    """Adds the four options, and passes `Settings` as the command's first argument."""

    @click.option("--home", type=FOLDER, help="The workspace. [VOXCASE_HOME]")
    @click.option("--models", type=FOLDER, help="The folder of models and installed systems. [VOXCASE_MODELS]")
    @click.option("--system", "system_name", metavar="NAME", help="The system to use. [VOXCASE_SYSTEM]")
    @click.option("--diarizer", metavar="NAME", help="What finds the voices: voxcase or pyannote. [VOXCASE_DIARIZER]")
    @functools.wraps(command)
    def with_settings(
        home: Path | None, models: Path | None, system_name: str | None, diarizer: str | None, **arguments: Any
    ) -> None:
        context = click.get_current_context()
        outer = context.obj or Settings()
        context.obj = Settings(
            home or outer.home, models or outer.models, system_name or outer.system_name, diarizer or outer.diarizer
        )
        command(context.obj, **arguments)

    return with_settings

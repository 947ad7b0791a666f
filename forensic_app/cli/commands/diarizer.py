"""Installing the second diarizer."""

import os
from pathlib import Path

import click

from forensic_app.cli.options import FOLDER
from forensic_app.cli.output import progress_bar, say
from forensic_app.cli.settings import Settings, setting_options


@click.group()
def diarizer() -> None:
    """Install pyannote.audio's pipeline as a second diarizer."""


@diarizer.command()
@click.option("--from", "source", type=FOLDER, help="A folder with the pipeline, in place of the download.")
@setting_options
def install(settings: Settings, source: Path | None) -> None:
    """Download the pipeline with your Hugging Face token, which is read from HF_TOKEN or asked for."""
    from engine.systems.diarizers import install_pipeline, needs_token

    token = ""
    if not source and needs_token(settings.models):
        token = os.environ.get("HF_TOKEN") or click.prompt("Hugging Face token", hide_input=True, err=True)
    with progress_bar() as progress:
        name = install_pipeline(settings.models, source, token, progress)
    say(f"Installed {name}. Choose it with --diarizer pyannote.")


COMMANDS = [diarizer]

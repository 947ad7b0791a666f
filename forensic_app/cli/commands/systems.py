"""`model` and `system`: installing what the analysis needs."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from forensic_app.cli.output import notice, print_json, progress_bar
from forensic_app.cli.settings import FILE, Settings, setting_options

if TYPE_CHECKING:
    from engine.domain.evidence import SystemCard


@click.group()
def model() -> None:
    """Install the segmentation model."""


@model.command("install")
@click.option(
    "--from", "source", type=click.Path(exists=True, file_okay=False, path_type=Path), help="A copy's folder."
)
@setting_options
def install_model(settings: Settings, source: Path | None) -> None:
    """Download the segmentation model (6 MB), or copy it from a folder."""
    if not settings.install_segmentation(source):
        notice("The segmentation model is already installed.")


@click.group()
def system() -> None:
    """List, install and train systems."""


@system.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print each system's card as JSON.")
@setting_options
def list_systems(settings: Settings, as_json: bool) -> None:
    """Show the installed systems and their accuracy."""
    from engine.systems.catalogue import default_system, installed_systems

    cards, in_use = installed_systems(settings.models), settings.system_name or default_system(settings.models)
    if as_json:
        print_json([{**asdict(card), "in_use": card.name == in_use} for card in cards])
    else:
        click.echo("\n\n".join(_described(card, card.name == in_use) for card in cards))


@system.command("install")
@click.argument("name")
@click.option("--model", "model_file", type=FILE, help="The CAM++ checkpoint or, for another name, an ONNX network.")
@click.option("--speech", type=FILE, help="A manifest of labelled speech. [download LibriSpeech, 1.3 GB]")
@click.option("--window", type=click.Choice(["povey", "hamming"]), default="povey", help="An ONNX network's. [povey]")
@click.option(
    "--calibration", type=click.Choice(["logistic", "bi-gaussianized"]), default="logistic", help="[logistic]"
)
@setting_options
def install(
    settings: Settings, name: str, model_file: Path | None, speech: Path | None, window: str, calibration: str
) -> None:
    """Install campplus, or any ONNX extractor. If it is interrupted, run it again."""
    from engine.scoring.calibration import Method
    from engine.systems.install import install_system

    settings.install_segmentation()
    with progress_bar() as progress:
        card = install_system(name, settings.models, model_file, speech, progress, window, Method(calibration))
    click.echo(_described(card))


@system.command()
@click.argument("name")
@click.option("--speech", required=True, type=FILE, help="A manifest of labelled speech.")
@setting_options
def train(settings: Settings, name: str, speech: Path) -> None:
    """Train an i-vector system. The name builtin replaces the one that ships."""
    from engine.systems.install import train_system

    with progress_bar() as progress:
        card = train_system(name, speech, settings.models, progress)
    click.echo(_described(card))


@system.command()
@click.option("--out", required=True, type=FILE, help="The PDF to write.")
@click.option("--template", default="validation", show_default=True, help="A name or a file.")
@setting_options
def report(settings: Settings, out: Path, template: str) -> None:
    """Write the validation report of the system in use."""
    from engine.report.validation import render_system_report
    from engine.runtime.files import write_atomically

    if out.suffix.lower() != ".pdf":
        raise click.BadParameter("the name must end in .pdf.", param_hint="--out")
    write_atomically(out, render_system_report(settings.system(), template))
    notice(f"Wrote {out}.")


def _described(card: SystemCard, in_use: bool = False) -> str:
    from engine.domain.wording import cost, percent

    lines = [
        f"{card.name}{' (in use)' if in_use else ''}: {card.extractor}, fingerprint {card.fingerprint[:16]}",
        f"Fitted on {card.training_speakers} speakers and validated on {card.validation_speakers} ({card.speech}).",
        f"{'Shorter side':16}{'Cllr':>8}{'EER':>9}",
    ]
    for text, metrics in (*card.metrics_by_duration, ("All", card.metrics)):
        lines.append(f"{text:16}{cost(metrics.cllr):>8}{percent(metrics.eer):>9}")
    return "\n".join(lines)


COMMANDS = [model, system]

"""Installing a transcriber, and transcribing files without a workspace."""

from pathlib import Path

import click

from forensic_app.cli.options import FILE, FOLDER, OUT_FOLDER, force_option
from forensic_app.cli.output import exit_on, notice, progress_bar, say
from forensic_app.cli.settings import Settings, setting_options


@click.group()
def transcriber() -> None:
    """Install the model that writes transcripts."""


@transcriber.command()
@click.argument("size", required=False, type=click.Choice(["base", "small"], case_sensitive=False))
@click.option("--from", "source", type=FOLDER, help="A folder with the published files, in place of the download.")
@setting_options
def install(settings: Settings, size: str | None, source: Path | None) -> None:
    """Download Whisper and make it the one in use: small (970 MB, the default) or base (290 MB, faster and worse)."""
    from engine.transcription.install import install_transcriber

    with progress_bar() as progress:
        size = install_transcriber(size, settings.models, source, progress)
    say(f"whisper-{size} is installed and in use.")


@click.command()
@click.argument("files", nargs=-1, required=True, type=FILE)
@click.option("--out", required=True, type=OUT_FOLDER, help="The folder for the transcripts.")
@click.option(
    "--format",
    "formats",
    multiple=True,
    default=["json"],
    type=click.Choice(["json", "txt", "srt", "docx"], case_sensitive=False),
    help="What to write. Repeat it for several. [json]",
)
@click.option(
    "--language",
    "languages",
    multiple=True,
    metavar="[VOICE=]LANGUAGE",
    help="The language of every voice or of one, such as de or V2=German. [identified]",
)
@click.option("--translate", is_flag=True, help="Add a machine translation into English.")
@click.option("--speakers", type=click.IntRange(1, 20), help="How many people speak, if that is known.")
@force_option
@setting_options
def transcribe(
    settings: Settings,
    files: tuple[Path, ...],
    out: Path,
    formats: tuple[str, ...],
    languages: tuple[str, ...],
    translate: bool,
    speakers: int | None,
    force: bool,
) -> None:
    """Write a machine transcript of each recording, with who said what and when."""
    from engine.transcription.files import Request, transcribe_files
    from engine.transcription.install import load_transcriber
    from engine.transcription.languages import language_code

    parts = (text.rpartition("=") for text in languages)
    by_voice = {voice.strip().upper(): language_code(language) for voice, _, language in parts}
    request = Request(speakers, by_voice.pop("", None), by_voice, translate)
    whisper, diarizer = load_transcriber(settings.models), settings.load_diarizer(settings.system())
    with progress_bar() as progress:
        failures = transcribe_files(whisper, diarizer, files, out, request, formats, force, progress)
    notice(f"Transcribed {len(files) - len(failures)} of {len(files)} into {out}. A machine transcript may be wrong.")
    exit_on(failures)


COMMANDS = [transcriber, transcribe]

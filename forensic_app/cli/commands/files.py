"""`inspect`, `diarize` and `score`: the commands that use no workspace."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from engine.domain.repairs import Repairs
from forensic_app.cli.options import FILE, OUT_FILE, OUT_FOLDER, coding_options, force_option, json_option
from forensic_app.cli.output import exit_on, notice, print_json, print_notices, progress_bar, say_lines
from forensic_app.cli.settings import Settings, setting_options


@click.command()
@click.argument("file", type=FILE)
@coding_options
@json_option("Print it as JSON.")
@setting_options
def inspect(settings: Settings, file: Path, coding: Repairs | None, as_json: bool) -> None:
    """Show a recording's format, voices and conditions."""
    from engine.systems.files import inspect_file

    with progress_bar() as progress:
        system = settings.system()
        facts = inspect_file(system, settings.load_diarizer(system), file, coding, progress)
    if as_json:
        print_json(facts)
    else:
        say_lines(_lines(facts))


@click.command()
@click.argument("files", nargs=-1, required=True, type=FILE)
@click.option("--out", required=True, type=OUT_FOLDER, help="The folder for the RTTM files.")
@click.option("--speakers", type=click.IntRange(1, 20), help="How many people speak, if that is known.")
@force_option
@setting_options
def diarize(settings: Settings, files: tuple[Path, ...], out: Path, speakers: int | None, force: bool) -> None:
    """Find who spoke when, and write it as RTTM."""
    from engine.systems.files import diarize_files

    with progress_bar() as progress:
        failures = diarize_files(settings.load_diarizer(settings.system()), files, out, speakers, progress, force=force)
    notice(f"Diarized {len(files) - len(failures)} of {len(files)} into {out}.")
    exit_on(failures)


@click.command()
@click.argument("trials", type=FILE)
@click.option("--out", required=True, type=OUT_FILE, help="The table of scores to write.")
@click.option("--cohort", is_flag=True, help="Measure typicality against the list's other files, as a search does.")
@force_option
@setting_options
def score(settings: Settings, trials: Path, out: Path, cohort: bool, force: bool) -> None:
    """Give an LR for each pair of files in a list."""
    from engine.systems.trial_lists import read_trials, score_list

    print_notices(read_trials(trials).notices)
    with progress_bar() as progress:
        failures = score_list(settings.system(), trials, out, progress, force=force, cohort=cohort)
    notice(f"Wrote {out}.")
    exit_on(failures)


def _lines(facts: dict[str, Any]) -> Iterator[str]:
    from engine.domain.wording import clock_ranges, percent, seconds

    source = facts["format"]
    assumed = " (assumed)" if source["assumed"] else ""
    yield f"{'SHA-256':10}{facts['sha256']}"
    yield f"{'Format':10}{source['codec']} in {source['container']}, {source['rate']:,} Hz{assumed}, {facts['layout']}"
    yield f"{'Length':10}{seconds(facts['duration_s'])}, with {seconds(facts['speech_s'])} of speech"
    for voice in facts["voices"]:
        yield f"{voice['voice']:10}" + (
            voice.get("reason")
            or f"{voice['quality']}: {seconds(voice['net_speech_s'])} net, {voice['snr_db']:.0f} dB above noise, "
            f"band to {voice['bandwidth_hz']:,.0f} Hz, {percent(voice['clipped_share'])} clipped"
        )
    for kind, spans in facts["marks"].items():
        if spans:
            yield f"{kind.capitalize():10}{clock_ranges(spans)}"
    for note in facts["notes"]:
        yield f"{'Note':10}{note}"


COMMANDS = [inspect, diarize, score]

"""`system export`, `system import` and `selftest`: setting up a computer that has no network, and checking it."""

from __future__ import annotations

import hashlib
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from forensic_app.cli.commands.systems import system
from forensic_app.cli.options import FILE, OUT_FILE, OUT_FOLDER, FileEnding, force_option
from forensic_app.cli.output import notice, plain, print_table, progress_bar, say
from forensic_app.cli.settings import Settings, setting_options

if TYPE_CHECKING:
    from engine.casework.selftest import SelfTest


@system.command("export")
@click.argument("name")
@click.argument("file", type=FileEnding(".zip"))
@force_option
@setting_options
def export(settings: Settings, name: str, file: Path, force: bool) -> None:
    """Write an installed system and the segmentation model as one ZIP file."""
    from engine.systems.transfer import export_system

    say(f"SHA-256: {export_system(name, file, settings.models, force=force)}")
    notice(f"Wrote {plain(file)}. Send the hash by another route, for “voxcase system import FILE --sha256 HASH”.")


@system.command("import")
@click.argument("file", type=FILE)
@click.option("--sha256", metavar="HASH", help="The hash that the export printed.")
@click.option("--replace", is_flag=True, help="Replace another system of the same name.")
@setting_options
def import_(settings: Settings, file: Path, sha256: str | None, replace: bool) -> None:
    """Install an exported system. It needs no network."""
    from engine.systems.transfer import import_system

    imported = import_system(file, settings.models, sha256, replace=replace)
    if imported.brought_segmentation:
        say("Installed the segmentation model.")
    done = "Installed" if imported.is_new else "Already installed:"
    say(f"{done} the system “{imported.card.name}”, fingerprint {imported.card.fingerprint[:16]}.")
    if sha256 is None:
        notice(f"The file is undamaged. Check that its SHA-256 is the one that the export printed: {imported.sha256}")


@click.command()
@click.option("--against", type=FILE, help="Check against values that you recorded, with their system.")
@click.option("--record", type=OUT_FILE, help="Check nothing, and write the values that the system in use gives.")
@click.option("--out", type=OUT_FOLDER, help="Keep the case's PDF reports in this folder.")
@force_option
@setting_options
def selftest(settings: Settings, against: Path | None, record: Path | None, out: Path | None, force: bool) -> None:
    """Run a known case from audio to PDF, check its figures, and print versions and hashes."""
    from engine.casework.selftest import STORED_VALUES, record_values, self_test
    from engine.runtime.output_kinds import PDF
    from engine.runtime.outputs import Output

    if record:
        if against or out or record.suffix.lower() != ".json":
            raise click.UsageError("--record takes a name that ends in .json, and neither --against nor --out.")
        with progress_bar() as progress:
            record_values(record, settings.system(), progress, force=force)
        notice(f"Wrote {plain(record)}.")
        return
    with progress_bar() as progress:
        result = self_test(against or STORED_VALUES, settings.models, progress)
    if out:
        for name, pdf in result.pdfs.items():
            Output(out / name, PDF, force).write(pdf)
    _print_record(result, against or STORED_VALUES, settings)
    for fault in result.faults:
        say(f"Fault: {fault}")
    if result.faults:
        say("FAILED. Do not use this installation for casework.")
        raise click.exceptions.Exit(1)
    say(f"Passed: all {len(result.figures)} figures of the system “{result.card.name}” are as stored.")


def _print_record(result: SelfTest, values: Path, settings: Settings) -> None:
    from engine.casework.selftest import versions
    from engine.runtime.files import sha256_of
    from engine.systems.catalogue import installed_systems

    say(f"Self-test of {plain(datetime.now(UTC))}, on synthetic voices")
    others = [card for card in installed_systems(settings.models) if card != result.card]
    hashes = [
        (f"System {result.card.name}", result.card.fingerprint),
        *result.card.model_hashes,
        *((f"System {card.name} (not tested)", card.fingerprint) for card in others),
        ("Stored values", sha256_of(values)),
        *((name, hashlib.sha256(pdf).hexdigest()) for name, pdf in result.pdfs.items()),
    ]
    figures = [
        (one.name, f"{one.reported:z.3f}", f"{one.recomputed:z.3f}", one.tolerance, "yes" if one.agrees else "NO")
        for one in result.figures
    ]
    for header, rows in (
        (("Software", "Version"), versions().items()),
        (("Item", "SHA-256"), hashes),
        (("Figure", "Stored", "Found", "Tolerance", "Agrees"), figures),
    ):
        click.echo()
        print_table(header, rows)
    click.echo()


COMMANDS = [selftest]

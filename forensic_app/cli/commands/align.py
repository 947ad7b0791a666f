"""`align`: one phrase in two recordings, moment by moment."""

from pathlib import Path

import click

from forensic_app.cli.options import FILE, OUT_FILE, force_option
from forensic_app.cli.output import notice, print_table, say_lines

_SHOWN_EVERY = 20
_COLUMNS = ("questioned_s", "known_s", "questioned_pitch_hz", "known_pitch_hz")


@click.command()
@click.argument("questioned", type=FILE)
@click.argument("known", type=FILE)
@click.option("--questioned-at", type=(float, float), required=True, metavar="FROM TO", help="The phrase, in seconds.")
@click.option("--known-at", type=(float, float), required=True, metavar="FROM TO", help="The same words there.")
@click.option("--questioned-channel", type=click.IntRange(1), help="Where the parties are on separate channels.")
@click.option("--known-channel", type=click.IntRange(1), help="Likewise.")
@click.option("--out", type=OUT_FILE, help="A table to write, with a row for every 10 ms.")
@force_option
def align(
    questioned: Path,
    known: Path,
    questioned_at: tuple[float, float],
    known_at: tuple[float, float],
    questioned_channel: int | None,
    known_channel: int | None,
    out: Path | None,
    force: bool,
) -> None:
    """Align one phrase in two recordings, to describe its timing and pitch. It gives no LR."""
    from engine.audio.decode import decode
    from engine.phonetics.alignment import CAUTION, Alignment, Phrase
    from engine.tables.writing import write_table

    sides = (questioned, questioned_at, questioned_channel), (known, known_at, known_channel)
    alignment = Alignment.of(
        *(Phrase.marked(str(path), decode(path), span, channel and channel - 1) for path, span, channel in sides)
    )
    rows = list(alignment.rows())
    say_lines([alignment.summary(), CAUTION, ""])
    print_table(("Questioned (s)", "Known (s)", "Questioned pitch (Hz)", "Known pitch (Hz)"), rows[::_SHOWN_EVERY])
    if out:
        write_table(out, _COLUMNS, rows, force=force)
        notice(f"Wrote {out}.")


COMMANDS = [align]

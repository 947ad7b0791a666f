"""Results go to stdout; progress, notices and errors go to stderr."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import click

from engine.domain.progress import Progress


def notice(text: str) -> None:
    click.echo(text, err=True)


def plain(value: object) -> str:
    """A name in a file or list must not be able to move the cursor or forge a line."""
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S} UTC"
    return "".join(" " if ord(letter) < 32 or 127 <= ord(letter) < 160 else letter for letter in str(value))


def say(text: str) -> None:
    click.echo(plain(text))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "") -> None:
    from tabulate import tabulate

    if cells := [["" if cell is None else plain(cell) for cell in row] for row in rows]:
        click.echo(tabulate(cells, header, disable_numparse=True))
    elif empty:
        notice(empty)


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2, allow_nan=False))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar for each stage that takes over a second. In a log, it is redrawn only twice a minute."""
    from tqdm import tqdm

    interval_s = 0.2 if sys.stderr.isatty() else 30
    bars: dict[str, Any] = {}

    def close() -> None:
        while bars:
            bars.popitem()[1].close()

    def show(stage: str, done: int, total: int) -> None:
        if stage not in bars:
            close()
            shape = "{desc}: {percentage:3.0f}% |{bar}| {elapsed}, {remaining} left"
            bars[stage] = tqdm(
                desc=stage,
                total=total,
                initial=done,
                delay=1,
                mininterval=interval_s,
                maxinterval=interval_s,
                bar_format=shape,
            )
        bars[stage].total = total
        bars[stage].update(done - bars[stage].n)

    try:
        yield show
    finally:
        close()

"""Asks for a file's passphrase. It is never an option, since other users can read a command line."""

from collections.abc import Callable

import click

from engine.domain.errors import WrongPassphrase

_TRIES = 3


def ask_passphrase(check: Callable[[str], object]) -> str:
    """Asks again while `check` raises `WrongPassphrase`, up to three times in all."""
    wrong: list[WrongPassphrase] = []
    while len(wrong) < _TRIES:
        try:
            prompt = "That did not open it. Passphrase" if wrong else "Passphrase"
            check(passphrase := click.prompt(prompt, "", hide_input=True, show_default=False, err=True))
        except WrongPassphrase as error:
            wrong.append(error)
        except click.Abort:
            if not wrong:
                raise
            break
        else:
            return str(passphrase)
    raise wrong[-1]

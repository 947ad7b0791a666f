"""Asking for a name and passphrase. A passphrase is never an option, since other users can read a command line."""

import os
import sys

import click

from engine.domain.access import Credentials


def ask_credentials(*, new: bool = False) -> Credentials:
    name = _answer("VOXCASE_USER", "Your name")
    return Credentials(name, _answer("VOXCASE_UNLOCK", "Your passphrase", secret=True, twice=new))


def ask_new_passphrase(name: str) -> Credentials:
    return Credentials(name, _answer("VOXCASE_NEW_UNLOCK", "The new passphrase", secret=True, twice=True))


def ask_file_passphrase() -> str:
    return _answer("VOXCASE_PASSPHRASE", "The file's passphrase", secret=True)


def _answer(variable: str, question: str, secret: bool = False, twice: bool = False) -> str:
    if given := os.environ.get(variable):
        return given
    try:
        return str(click.prompt(question, hide_input=secret, confirmation_prompt=twice, err=True))
    except click.Abort:
        if sys.stdin.isatty():
            raise
        raise click.ClickException(f"{question} is needed. Type it at a terminal, or set {variable}.") from None

"""What the README and the pages under docs/ show: command lines, Python examples and options."""

import re
import shlex
from pathlib import Path

import click

from forensic_app.cli.main import main

ROOT = Path(__file__).parents[2]
PAGES = {page.name: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)
_COMMAND = re.compile(r"(?:\$ )?(?:\w+=\S+ +)*(?:\S*/)?(voxcase(?: .*)?)")


def blocks(text, *languages):
    return [code for language, code in _BLOCK.findall(text) if language in languages]


def sections(page):
    """Maps each second-level heading to its text. What comes before the first has the heading ""."""
    opening, *rest = re.split(r"^## (.*)\n", PAGES[page], flags=re.MULTILINE)
    return {"": opening, **dict(zip(rest[::2], rest[1::2], strict=True))}


def anchors(text):
    """Returns the anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)", _BLOCK.sub("", text), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def command_lines(text):
    """Each is on one line and starts with “voxcase”, without its comment or its redirection."""
    code = "".join(blocks(text, "", "sh", "bash", "shell", "console")).replace("\\\n", " ")
    found = filter(None, (_COMMAND.fullmatch(line.strip()) for line in code.splitlines()))
    lines = [shlex.split(match[1], comments=True) for match in found]
    return [shlex.join(words[: words.index(">")] if ">" in words else words) for words in lines]


def quoted(text):
    """What the prose and the tables set in backticks."""
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", _BLOCK.sub("", text))]


def options_in(text):
    return set(re.findall(r"(?<![\w-])--[A-Za-z][\w-]*", text))


def options_of(command):
    parameters = command.get_params(click.Context(command))
    return {name for each in parameters for name in (*each.opts, *each.secondary_opts) if name.startswith("--")}


def every_command(command=main):
    yield command
    for inner in getattr(command, "commands", {}).values():
        yield from every_command(inner)


def parse(line):
    """Raises what the command would for a wrong argument, and runs nothing."""
    context = main.make_context("voxcase", [])
    command, arguments = main, shlex.split(line)[1:]
    while isinstance(command, click.Group) and arguments and not arguments[0].startswith("-"):
        _, command, arguments = command.resolve_command(context, arguments)
    return command.make_context(command.name, arguments, context)

"""The commands, options and variables that the manual's prose and tables name."""

import re

import click
import pytest

from forensic_app.cli.main import main
from tests.support.manual import PAGES, ROOT, every_command, options_in, options_of, quoted

OF_OTHER_PROGRAMS = {"--no-binary", "--no-deps", "--info", "--from-code"}
"""Those of pip, dpkg and xgettext."""


def sources(*folders):
    return " ".join(path.read_text(encoding="utf-8") for folder in folders for path in (ROOT / folder).rglob("*.py"))


def faults(span):
    command, words = main, span.split()[1:]
    while isinstance(command, click.Group) and words and re.fullmatch(r"[a-z][a-z-]*", words[0]):
        if (command := command.commands.get(words.pop(0))) is None:
            return ["no such command"]
    return sorted(options_in(span) - options_of(command))


def test_a_wrong_command_or_option_is_found():
    assert faults("voxcase voices aim EXHIBIT") == ["no such command"]
    assert faults("voxcase validations show NAME [--pdf FILE] --top 3") == ["--top"]


@pytest.mark.parametrize("page", PAGES)
def test_a_command_has_the_options_that_are_quoted_with_it(page):
    spans = [span for span in quoted(PAGES[page]) if span.split()[:1] == ["voxcase"]]
    assert {span: faults(span) for span in spans if faults(span)} == {}


@pytest.mark.parametrize("page", PAGES)
def test_a_command_has_the_options_in_its_row_of_a_table(page):
    for row in re.findall(r"^\| `voxcase .*", PAGES[page], re.MULTILINE):
        spans = quoted(row)
        commands = [span for span in spans if span.startswith("voxcase ")]
        for option in options_in(" ".join(span for span in spans if span.startswith("--"))):
            assert any(not faults(f"{command} {option}") for command in commands), row


def test_an_option_that_is_quoted_alone_belongs_to_some_command():
    scripts = set(re.findall(r'add_argument\(\s*"(--[\w-]+)', sources("installer", "tests/benchmarks")))
    known = OF_OTHER_PROGRAMS.union(scripts, *map(options_of, every_command()))
    named = {(page, option) for page, text in PAGES.items() for option in options_in(" ".join(quoted(text)))}
    assert [(page, option) for page, option in named if option.replace("SIDE", "known") not in known] == []


def test_the_reference_has_a_row_for_every_command():
    assert sorted(re.findall(r"^\| `voxcase ([a-z-]+)` \|.*\.md", PAGES["commands.md"], re.MULTILINE)) == sorted(
        main.commands
    )


def test_the_reference_has_every_environment_variable():
    read = set(re.findall(r'"(VOXCASE_\w+)"', sources("engine", "forensic_app")))
    assert set(re.findall(r"VOXCASE_\w+", PAGES["commands.md"])) == read

"""Runs the manual's code blocks as a reader would: page by page, in order, in a folder of their own.

A new command line is run without further ado. Add the files that it reads to `tests/support/manual_files.py`.
"""

import re
import shlex
import shutil
from itertools import pairwise
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from engine.casework.workspace import Workspace
from engine.systems.models import SEGMENTATION
from forensic_app.cli.main import main
from tests.support import comparisons, laboratory, reports
from tests.support import manual_files as files
from tests.support.certificates import make_certificate
from tests.support.manual import PAGES, blocks, command_lines, parse, sections

ONLY_PARSED = {
    r"voxcase( window.*)?": "needs a display",
    r"voxcase (system|diarizer) install .*|voxcase diarizer install": "needs a download, or a model that needs one",
    r"voxcase transcriber? .*": "needs a download of 970 MB",
    r"voxcase (transcripts|find|watch) .*": "needs the transcripts that this download makes",
    r".* --diarizer pyannote": "needs the gated pipeline that `diarizer install` fetches",
    r"voxcase system (train|train-network|fuse) .*": "trains for minutes or hours",
    r"voxcase system compare .*": "needs the systems that those train",
    r".* --scheduler .*": "needs a cluster",
}
EXPERTS_PAGES = ("populations.md", "comparisons.md")
"""Each goes on where the one before it ends."""


def is_run(line):
    return not any(re.fullmatch(pattern, line) for pattern in ONLY_PARSED)


LINES = {page: command_lines(text) for page, text in PAGES.items()}
EVERY_LINE = [line for lines in LINES.values() for line in lines]


class Reader:
    """Types commands, and puts what they printed where the manual has a placeholder."""

    def __init__(self):
        self.known = {}

    def run(self, line):
        words = [self.known.get(word, word) for word in shlex.split(line)[1:]]
        files.provide([word for before, word in pairwise(["", *words]) if before != "--out"])
        typed = "y\n" * 20 if {"affirm", "--reviewer"} & set(words) else self.known.get("passphrase", "") + "\n"
        result = CliRunner().invoke(main, words, typed, catch_exceptions=False)
        assert result.exit_code == 0, f"{line}\n{result.output}"
        for start, placeholder, pattern in (
            ("voxcase suspects show ", "RECORDING", r"UTC +([0-9a-f]{16})"),
            ("voxcase compare ", "COMPARISON", r"\b([0-9a-f]{16})\b"),
            ("voxcase drafts start ", "DRAFT", r"(\w+)"),
            ("voxcase drafts issue ", "2026-0012", r"(\d{4}-\d{4})"),
            ("voxcase bundle export ", "passphrase", r"Passphrase: (\S+)"),
            ("voxcase system export ", "HASH", r"\b([0-9a-f]{64})\b"),
        ):
            if line.startswith(start):
                self.known[placeholder] = re.search(pattern, result.output)[1]

    def follow(self, lines):
        for line in filter(is_run, lines):
            self.run(line)
            for written in re.findall(r"--(?:out|report|pdf|record|data) (\S+)", line):
                assert Path(written).exists(), line


@pytest.fixture
def reader(models, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("VOXCASE_MODELS", str(tmp_path / "installed"))
    for folder in ("installed", "models"):  # the second spares `model install --models models` its download
        Path(folder).mkdir()
        shutil.copy(models / SEGMENTATION.file, folder)
    return Reader()


def test_command_lines_are_found_however_they_are_written():
    page = '`voxcase no`\n```sh\nA=1 .venv/bin/voxcase enrol "A #1" \\\n  a.wav > log  # why\nvoxcase\nls voxcase\n```'
    assert command_lines(page) == ["voxcase enrol 'A #1' a.wav", "voxcase"]


@pytest.mark.parametrize("line", sorted({line for line in EVERY_LINE if not is_run(line)}))
def test_a_command_that_cannot_run_here_is_parsed(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("FOLDER").mkdir()
    assert parse(line).args == []


@pytest.mark.parametrize("wrong", ["system instal x", "system train x", "window --dem", "system fuse x --speech m"])
def test_parsing_refuses_a_wrong_command(wrong):
    with pytest.raises(click.UsageError):
        parse(f"voxcase {wrong}")


def test_every_reason_for_not_running_still_applies_to_a_command():
    assert [pattern for pattern in ONLY_PARSED if not any(re.fullmatch(pattern, line) for line in EVERY_LINE)] == []


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(map(is_run, LINES[page])) and page not in EXPERTS_PAGES]
)
def test_a_pages_commands_run(reader, page):
    if page == "systems.md":
        files.stand_in_system("both", Path("installed"))
        files.interview("interview.wav", seconds=67)
    if page == "workstation-guide.md":
        files.stand_in_system("campplus", Path("installed"))
    reader.follow(LINES[page])


def test_the_experts_commands_lead_from_a_population_to_a_reproduced_report(reader, shared, tmp_path):
    for number, sessions in enumerate(laboratory.readers(shared, "M")[:12]):
        for day, source in enumerate(sessions):
            laboratory.write(Path(f"speakers/Reader {number}/day {day}.wav"), laboratory.samples(source, 12))
    files.call("call.wav")
    files.interview("noel.wav")
    for line in (
        f"cases create Heron --template {shlex.quote(str(laboratory.small_template(tmp_path)))}",
        "import call.wav --case Heron",
        "voices describe call.wav V2 --sex M --language English",
        "voices target call.wav V2",
        "enrol 'Noel Example' noel.wav --voice all --sex M --language English",
    ):
        reader.run(f"voxcase {line}")
    export, *received = command_lines(sections("comparisons.md")["Disclosure"])
    lines = [line for page in EXPERTS_PAGES for line in LINES[page]]
    reader.follow(line for line in lines if line not in (export, *received))
    reader.run(export)
    for line in received:
        reader.run(f"{line} --home defence")
    assert "Noel Example" in reports.text(Path("report.pdf").read_bytes())
    with Workspace(Path("defence")) as defence:
        assert defence.suspects.count() == 1


def python_of(heading, **given):
    """Runs the examples of one section of library.md, with the names that it leaves to the reader."""
    for example in blocks(sections("library.md")[heading], "python"):
        files.provide(re.findall(r'"([^"]+)"', example))
        exec(example, given)
    return given


def test_every_section_with_python_has_a_test():
    """That of the opening example is in tests/casework/test_real_system.py."""
    assert [page for page, text in PAGES.items() if blocks(text, "python")] == ["library.md"]
    headings = {heading for heading, text in sections("library.md").items() if blocks(text, "python")}
    assert headings == {"", "Without a workspace", "Lists", "Metrics", "Reports"}


def test_the_python_for_lists_names_a_missing_file(reader):
    files.table("suspects.xlsx", ("Name", "File"), ("Here", "suspects.xlsx"), ("Gone", "gone.wav"))
    python_of("Lists")
    assert Path("missing.csv").read_text(encoding="utf-8-sig").splitlines() == ["line,name", "3,Gone"]


def test_the_python_for_metrics_makes_a_report(system):
    validation = reports.validation()
    scores = {"same_log10_lr": validation.same_log10_lr, "different_log10_lr": validation.different_log10_lr}
    made = python_of(
        "Metrics", **scores, validation=validation, system=system, issued_at=reports.NOON, software="Voxcase"
    )
    assert 0 < made["metrics"].cllr < 1
    assert "Telephone" in reports.text(made["pdf"])


def test_the_python_for_reports_signs_one(tmp_path):
    make_certificate(tmp_path / "me.p12")
    made = python_of(
        "Reports",
        lead_report=reports.lead_report(reports.voice()),
        report=comparisons.evaluative_report(draft=True),
        certificate_path=tmp_path / "me.p12",
        passphrase="pässword",
    )
    assert made["signed"].startswith(made["pdf"])
    assert len(reports.reader(made["signed"]).get_fields()) == 1


def test_the_python_for_systems_prints_a_likelihood_ratio(reader, capsys):
    files.interview("interview.wav")
    python_of("Without a workspace")
    assert abs(float(capsys.readouterr().out)) < 10

"""Damaged copies of the files that casework itself reads give a result or a sentence, never a traceback."""

import random
import zipfile

import pytest

from engine.casework.backup import restore
from engine.casework.voices.annotations import read_annotation
from engine.casework.workspace import Workspace
from engine.domain.errors import VoxcaseError
from engine.domain.spans import Spans
from tests.support.pitch_system import BEN, record

COPIES = 60


def refusals(path, read, last=0):
    """How many mutated copies are refused. `last` keeps the damage to a file's end, where a ZIP has its index."""
    rng, original, refused = random.Random(path.name), path.read_bytes(), 0
    for _ in range(COPIES):
        data = bytearray(original)
        for _ in range(rng.randint(1, 4)):
            data[rng.randrange(max(len(data) - last, 0) if last else 0, len(data))] = rng.choice(
                b'\0\xff\n"-9e\x08\x01'
            )
        path.write_bytes(data[: rng.randrange(len(data))] if rng.random() < 0.1 else data)
        try:
            read()
        except VoxcaseError:
            refused += 1
    return refused


@pytest.mark.parametrize("name", ["turns.rttm", "turns.TextGrid", "turns.txt"])
def test_files_of_turns(workspace, call, tmp_path, name):
    workspace.edits.export_turns(call.id, tmp_path / name)
    speech = [Spans([(0, call.facts.duration_s)])]
    assert 0 < refusals(tmp_path / name, lambda: read_annotation(tmp_path / name, call, lambda: speech)) < COPIES


def test_archives_of_calls(workspace, case, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "calls.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(record(tmp_path / "é.wav", BEN, turn_s=0.02), "é.wav")
    assert refusals(path, lambda: workspace.exhibits.add(case.id, [path]).all_done()) > 0
    assert workspace.custody.verify().problems == ()


def test_backups_and_exported_cases(workspace, case, call, tmp_path):
    workspace.custody.back_up(backup := tmp_path / "backup.zip")
    workspace.custody.export_case(case.id, exported := tmp_path / "case.zip")
    folders = (tmp_path / f"restored {number}" for number in range(COPIES))
    assert refusals(backup, lambda: restore(backup, next(folders)), last=300) > 0
    with Workspace(tmp_path / "elsewhere") as elsewhere:
        assert refusals(exported, lambda: elsewhere.custody.import_case(exported), last=300) > 0
        assert elsewhere.custody.verify().problems == ()

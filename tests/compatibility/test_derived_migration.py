"""The voiceprints and landmarks that version 0.1.0 stored become derived records with the same values."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest

from engine.casework.voices.derived import stored_landmarks
from engine.casework.workspace import Workspace
from engine.store import derived_migration, exhibits, voiceprints
from engine.store.store import Store
from tests.compatibility.samples import SAMPLES, unpack
from tests.support.pitch_system import PitchSystem


@pytest.fixture
def released(tmp_path):
    return unpack(SAMPLES / "0.1.0", tmp_path / "workspace")


def run(folder, statement):
    with closing(sqlite3.connect(folder / "workspace.db")) as db, db:
        return db.execute(statement).fetchall()


def problems(folder):
    with Workspace(folder, PitchSystem()) as workspace:
        return workspace.custody.verify().problems


def test_the_values_are_unchanged_and_outlast_a_save(released, monkeypatch):
    monkeypatch.setattr(derived_migration, "_RECORDS_IN_AN_ENTRY", 2)
    prints = run(released, "SELECT voice_id, system, conditions, embedding FROM voiceprints")
    channels = run(released, "SELECT exhibit_id, channel, data FROM landmarks")
    packed = run(released, "SELECT stamp FROM gallery")
    assert len(prints) == len(channels) == 3
    assert problems(released) == ()
    assert run(released, "SELECT stamp FROM gallery") == packed != []
    with closing(Store(released)) as store, store.change("saved again", actor="test") as change:
        db = change.db
        for exhibit_id, channel, data in channels:
            exhibits.save(db, exhibit := exhibits.get(db, exhibit_id))
            assert stored_landmarks(db, exhibit)[channel].to_bytes() == data
        for voice_id, system, conditions, embedding in prints:
            voiceprint = voiceprints.get(db, voice_id, system)
            assert voiceprint.embedding.tobytes() == embedding
            assert voiceprint.conditions.as_row() == tuple(np.frombuffer(conditions))


@pytest.mark.parametrize(
    ("statement", "problem"),
    [
        ("UPDATE voiceprints SET embedding = zeroblob(32) WHERE rowid = 1", "was altered outside Voxcase"),
        ("UPDATE voiceprints SET embedding = NULL WHERE rowid = 1", "was altered outside Voxcase"),
        ("DELETE FROM landmarks WHERE rowid = 1", "is missing"),
    ],
)
def test_a_row_that_was_altered_before_the_upgrade_still_fails_verification(released, statement, problem):
    run(released, statement)
    (sentence,) = problems(released)
    assert problem in sentence

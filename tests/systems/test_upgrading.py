"""Systems of format 1. The released sample's bundle holds one."""

import json
from zipfile import ZipFile

import numpy as np
import pytest

from engine.domain.errors import ModelUnavailable
from engine.domain.recording import RATE
from engine.embedding.extractor import EMBEDDING_VERSION
from engine.scoring.likelihood_ratios import LrModel
from engine.scoring.shifts import Shift
from engine.scoring.voices import Voices
from engine.systems import storage
from engine.systems.catalogue import load_system
from tests.compatibility.samples import BUNDLE, SAMPLES


@pytest.fixture
def released(tmp_path):
    """Returns the folder of an installed system called "lab"."""
    (folder := tmp_path / "systems/lab").mkdir(parents=True)
    with ZipFile(SAMPLES / "0.1.0" / BUNDLE) as bundle:
        for name in ("system.json", "extractor.zip", "scoring.npz", "diarization.npz"):
            (folder / name).write_bytes(bundle.read(f"fitted/{name}"))
    return folder


def strangers_above_100(fit):
    """Of validation speakers who are all given one large offset, each pair scored alone."""
    views, rng = fit.views[np.arange(9, len(fit.views), 10)], np.random.default_rng(0)
    voices = Shift.drawn(0.35, fit.backend.axis_variances, rng).applied(Voices.of_views(views, fit.backend), rng)
    strangers = np.equal.outer(views.female, views.female) & np.not_equal.outer(views.speakers, views.speakers)
    return np.mean(LrModel(fit).likelihood_ratios(voices, voices).unbounded_log10[strangers] > 2)


def test_a_released_system_is_upgraded_once_and_stops_overstating(released, tmp_path):
    old = storage.read_stored(released)
    new = load_system("lab", tmp_path)
    assert strangers_above_100(new.fit) <= 0.01 < 0.05 < strangers_above_100(old.fit)
    assert new.fingerprint != old.card.fingerprint
    written = (released / storage.CARD).stat().st_mtime_ns
    assert load_system("lab", tmp_path).fingerprint == new.fingerprint
    assert (released / storage.CARD).stat().st_mtime_ns == written


def test_an_upgrade_that_cannot_be_written_says_how_to_refit_and_loses_nothing(released, tmp_path, monkeypatch):
    def refusing(path, data, write=storage.write_atomically):
        if path.name == storage.CARD:
            raise PermissionError(13, "Permission denied")
        write(path, data)

    monkeypatch.setattr(storage, "write_atomically", refusing)
    with pytest.raises(ModelUnavailable, match=r"Permission denied.*voxcase system install"):
        load_system("lab", tmp_path)
    assert storage.read_stored(released).format == 1


def test_a_system_fitted_on_another_versions_embeddings_is_refused(models, monkeypatch):
    monkeypatch.setattr(storage, "EMBEDDING_VERSION", EMBEDDING_VERSION + 1)
    with pytest.raises(ModelUnavailable, match="another version's embeddings"):
        load_system("builtin", models)


def test_the_embedding_version_cannot_be_edited_in_a_card(released, tmp_path):
    load_system("lab", tmp_path)
    card = json.loads((released / storage.CARD).read_text())
    (released / storage.CARD).write_text(json.dumps(card | {"embedding": card["embedding"] + 1}))
    with pytest.raises(ModelUnavailable, match="altered"):
        load_system("lab", tmp_path)


def test_embeddings_change_only_with_the_embedding_version(system):
    """The values are those that version 0.1.0 gave. If they must change, raise the version and refit `builtin`."""
    clip = np.random.default_rng(0).standard_normal(2 * RATE).astype(np.float32) * np.hanning(2 * RATE).astype("f4")
    embedding = system.extractor.embed([clip])[0]
    assert (EMBEDDING_VERSION, embedding[::70].tolist()) == (
        1,
        pytest.approx([0.0358, 0.1488, 0.0365, 0.0316, -0.039], abs=2e-3),
    )

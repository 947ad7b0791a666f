import hashlib
import random
from dataclasses import replace
from zipfile import ZIP_BZIP2, ZipFile

import pytest
from click.testing import CliRunner

from engine.domain.errors import BadInput, ModelUnavailable, VoxcaseError
from engine.runtime import folders
from engine.systems import catalogue
from engine.systems.catalogue import installed_systems, load_system
from engine.systems.models import SEGMENTATION, has_segmentation, install_segmentation
from engine.systems.storage import read_stored, save_system
from engine.systems.transfer import export_system, import_system
from forensic_app.cli.main import main
from installer.build import gather_models


def install_lab(folder, models, speech="read speech"):
    """A copy of builtin called "lab", with the segmentation model."""
    stored = read_stored(folders.RESOURCES / "builtin")
    hashes = ((SEGMENTATION.file, SEGMENTATION.sha256),)
    card = replace(stored.card, name="lab", speech=speech, model_hashes=hashes)
    save_system(folder / "systems/lab", card, stored.extractor, stored.fit, stored.diarizing)
    install_segmentation(folder, models)
    return folder


@pytest.fixture(scope="module")
def online(models, tmp_path_factory):
    return install_lab(tmp_path_factory.mktemp("online"), models)


@pytest.fixture(scope="module")
def exported(online):
    export_system("lab", online / "lab.zip", online)
    return online / "lab.zip"


def rewritten(exported, folder, changes, compression=0):
    """A change of None removes the entry."""
    with ZipFile(exported) as old, ZipFile(folder / "changed.zip", "w") as new:
        for name, data in ({name: old.read(name) for name in old.namelist()} | changes).items():
            if data is not None:
                new.writestr(name, data, compression if name in changes else 0)
    return folder / "changed.zip"


def test_a_system_and_the_segmentation_model_arrive_by_the_commands(online, tmp_path):
    def voxcase(*arguments):
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False).output

    file, offline = tmp_path / "läb.zip", tmp_path / "öffline"
    printed = voxcase("system", "export", "lab", file, "--models", online)
    sha256 = hashlib.sha256(file.read_bytes()).hexdigest()
    assert sha256 in printed
    assert "Installed the segmentation model" in voxcase(
        "system", "import", file, "--sha256", sha256, "--models", offline
    )
    assert has_segmentation(offline)
    assert {path.name: path.read_bytes() for path in (offline / "systems/lab").iterdir()} == {
        path.name: path.read_bytes() for path in (online / "systems/lab").iterdir()
    }
    assert "Already installed" in voxcase("system", "import", file, "--models", offline)


def test_another_hash_is_refused(exported, tmp_path):
    with pytest.raises(BadInput, match="another file"):
        import_system(exported, tmp_path, "0" * 64)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"scoring-2.npz": b"other"}, "scoring-2.npz in it was altered"),
        ({SEGMENTATION.file: b"other"}, f"{SEGMENTATION.file} in it was altered"),
        ({"scoring-2.npz": None}, "lacks a file"),
        ({SEGMENTATION.file: None}, "lacks a file"),
        ({"system.json": None}, "not an exported system"),
        ({"system.json": b"[]"}, "system.json in it was altered"),
        ({"notes.txt": b""}, "notes.txt was added"),
        ({"../beside.txt": b""}, "was added"),
        ({"inner/scoring-2.npz": b""}, "was added"),
    ],
)
def test_an_odd_archive_is_named_and_leaves_nothing(changes, cause, exported, tmp_path):
    with pytest.raises(BadInput, match=cause):
        import_system(rewritten(exported, tmp_path, changes), tmp_path / "models")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["changed.zip", "models"]


def test_a_compression_that_unpacks_without_bound_is_refused(exported, tmp_path):
    with pytest.raises(BadInput, match="altered"):
        import_system(rewritten(exported, tmp_path, {"system.json": b"{}"}, ZIP_BZIP2), tmp_path / "models")


def test_damage_is_refused_or_harmless(exported, online, tmp_path):
    data, rng, refused = exported.read_bytes(), random.Random(0), 0
    for trial in range(24):
        place = rng.choice([rng.randrange(60), rng.randrange(len(data)), len(data) - rng.randrange(1, 320)])
        flipped = data[:place] + bytes([data[place] ^ 0xFF]) + data[place + 1 :]
        (tmp_path / "damaged.zip").write_bytes(flipped if trial % 4 else data[:place])
        try:
            imported = import_system(tmp_path / "damaged.zip", tmp_path / "models")
        except BadInput:
            refused += 1
        else:  # the byte was a date, or the like
            assert imported.card == load_system("lab", online).card
    assert refused >= 6


def test_a_namesake_is_replaced_only_on_request(exported, online, models, tmp_path):
    install_lab(tmp_path, models, "other speech")
    with pytest.raises(VoxcaseError, match="--replace"):
        import_system(exported, tmp_path)
    assert load_system("lab", tmp_path).card.speech == "other speech"
    import_system(exported, tmp_path, replace=True)
    assert load_system("lab", tmp_path).card == load_system("lab", online).card


def test_builtin_is_never_replaced(exported, tmp_path):
    card = (folders.RESOURCES / "builtin/system.json").read_bytes()
    with pytest.raises(BadInput, match="builtin"):
        import_system(rewritten(exported, tmp_path, {"system.json": card}), tmp_path, replace=True)


def test_an_altered_system_is_not_exported(models, tmp_path):
    install_lab(tmp_path, models)
    (tmp_path / "systems/lab/scoring-2.npz").write_bytes(b"other")
    with pytest.raises(ModelUnavailable, match="altered"):
        export_system("lab", tmp_path / "lab.zip", tmp_path)


def test_a_shipped_system_serves_until_the_user_has_their_own(online, models, tmp_path, monkeypatch):
    gather_models(["lab"], online, tmp_path / "shipped")
    for module in (folders, catalogue):
        monkeypatch.setattr(module, "SHIPPED_MODELS", tmp_path / "shipped")
    own = tmp_path / "own"
    load_system("lab", own).load()
    assert not own.exists()
    install_lab(own, models, "our speech")
    assert [(card.name, card.speech) for card in installed_systems(own)[1:]] == [("lab", "our speech")]

import hashlib
import random

import pytest

from engine.domain.errors import Cancelled, ModelUnavailable
from engine.runtime.download import download
from tests.support.file_server import serving

DATA = random.Random(0).randbytes(1_500_000)
CHECKSUM = "sha256:" + hashlib.sha256(DATA).hexdigest()


@pytest.fixture
def server():
    with serving({"model": DATA}) as server:
        yield server


def fetch(server, folder, checksum=CHECKSUM, **options):
    download(f"{server.url}/model", folder / "model", checksum, **options)
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("checksum", [CHECKSUM, "md5:" + hashlib.md5(DATA).hexdigest().upper()])
def test_a_download_arrives_whole_and_reports_its_bytes(server, tmp_path, checksum):
    steps = []
    files = fetch(server, tmp_path / "new", checksum, progress=lambda *step: steps.append(step), stage="Model")
    assert files == {"model": DATA}
    assert steps[-1] == ("Model", len(DATA), len(DATA))


def test_only_a_missing_or_altered_file_is_fetched(server, tmp_path):
    (tmp_path / "model").write_bytes(b"altered")
    assert fetch(server, tmp_path) == fetch(server, tmp_path) == {"model": DATA}
    assert server.asked == [("model", 0)]


@pytest.mark.parametrize("honours_range", [True, False])
def test_a_lost_connection_is_taken_up_again(server, tmp_path, honours_range):
    server.drops_after, server.honours_range = 800_000, honours_range
    with pytest.raises(ModelUnavailable, match="connection was lost"):
        fetch(server, tmp_path)
    assert not (tmp_path / "model").exists()
    server.drops_after = None
    assert fetch(server, tmp_path) == {"model": DATA}
    _, (_, resumed_at) = server.asked
    assert 500_000 < resumed_at <= 800_000


def test_cancelling_keeps_what_has_arrived(server, tmp_path):
    def cancel(stage, done, total):
        if done == total:
            raise Cancelled

    with pytest.raises(Cancelled):
        fetch(server, tmp_path, progress=cancel)
    assert not (tmp_path / "model").exists()
    assert fetch(server, tmp_path) == {"model": DATA}
    assert server.asked == [("model", 0), ("model", len(DATA))]


@pytest.mark.parametrize("part", [b"not its start", DATA + b"too long"], ids=["wrong", "too long"])
def test_a_bad_part_from_an_earlier_try_is_dropped(server, tmp_path, part):
    (tmp_path / "model.part").write_bytes(part)
    assert fetch(server, tmp_path) == {"model": DATA}


def test_a_file_with_another_checksum_never_takes_the_name(server, tmp_path):
    server.files["model"] = b"<html>Please sign in</html>"
    with pytest.raises(ModelUnavailable, match="not the published file"):
        fetch(server, tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_refusal_gives_the_address_and_the_answer(server, tmp_path):
    server.files.clear()
    with pytest.raises(ModelUnavailable, match=f"{server.url}/model .* 404"):
        fetch(server, tmp_path)

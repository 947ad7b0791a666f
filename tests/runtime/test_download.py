import hashlib
import os
import random
import socket
import sys
from types import SimpleNamespace

import pytest

from engine.domain.errors import Cancelled, ModelUnavailable
from engine.runtime import download as downloading
from engine.runtime.download import download
from tests.support.certificates import server_tls
from tests.support.file_server import serving
from tests.support.platforms import UNDER_WINE

DATA = random.Random(0).randbytes(1_500_000)
CHECKSUM = "sha256:" + hashlib.sha256(DATA).hexdigest()


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """Waiting takes no real time, and the machine's own proxy and certificates play no part."""
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr(downloading, "time", clock)
    for name in [name for name in os.environ if name.upper().endswith(("_PROXY", "_CA_BUNDLE"))]:
        monkeypatch.delenv(name)
    return clock


@pytest.fixture
def secure(tmp_path_factory):
    certificate = tmp_path_factory.mktemp("authority") / "certificate.pem"
    with serving({"model": DATA}, server_tls(certificate)) as server:
        server.certificate = str(certificate)
        yield server


@pytest.fixture
def proxy(secure, monkeypatch):
    with serving({}) as proxy:
        proxy.tunnels_to = secure
        monkeypatch.setenv("HTTPS_PROXY", proxy.url.replace("//", "//sam:secret@"))
        yield proxy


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


@pytest.mark.parametrize("status", [206, 200])
def test_a_connection_that_keeps_dropping_is_resumed_whichever_status_answers_a_range(server, tmp_path, status):
    server.drops_after, server.range_status = 1 << 18, status
    assert fetch(server, tmp_path) == {"model": DATA}
    assert [start for _, start in server.asked] == list(range(0, len(DATA), 1 << 18))


def test_a_server_that_limits_its_ranges_is_asked_for_the_rest(server, tmp_path):
    server.longest_range = 600_000
    assert fetch(server, tmp_path) == {"model": DATA}
    assert [start for _, start in server.asked] == [0, 600_000, 1_200_000]


def test_a_server_that_ignores_ranges_is_given_up_on_until_it_sends_the_whole(server, tmp_path):
    server.drops_after, server.range_status = 800_000, None
    with pytest.raises(ModelUnavailable, match="connection was lost"):
        fetch(server, tmp_path)
    assert not (tmp_path / "model").exists()
    server.drops_after, server.asked = None, []
    assert fetch(server, tmp_path) == {"model": DATA}
    assert len(server.asked) == 1


def test_a_busy_server_is_tried_again_when_it_says_and_not_for_ever(server, tmp_path, clock):
    server.errors, server.retry_after = [429, 503], 20
    assert fetch(server, tmp_path / "first") == {"model": DATA}
    assert clock.now == pytest.approx(40, abs=1)
    server.errors = [503] * 5
    with pytest.raises(ModelUnavailable, match="answered 503"):
        fetch(server, tmp_path / "second")
    assert server.errors == [503]


def test_a_wait_can_be_cancelled(server, tmp_path, clock):
    def cancel(*_):
        raise Cancelled

    server.errors, server.retry_after = [429], 50
    with pytest.raises(Cancelled):
        fetch(server, tmp_path, progress=cancel)
    assert clock.now < 1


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
    assert len(server.asked) == 1


def test_a_token_does_not_follow_a_redirect_to_another_server(server, tmp_path):
    with serving({}) as hub:
        hub.token, hub.moved_to = "hf_right", server.url
        assert fetch(hub, tmp_path, token="hf_right") == {"model": DATA}
    assert server.logins == [None]


@pytest.mark.skipif(UNDER_WINE, reason="Wine 8 refuses it too, but by failing in CertCreateCertificateChainEngine")
def test_an_unknown_certificate_is_refused_at_once(secure, tmp_path, clock):
    with pytest.raises(ModelUnavailable, match=r"does not trust the certificate that 127\.0\.0\.1"):
        fetch(secure, tmp_path)
    assert (secure.asked, clock.now) == ([], 0)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the system's store cannot be set for one process")
def test_the_systems_certificates_are_trusted(secure, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", secure.certificate)  # OpenSSL's store, which requests alone does not read
    assert fetch(secure, tmp_path) == {"model": DATA}


def test_a_download_goes_through_the_proxy_with_a_named_certificate(secure, proxy, tmp_path, monkeypatch):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", secure.certificate)
    assert fetch(secure, tmp_path) == {"model": DATA}
    assert proxy.asked == [(f"127.0.0.1:{secure.server_port}", 0)]


@pytest.mark.parametrize(("status", "cause"), [(407, "wants a name and password"), (403, "answered 403 when asked")])
def test_a_proxys_refusal_names_it_without_its_password(secure, proxy, tmp_path, status, cause):
    proxy.errors = [status]
    with pytest.raises(ModelUnavailable, match=f"the proxy {proxy.url} {cause}") as refusal:
        fetch(secure, tmp_path)
    assert "secret" not in str(refusal.value)


def test_a_proxy_that_is_down_is_named(secure, tmp_path, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HTTPS_PROXY", address := f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(ModelUnavailable, match=f"the proxy {address} could not be reached"):
            fetch(secure, tmp_path)

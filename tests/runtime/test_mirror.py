import pytest
from click.testing import CliRunner

from engine.domain.errors import ModelUnavailable, VoxcaseError
from engine.runtime.mirror import chosen_mirror, mirrored, set_mirror
from engine.transcription.install import install_transcriber
from forensic_app.cli.main import main
from tests.support.file_server import serving

ON_THE_HUB = "https://huggingface.co/owner/model/resolve/abc/model.onnx"
ELSEWHERE = "https://www.openslr.org/resources/12"


@pytest.fixture(autouse=True)
def _no_mirror(monkeypatch):
    monkeypatch.delenv("HF_ENDPOINT", raising=False)
    monkeypatch.delenv("VOXCASE_MIRROR", raising=False)


def test_hf_endpoint_stands_for_the_hub_only_and_a_mirror_for_every_host(monkeypatch):
    assert mirrored(ON_THE_HUB) == ON_THE_HUB
    monkeypatch.setenv("HF_ENDPOINT", "https://hub.example/api/")
    assert mirrored(ON_THE_HUB) == "https://hub.example/api/owner/model/resolve/abc/model.onnx"
    assert mirrored(ELSEWHERE) == ELSEWHERE
    set_mirror(" http://files.example:81/ ")
    assert mirrored(ON_THE_HUB) == "http://files.example:81/owner/model/resolve/abc/model.onnx"
    monkeypatch.setenv("VOXCASE_MIRROR", "https://other.example")
    assert mirrored(ELSEWHERE) == "https://other.example/resources/12"


@pytest.mark.parametrize("address", ["files.example", "D:\\models", "ftp://files.example", "http://", "http://a:b:c"])
def test_what_is_no_web_address_is_refused_and_not_kept(address):
    with pytest.raises(VoxcaseError, match="not a mirror's address"):
        set_mirror(address)
    assert chosen_mirror() == ""


def test_the_command_sets_a_mirror_whose_password_is_used_and_never_shown():
    with serving({}) as server:
        said = CliRunner().invoke(main, ["mirror", server.url.replace("//", "//sam:secret@")]).output
        with pytest.raises(ModelUnavailable, match=f"{server.url}/openai/whisper-base/.* 404") as refusal:
            install_transcriber("base")
    assert server.logins == ["Basic c2FtOnNlY3JldA=="]
    assert said == f"Downloads come from {server.url}.\n" and "secret" not in str(refusal.value)
    assert CliRunner().invoke(main, ["mirror", "--off"]).output == "No mirror is set.\n"

import pytest

from tests.support.pitch_system import BEN, CY, doubting, record


@pytest.fixture
def call(workspace, tmp_path, monkeypatch):
    doubting(monkeypatch)
    case = workspace.cases.create("Operation Heron")
    (added,) = workspace.exhibits.add(case.id, [record(tmp_path / "call.wav", BEN, CY, BEN)]).all_done()
    return workspace.exhibits.analyse([added.exhibit.id]).all_done()[0]


@pytest.mark.parametrize(("command", "voices"), [("I heard one person", 1), ("I heard two people: split it", 2)])
def test_a_listener_settles_a_doubted_voice(user, workspace, call, command, voices):
    user.select("Exhibits", 0, double=True)
    user.select("Voices", 0)
    assert "may hold two people" in user.view.voices.rows.records[0].conditions
    user.menu("Voice", command)
    settled = workspace.exhibits.get(call.id)
    assert [settled.doubted_halves(voice) for voice in settled.voices] == [None] * voices

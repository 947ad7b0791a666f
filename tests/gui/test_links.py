import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QTabWidget

from engine.casework.context import Context
from tests.support.drawn_system import DrawnSystem
from tests.support.linked_case import HeronCase
from tests.support.pitch_system import BEN, CY
from tests.support.reports import text
from tests.support.window import LEFT


@pytest.fixture
def heron(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(Context, "system", DrawnSystem())
    case = HeronCase(workspace, tmp_path)
    case.enrol("Ben Birtle", BEN)
    return case


@pytest.fixture
def user(heron, open_window):
    user = open_window()
    user.go("Links")
    user.click("Link the calls")
    return user


def test_the_analyst_links_judges_and_takes_a_verdict_back(user):
    assert user.rows("Callers", "Calls", "Suspects") == [("3", "Ben Birtle (lead)"), ("2", "")]
    user.click("Confirm")
    assert sorted(user.rows("Calls", "Verdict")) == ["", "Confirmed", "Proposed"]
    QTest.mouseClick(user.view.graph, LEFT, pos=user.view.graph.centre_of(1).toPoint())
    assert user.field("Calls").current.name == "b1.wav, V1"
    assert not user.button("Reject").isEnabled()
    user.select("Callers", 1)
    assert user.rows("Calls", "Time", "From")[1] == ("2026-03-04 14:32", "+44 7700 900004")
    user.click("Judge, with a note…")
    user.type("Note", "Another accent")
    user.choose("Verdict", "Rejected")
    user.click("Save")
    assert user.rows("Callers", "Calls") == ["3"]
    user.view.findChild(QTabWidget).setCurrentIndex(1)
    assert user.rows("Rejected links", "Note") == ["Another accent"]
    user.menu("More", "Take the verdict back")
    assert user.rows("Rejected links", "Note") == []
    assert not user.problems


def test_the_analyst_keeps_exports_and_searches_with_a_caller(user, heron, workspace, tmp_path):
    user.select("Callers", 1)
    user.click("Keep the caller…")
    user.type("Name", "The tax caller")
    user.click("Keep")
    assert user.rows("Callers", "Suspects")[1] == "The tax caller (kept)"
    user.menu("Export", "PDF…")
    user.pick(tmp_path / "links.pdf")
    assert "The tax caller (kept in the database)" in text((tmp_path / "links.pdf").read_bytes())
    user.select("Callers", 0)
    user.click("Search with the caller")
    user.wait(lambda: user.desk.view_name == "search")
    assert len(workspace.searches.get(workspace.searches.all()[0].id).voices[0].calls) == 3
    heron.add("c3", CY, seed=9)
    user.go("Links")
    user.wait(lambda: "Outdated" in user.text)
    user.menu("More", "Link at another threshold…")
    user.click("Link")
    user.wait(lambda: "Outdated" not in user.text)
    assert user.rows("Callers", "Calls") == ["3", "3"]
    assert not user.problems

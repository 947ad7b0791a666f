from datetime import date

import numpy as np
import pytest

from engine.casework.suspects.database import Suspects
from engine.domain.workspace import Suspect
from tests.support.pitch_system import BEN, DEE, EVE, record, speech


@pytest.fixture
def user(user):
    user.go("Suspects")
    return user


def test_among_several_voices_the_user_listens_and_chooses(user, workspace, speaker, tmp_path):
    user.drop(record(tmp_path / "interview.wav", EVE, DEE, seed=5))
    user.type("Name", "Dee Dunne")
    user.choose("Sex", "Female")
    user.click("Enrol")
    assert not user.button("Enrol this voice").isEnabled()
    user.click("Listen to V2")
    second_turn = speech(EVE, DEE, seed=5)[56_000:]
    assert np.correlate(second_turn[:4000], speaker.heard()[:3000]).max() == pytest.approx(
        (speaker.heard()[:3000] ** 2).sum(), rel=0.01
    )
    user.click(next(line for line in user.text.splitlines() if line.startswith("V2: ")))
    user.click("Enrol this voice")
    assert user.rows("Suspects", "Name", "Sex")[3] == ("Dee Dunne", "Female")
    assert workspace.suspects.recordings(workspace.suspects.get("Dee Dunne").id)[0].targets[0].label == "V2"


def test_a_probable_duplicate_is_pointed_out_and_merged(user, tmp_path):
    record(tmp_path / "alias.wav", BEN, seed=6)
    (tmp_path / "list.csv").write_text("name,file\nZed Alias,alias.wav\nNobody,missing.wav\n")
    user.click("Enrol a list…")
    user.pick(tmp_path / "list.csv")
    assert "missing.wav" in user.problems[0]
    assert "sounds like Ben Birtle" in user.problems[0]

    user.select("Suspects", 3)
    user.menu("More", "Merge into another suspect…")
    user.type("Find by name or reference", "birt")
    user.click("Merge")
    assert user.rows("Suspects", "Name", "Recordings") == [
        ("Ann Aldous", "1"),
        ("Ben Birtle", "2"),
        ("Cy Corrigan", "1"),
    ]


def test_a_recording_unlike_the_others_is_pointed_out(user, tmp_path):
    user.click("Add recordings…")
    user.pick(record(tmp_path / "wrong.wav", EVE, seed=7))
    assert "is unlike their others" in user.text
    assert user.rows("Known recordings", "Known recording") == ["Ann Aldous.wav", "wrong.wav"]


def test_details_are_edited_and_the_overdue_are_listed(user, workspace):
    user.select("Suspects", 1, double=True)
    user.type("Reference", "C-1107")
    user.type("Retain until", "03/04/2020")
    assert not user.button("Save").isEnabled()
    user.type("Retain until", "2020-02-29")
    user.click("Save")
    assert workspace.suspects.get("C-1107").retain_until == date(2020, 2, 29)
    user.click("Past their retention date")
    assert user.rows("Suspects", "Name") == ["Ben Birtle"]


def test_a_suspect_in_an_issued_report_is_erased_only_with_a_reason(user, workspace, call):
    report = workspace.reports.issue(workspace.searches.run(call.case_id).id)
    user.select("Suspects", 1)
    user.press("Del")
    assert report.number in user.text
    assert not user.button("Erase").isEnabled()
    user.type("Reason for the release", "Acquitted")
    user.click("Erase")
    assert user.rows("Suspects", "Name") == ["Ann Aldous", "Cy Corrigan"]
    assert f"Kept as issued: report {report.number}" in user.text


def test_only_the_rows_in_sight_of_100_000_suspects_are_fetched(user, workspace, monkeypatch):
    enrolled_at, fetched = workspace.suspects.page()[0].enrolled_at, []

    def page(self, text, limit, offset):
        fetched.extend(places := range(offset, min(offset + limit, 100_000)))
        return [Suspect(f"id{place}", f"Person {place}", enrolled_at) for place in places]

    monkeypatch.setattr(Suspects, "page", page)
    monkeypatch.setattr(Suspects, "count", lambda self, text: 100_000)
    user.type("Find by name or reference", "P")
    user.select("Suspects", 0)
    user.press("End")
    assert user.view.table.current.name == "Person 99999"
    assert "100,000 suspects" in user.text
    assert len(fetched) < 1000

import pytest

from engine.domain.populations import Selection
from tests.support.pitch_system import ANN, BEN, CY, record


@pytest.fixture
def readers(tmp_path):
    for seed, (name, pitch, day) in enumerate([("Ada", ANN, 1), ("Ada", ANN, 2), ("Bea", BEN, 1)]):
        (folder := tmp_path / "readers" / name).mkdir(parents=True, exist_ok=True)
        record(folder / f"day {day}.wav", pitch, seed=20 + seed)
    return tmp_path / "readers"


@pytest.fixture
def expert(user, readers):
    """At the Populations view, with the readers imported."""
    user.go("Populations")
    user.drop(readers)
    user.type("Source", "Volunteers")
    assert not user.button("Import").isEnabled()
    user.choose("Sex", "Female")
    user.type("Language", "English")
    user.click("Import")
    return user


def test_a_dropped_folder_becomes_a_population_and_not_an_exhibit(expert):
    assert expert.rows("Populations", "Name", "Speakers", "Recordings") == [("readers", "2", "3")]
    assert expert.rows("Speakers", "Speaker", "Occasions", "Note")[0] == ("Ada", "1", "Occasions not stated")
    expert.menu("More", "Affirm the occasions…")
    expert.click("Affirm")
    assert expert.rows("Speakers", "Speaker", "Occasions", "Note") == [
        ("Ada", "2", ""),
        ("Bea", "1", "One occasion only"),
    ]
    assert "2 speakers, 1 on two or more occasions." in expert.text
    assert len(expert.desk.now.exhibits) == 1


def test_a_list_adds_to_it_and_the_filters_narrow_it(expert, tmp_path):
    record(tmp_path / "cy.wav", CY, seed=30)
    (tmp_path / "men.csv").write_text("speaker,file,sex,language\nCy,cy.wav,M,Welsh\nDan,gone.wav,M,Welsh\n")
    expert.click("Import a list or ZIP…")
    expert.pick(tmp_path / "men.csv")
    expert.choose("Into", "readers")
    expert.click("Import")
    assert "gone.wav" in expert.problems[0]
    expert.choose("Sex", "Male")
    assert expert.rows("Speakers", "Speaker") == ["Cy"]
    expert.choose("Language", "English")
    assert expert.rows("Speakers", "Speaker") == []
    expert.choose("Sex", "Either sex")
    assert expert.rows("Speakers", "Speaker") == ["Ada", "Bea"]


def test_describing_and_erasing(expert, workspace):
    expert.menu("More", "Describe…")
    expert.type("Source", "Students")
    expert.click("Save")
    assert workspace.populations.get("readers").source == "Students"
    expert.select("Speakers", 0)
    expert.menu("More", "Erase the selected speakers…")
    expert.click("Erase")
    assert [member.speaker for member in workspace.populations.members(Selection("readers"))] == ["Bea"]
    expert.menu("More", "Erase the population…")
    expert.click("Erase")
    assert expert.rows("Populations", "Name") == []
    assert not expert.problems

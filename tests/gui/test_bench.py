"""The bench and the population's controls, as an examiner uses them."""

from PIL import Image

from engine.domain.notes import Feature, Similarity
from engine.speech.conditions import measure_conditions
from tests.support.expert import compare_nora, open_tab
from tests.support.laboratory import SPEAKERS
from tests.support.pitch_system import BEN, record


def test_a_blind_case_is_searched_only_after_its_notes_are_sealed(user, workspace, tmp_path, speaker):
    user.go("Cases")
    user.click("New case…")
    user.type("Title", "Operation Wren")
    user.click("Blind: show no score for its recordings until the examiner's notes are sealed")
    user.click("Create")
    user.drop(record(tmp_path / "wren.wav", BEN, seed=4))
    user.go("Comparison")
    user.click("Choose the suspect…")
    user.type("Find a suspect", "ben")
    user.click("Choose")
    user.click("Take notes")
    assert "This case is blind" in user.text
    user.click("Add an observation…")
    user.choose("Feature", "Vowels")
    user.type("Questioned: what you hear", "A fronted <b>GOOSE")
    user.type("Known: what you hear", "The same")
    assert not user.button("Save").isEnabled()
    user.choose("Similarity", "Similar")
    user.type("Known: the words spoken", "two")
    user.click("Known: add as an example")
    user.click("Save")
    user.select("Observations", 0)
    user.click("Listen to the example")
    assert speaker.heard().any()
    open_tab(user, 2, "Parts of the notes")
    Image.radial_gradient("L").save(tmp_path / "plot.png")
    user.drop(tmp_path / "plot.png")
    user.type("Caption", "Vowel plot")
    user.click("Attach")
    assert not user.button("Seal…").isEnabled()
    user.click("Write your view…")
    user.type("Your view", "They are alike.")
    user.click("Save")
    user.click("Seal…")
    user.type("Your name", "Sam Field")
    user.click("Seal")
    assert "Sealed by Sam Field" in user.text
    assert "blind" not in user.text
    (notes,) = workspace.notes.all()
    (heard,) = notes.observations
    assert (heard.feature, heard.similarity, heard.examples[0].words) == (Feature.VOWELS, Similarity.SIMILAR, "two")
    assert workspace.searches.run(notes.case_id).voices[0].candidates[0].name == "Ben Birtle"
    assert [one.caption for one in notes.attachments] == ["Vowel plot"]
    assert not user.problems


def test_the_voices_are_measured_against_a_population_that_can_be_heard(laboratory, open_window, speaker):
    user = open_window()
    compare_nora(user)
    user.click("Take notes")
    open_tab(user, 1, "Parts of the notes")
    user.click("Measure…")
    user.click("Measure")
    assert f"of {SPEAKERS})" in user.text
    user.choose("Plot", "F0 and articulation rate in the population")
    assert [len(one.x) for one in user.field("F0 and articulation rate in the population").figure.series] == [14, 1, 1]
    user.click("Go to the comparison")
    user.click("2  Population")
    user.select("Speakers", 0)
    for sound, is_wideband in ("As recorded", True), ("As the questioned side", False):
        user.choose("Sound", sound)
        user.click("Listen to the speaker")
        user.wait(lambda: len(speaker.heard()) > 48_000)
        assert measure_conditions(speaker.heard()[:48_000]).is_wideband == is_wideband
    user.click("More filters…")
    user.click("Filter by age")
    user.click("Apply")
    assert user.rows("Speakers", "Speaker") == []
    user.click("3  Validation")
    assert "Decay time (s)" in user.text
    assert not user.problems

"""Notes are case data: sealed, audited, exported and erased."""

from dataclasses import replace

import pytest
from PIL import Image

from engine.casework.suspects.enrolment import KnownRecording
from engine.casework.workspace import Workspace
from engine.domain.errors import BadInput, VoxcaseError
from engine.domain.notes import Example, Feature, Observation, Similarity
from engine.domain.phonetics import Measure
from tests.support.pitch_system import BEN, PitchSystem, record

HEARD = Observation(Feature.VOICE_QUALITY, "Creaky quokka", "Creaky too", Similarity.SIMILAR)
TABLE = b"vowel,F1\nwombat,512\n"


@pytest.fixture
def notes(workspace, call, suspects):
    return workspace.notes.begin(call.voice("V2").id, suspects["Ben"].id)


@pytest.fixture
def filled(workspace, notes, call, tmp_path):
    example = Example(call.facts.sha256, 4, 5, "good morning")
    workspace.notes.observe(notes.id, replace(HEARD, examples=(example,)))
    (tmp_path / "vowels.csv").write_bytes(TABLE)
    workspace.notes.attach(notes.id, tmp_path / "vowels.csv", "Vowel formants")
    workspace.notes.conclude(notes.id, "A numbat's view.")
    return workspace.notes.get(notes.id)


def on_disk(workspace):
    return b"".join(path.read_bytes() for path in workspace.folder.rglob("*") if path.is_file())


def test_sealed_notes_cannot_change_and_additions_are_marked(workspace, notes, filled):
    first = workspace.notes.observe(notes.id, replace(filled.observations[0], known="Breathy"))
    sealed = workspace.notes.seal(notes.id, "Sam Field")
    assert (sealed.sealed_by, [one.known for one in sealed.observations]) == ("Sam Field", ["Breathy"])
    for change in (
        lambda: workspace.notes.observe(notes.id, replace(first, known="Modal")),
        lambda: workspace.notes.remove(first.id),
        lambda: workspace.notes.conclude(notes.id, "Another view."),
        lambda: workspace.notes.discard(notes.id),
        lambda: workspace.notes.seal(notes.id),
    ):
        with pytest.raises(VoxcaseError, match="sealed"):
            change()
    workspace.notes.observe(notes.id, HEARD)
    assert [one.after_sealing for one in workspace.notes.get(notes.id).observations] == [False, True]
    assert "quokka" not in str(workspace.custody.audit())
    assert workspace.custody.verify().problems == ()


@pytest.mark.parametrize(
    ("span", "cause"), [((0.5, 2), "V2 does not speak"), ((5, 4), "must start before"), ((4, 99), "within 0:1")]
)
def test_an_example_must_be_of_the_voice(workspace, notes, call, span, cause):
    with pytest.raises(BadInput, match=cause):
        workspace.notes.observe(notes.id, replace(HEARD, examples=(Example(call.facts.sha256, *span),)))


def test_bad_attachments_are_refused_by_name_and_notes_need_a_view(workspace, notes, tmp_path):
    Image.effect_noise((200, 200), 50).save(picture := tmp_path / "cut.png")
    files = {"cut.png": picture.read_bytes()[:3000], "empty.txt": b"", "large.bin": bytes((20 << 20) + 1)}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
        with pytest.raises(BadInput, match=name):
            workspace.notes.attach(notes.id, tmp_path / name, "A file")
    with pytest.raises(VoxcaseError, match="Write the view"):
        workspace.notes.seal(notes.id)
    assert workspace.notes.get(notes.id) == notes


def test_an_exported_case_carries_the_notes_to_be_read(workspace, case, filled, tmp_path):
    workspace.custody.export_case(case.id, tmp_path / "case.zip")
    with Workspace(tmp_path / "other", PitchSystem()) as other:
        (arrived,) = other.notes.all(other.custody.import_case(tmp_path / "case.zip").id)
        assert arrived == replace(filled, suspect_id=None, received=True)
        other.notes.save_attachment(arrived.attachments[0].id, tmp_path / "copy.csv")
        with pytest.raises(VoxcaseError, match="can only be read"):
            other.notes.conclude(arrived.id, "Mine.")
    assert (tmp_path / "copy.csv").read_bytes() == TABLE


@pytest.mark.parametrize("what", ["suspect", "exhibit", "notes"])
def test_erasure_leaves_no_word_of_them(workspace, filled, what):
    assert all(word in on_disk(workspace) for word in (b"quokka", b"wombat", b"numbat"))
    if what == "suspect":
        workspace.custody.erase_suspects([filled.suspect_id])
    elif what == "exhibit":
        workspace.custody.erase_exhibits([filled.exhibit_id])
    else:
        workspace.notes.discard(filled.id)
    assert not any(word in on_disk(workspace) for word in (b"quokka", b"wombat", b"numbat"))
    assert (workspace.notes.all(), workspace.custody.verify().problems) == ([], ())


def test_erasing_a_known_recording_takes_only_the_entries_that_cite_it(workspace, filled, suspects, tmp_path):
    second = KnownRecording("Ben Birtle", record(tmp_path / "second.wav", BEN, seed=8))
    exhibit = workspace.suspects.enrol([second]).all_done()[0].exhibit
    workspace.notes.observe(filled.id, replace(HEARD, examples=(Example(exhibit.facts.sha256, 0.5, 1),)))
    measured = workspace.notes.measure(filled.id).measurements
    assert measured.known.values[Measure.F0] == pytest.approx(BEN, rel=0.1)
    workspace.custody.erase_exhibits([exhibit.id])
    assert workspace.notes.get(filled.id) == replace(filled, erased_entries=2)


def test_notes_follow_a_merged_suspect(workspace, filled, suspects):
    workspace.suspects.merge(suspects["Ben"].id, suspects["Cy"].id)
    assert workspace.suspects.get(workspace.notes.get(filled.id).suspect_id).recordings == 2


def test_the_commands_take_a_blind_case_to_its_score(voxcase, workspace, suspects, tmp_path):
    voxcase("cases", "create", "Wren", "--blind")
    voxcase("import", record(tmp_path / "wren.wav", BEN, seed=2), "--case", "Wren")
    assert "is blind" in voxcase("compare", "wren.wav", "Ben Birtle", status=1).output
    key = voxcase("notes", "begin", "wren.wav", "Ben Birtle").stdout.strip()
    heard = ["--questioned", "Nasal", "--known", "Nasal", "--similarity", "similar"]
    voxcase("notes", "observe", key, "vowels", *heard, "--example", "K1", 0.5, 1, "hello")
    voxcase("notes", "phrase", key, "--questioned", "wren.wav", 0.5, 2, "so", "--known", "K1", 0.5, 2, "so")
    (tmp_path / "vowels.csv").write_bytes(TABLE)
    attached = voxcase("notes", "attach", key, "vowels.csv", "--caption", "Vowels").stdout.strip()
    voxcase("notes", "save", attached, "copy.csv")
    assert "Median F0" in voxcase("notes", "measure", key).stdout
    voxcase("notes", "conclude", key, "Alike.")
    voxcase("notes", "seal", key, "--examiner", "Sam Field")
    shown = voxcase("notes", "show", key).stdout
    assert all(text in shown for text in ("Sealed by Sam Field", "Ben Birtle.wav 0:00.5–0:01.0 hello", "View: Alike."))
    assert "Ben Birtle" in voxcase("notes").stdout
    assert workspace.searches.run("Wren").voices[0].candidates[0].name == "Ben Birtle"

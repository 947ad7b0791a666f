import wave

import pytest

from engine.casework.evaluative.disclosed_records import derived_files
from engine.casework.workspace import Workspace
from engine.domain.errors import VoxcaseError
from engine.domain.repairs import Repair, Repairs
from engine.domain.transcripts import text_of
from engine.domain.voices import Sex
from tests.support.pitch_system import ANN, BEN, PitchSystem
from tests.support.transcripts import give_words

CORRECTED = "This is Zugzwang Smith, your bank manager."


def lines(workspace, exhibit):
    return [(turn.voice, turn.text) for turn in workspace.transcripts.get(exhibit.id).turns]


def count(workspace, text):
    return len(workspace.transcripts.find.phrase(text).items)


@pytest.fixture
def correction(workspace, said):
    return workspace.transcripts.annotations.correct(said.id, (3.5, 6.5), CORRECTED)


def test_a_correction_is_read_and_found_and_the_machines_words_are_kept(workspace, said, correction):
    assert lines(workspace, said)[1] == ("V2", CORRECTED)
    assert [word.start_s for word in correction.words] == [3.5, 4.0, 4.5, 4.75, 5.0, 5.5, 6.0]
    assert (count(workspace, "is zugzwang"), count(workspace, "Catherine")) == (1, 0)
    assert "Catherine" in text_of(workspace.transcripts.get(said.id).stored.machine.words)
    workspace.transcripts.annotations.withdraw(said.id, correction.id)
    assert (count(workspace, "is zugzwang"), count(workspace, "Catherine")) == (0, 1)
    assert [lapse for _, lapse in workspace.transcripts.annotations.of_exhibit(said.id)] == ["withdrawn by dc.hale"]


def test_what_was_corrected_or_checked_outlasts_a_new_transcript(workspace, said, correction):
    workspace.transcripts.annotations.check(said.id, (7, 9))
    give_words(workspace, said, (0, "Hi."), (3.5, "Something else altogether"), (7, "Witch a count"))
    assert lines(workspace, said) == [("V1", "Hi."), ("V2", CORRECTED), ("V1", "Which account is it?")]


def test_annotations_outlast_a_repair_and_apply_again_once_it_is_removed(workspace, said, correction):
    workspace.exhibits.repair(said.id, Repair(speed=0.9))
    assert workspace.transcripts.get(said.id) is None
    ((kept, lapse),) = workspace.transcripts.annotations.of_exhibit(said.id)
    assert kept == correction and "repair" in lapse
    workspace.exhibits.repair(said.id, Repairs())
    give_words(workspace, workspace.exhibits.analyse([said.id]).all_done()[0], (0, "Hi."))
    assert lines(workspace, said) == [("V1", "Hi."), ("V2", CORRECTED)]
    assert workspace.custody.verify().problems == ()


def test_a_correction_that_a_check_rests_on_is_not_withdrawn(workspace, said, correction):
    workspace.transcripts.annotations.check(said.id)
    with pytest.raises(VoxcaseError, match="Withdraw that first"):
        workspace.transcripts.annotations.withdraw(said.id, correction.id)


def test_words_and_languages_follow_the_voices(workspace, said):
    workspace.edits.reassign(said.voices[1].id, (10.2, 14), None)
    read = workspace.transcripts.get(said.id)
    assert [turn.voice for turn in read.turns] == ["V1", "V2", "V1", "V3"]
    assert (read.identified_language(read.exhibit.voice("V3")), read.outdated) == ("English", "")
    workspace.edits.describe(said.voices[0].id, Sex.UNKNOWN, "Swiss German")
    assert workspace.transcripts.get(said.id).outdated == "V1 was transcribed as English, and speaks German."


def test_a_language_that_is_not_the_suspects_is_pointed_out(workspace, suspects, case, said):
    (known,) = workspace.suspects.recordings(suspects["Ben"].id)
    workspace.searches.run(case.id)
    assert not any(one.mismatches for one in workspace.transcripts.languages(case.id))
    workspace.edits.describe(known.targets[0].id, Sex.UNKNOWN, "pl")
    assert [(one.text, one.mismatches) for one in workspace.transcripts.languages(case.id)] == [
        ("English (machine)", ()),
        ("English (machine)", ("The call is in English, and Ben Birtle is recorded in Polish.",)),
    ]


def test_it_all_travels_with_the_case_and_is_disclosed(workspace, case, said, correction, tmp_path):
    workspace.transcripts.find.watch("zugzwang", case.id)
    workspace.custody.export_case(case.id, tmp_path / "case.zip")
    with Workspace(tmp_path / "elsewhere", PitchSystem()) as elsewhere:
        elsewhere.custody.import_case(tmp_path / "case.zip")
        assert [len(hits.items) for _, hits in elsewhere.transcripts.find.watched(case.id)] == [1]
        assert elsewhere.transcripts.get(said.id).annotations == (correction,)
        assert elsewhere.custody.verify().problems == ()
    with workspace._store.reading() as db:
        assert sorted(file.kind for file in derived_files(db, [said])) == ["annotations", "transcript"]


def test_erasure_leaves_no_word_on_the_disk_and_names_the_exports(workspace, said, correction, tmp_path):
    def on_disk():
        files = (path for path in workspace.folder.rglob("*") if path.is_file() and path.suffix != ".db-shm")
        return {word for path in files for word in (b"zugzwang", b"catherine") if word in path.read_bytes().lower()}

    workspace.transcripts.export(said.id, tmp_path / "call.docx")
    assert len(on_disk()) == 2
    assert [copy.path.name for copy in workspace.custody.erase_exhibits([said.id]).copies] == ["call.docx"]
    assert not on_disk()


def test_scripts_and_idiolect_are_read_across_calls(workspace, case, add_call):
    script = "we have seen unusual activity on your card and to keep your money safe you must move it all today please"
    calls = [add_call(f"{number}.wav", ANN, BEN, seed=number) for number in range(12)]
    for number, call in enumerate(calls):
        give_words(workspace, call, (0, "well toodle pip" if number < 2 else "well goodbye"), (3.5, "yes"))
    first, second = (call.voices[0].id for call in calls[:2])
    assert [(one.text, one.used_by, one.others) for one in workspace.transcripts.idiolect(first, second).wording] == [
        ("well toodle pip", 0, 20)
    ]
    for call in calls[3:5]:
        give_words(workspace, call, (7, script))
    (group,) = workspace.transcripts.scripts(case.id)
    assert sorted(one.facts.name for one in group.exhibits) == ["3.wav", "4.wav"]


def test_the_commands_annotate_and_export(voxcase, said, tmp_path):
    made = voxcase("transcripts", "correct", "call.wav", 4.5, 5, "Kathryn,").stdout.split()[0]
    voxcase("transcripts", "check", "call.wav", 0, 3)
    voxcase("transcripts", "star", "call.wav", 10.5, 13.5)
    voxcase("transcripts", "note", "call.wav", 7, 8, "A door\nshuts")
    voxcase("transcripts", "export", "call.wav", "--out", "call.txt")
    text = (tmp_path / "call.txt").read_text()
    assert text == voxcase("transcripts", "show", "call.wav").stdout
    assert text.startswith("Machine transcript") and "V2: This is Kathryn, your" in text
    assert "“Catherine,” to “Kathryn,”" in text and ": A door shuts" in text
    voxcase("transcripts", "withdraw", "call.wav", made)
    assert "withdrawn by" in voxcase("transcripts", "history", "call.wav").stdout
    voxcase("transcripts", "clip", "call.wav", 2, 3.5, "--out", "clip.wav")
    with wave.open(str(tmp_path / "clip.wav")) as clip:
        assert clip.getnframes() / clip.getframerate() == 1.5
    assert "transcriber install" in voxcase("transcripts", "make", "call.wav", status=1).output

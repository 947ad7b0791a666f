"""One sitting in two files must not pass for two occasions, on the real scoring path."""

from dataclasses import replace

import pytest

from engine.domain.errors import VoxcaseError
from engine.domain.populations import Selection
from engine.domain.voices import Sex
from tests.support.laboratory import PLAN, readers, samples, write
from tests.support.reports import text


def test_the_report_says_that_the_occasions_were_affirmed(workspace, compare):
    words = text(workspace.drafts.preview(workspace.drafts.start(compare().id).id))
    assert "the examiner affirms that each is a separate occasion" in words


def test_a_sitting_cut_in_two_gives_no_same_speaker_trial(workspace, shared, caller, nora, validation, tmp_path):
    for half in (0, 1):
        write(tmp_path / "more" / "Cut" / f"{half}.wav", samples(readers(shared)[20][0], 12, start_s=12 * half))
    workspace.populations.add("Readers", tmp_path / "more", sex=Sex.FEMALE).all_done()
    with pytest.raises(VoxcaseError, match="occasions are not stated for Cut,"):
        workspace.validations.run(caller.id, nora.id, replace(PLAN, name=""))
    (tmp_path / "cut.csv").write_text("speaker,file,occasion\nCut,more/Cut/0.wav,May\nCut,more/Cut/1.wav,May\n")
    workspace.populations.add("Readers", tmp_path / "cut.csv", sex=Sex.FEMALE).all_done()
    saved = workspace.validations.run(caller.id, nora.id, replace(PLAN, name=""))
    same = [len(workspace.validations.trials(one.id).same_log10_lr) for one in (saved, validation)]
    assert (saved.speakers, same[0]) == (validation.speakers + 1, same[1])
    assert "Occasions were stated with 2 of the recordings; the examiner affirms that each of another 28" in text(
        workspace.validations.pdf(saved.id)
    )


def test_the_report_says_that_the_occasions_were_stated(workspace, laboratory, caller, nora, tmp_path):
    members = workspace.populations.members(Selection("Readers"))
    rows = "".join(f"{one.speaker},{laboratory / 'readers' / one.name},{one.occasion[:5]}\n" for one in members)
    (tmp_path / "list.csv").write_text(f"speaker,file,occasion\n{rows}")
    workspace.populations.add("Readers", tmp_path / "list.csv", sex=Sex.FEMALE).all_done()
    saved = workspace.validations.run(caller.id, nora.id, replace(PLAN, name=""))
    assert saved.population.endswith("are as stated with the recordings.")


def test_a_real_conversation_is_not_taken_as_one_speaker(workspace, shared, tmp_path):
    (tmp_path / "list.csv").write_text(f"speaker,file,sex\nTwo,{shared / 'data/hard-calls/two-women.wav'},F\n")
    batch = workspace.populations.add("Readers", tmp_path / "list.csv")
    assert (batch.done, "voices, and which is meant is not guessed" in batch.failures[0].message) == ((), True)

"""Filtering a population, listening to it, and setting it beside the case."""

from dataclasses import replace

import pytest
import soundfile
from click.testing import CliRunner

from engine.domain.comparisons import Condition
from engine.domain.errors import VoxcaseError
from engine.domain.populations import Degradation, Member, Selection, SideOptions
from engine.domain.voices import Sex
from engine.speech.conditions import measure_conditions
from forensic_app.cli.main import main
from tests.support.laboratory import PLAN


@pytest.mark.parametrize(
    ("days_apart", "kept"), [((0, 400), "abcd"), ((7, 400), "acd"), ((0, 10), "ab"), ((300, 400), "ad"), ((40, 50), "")]
)
def test_every_two_occasions_that_are_kept_are_as_far_apart_as_was_asked(days_apart, kept):
    days = {"a": "2025-01-01", "b": "2025-01-03", "c": "2025-02-01", "d": "2026-01-01", "e": "the first sitting"}
    members = [Member(key, "", "Una", day, Sex.FEMALE, "", f"{key}.wav", key, ()) for key, day in days.items()]
    assert "".join(one.id for one in Selection("", days_apart=days_apart).of(members)) == kept


def test_a_list_labels_recordings_that_are_already_in_and_the_labels_filter_them(workspace, laboratory, tmp_path):
    folder = laboratory / "readers"
    rows = [("00", "Leeds", 34, "read"), ("01", "leeds ", 61, "Interview"), ("02", "", "old", "")]
    lines = [f"Reader {n},{folder}/Reader {n}/day 0.wav,F,{accent},{age},{style}" for n, accent, age, style in rows]
    (listed := tmp_path / "labels.csv").write_text("\n".join(["speaker,file,sex,accent,age,style", *lines]))
    (failure,) = workspace.populations.add("Readers", listed).failures
    assert "the age “old”" in failure.message

    def speakers(**filters):
        return [one.speaker[-2:] for one in workspace.populations.members(Selection("Readers", **filters))]

    assert speakers(accent="LEEDS") == ["00", "01"]
    assert speakers(ages=(18, 40)) == ["00"]
    assert speakers(accent="Leeds", style="interview") == ["01"]
    with pytest.raises(VoxcaseError, match="from the least to the most"):
        speakers(ages=(40, 18))


def test_a_degraded_speaker_sounds_like_the_side_and_an_export_is_remembered(workspace, caller, nora, tmp_path):
    member, side = workspace.populations.members(PLAN.selection)[0], workspace.validations.sides(caller.id, nora.id)[1]
    raw, degraded = (workspace.populations.speech(member, like) for like in (None, Degradation(caller.id, nora.id)))
    assert measure_conditions(raw.channels[0]).is_wideband
    heard = measure_conditions(degraded.channels[0])
    assert not heard.is_wideband
    assert heard.snr_db == pytest.approx(side.conditions.snr_db, abs=3)
    for command, recording in (["audio"], raw), (["degrade", "call.wav", "Nora Vale"], degraded):
        path = tmp_path / f"{command[0]}.wav"
        arguments = ["populations", *command, "Readers", member.name, str(path), "--home", str(workspace.folder)]
        done = CliRunner().invoke(main, arguments, env={"VOXCASE_MODELS": str(workspace._context.models)})
        assert done.exit_code == 0, done.output
        assert soundfile.read(path)[0] == pytest.approx(recording.channels[0], abs=1e-4)
    assert len(workspace.populations.erase("Readers").copies) == 2


def test_the_table_shows_the_room_that_the_case_lacks(workspace, caller, nora, validation):
    in_rooms = workspace.validations.run(caller.id, nora.id, replace(PLAN, name="", known=SideOptions(room=True)))
    dry, wet = (
        next(one for one in made.matches if one.condition is Condition.DECAY) for made in (validation, in_rooms)
    )
    assert dry.case == wet.case
    assert wet.median > dry.median + 0.08
    assert [one.condition for one in validation.matches] == [*Condition, *Condition]
    assert validation.matches[6].case == validation.questioned.conditions.snr_db

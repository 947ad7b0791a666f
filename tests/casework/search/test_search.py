from dataclasses import replace

import pytest

from engine.audio.wav import wav_bytes
from engine.casework.suspects.enrolment import KnownRecording
from engine.casework.workspace import Workspace
from engine.domain.errors import Cancelled, VoxcaseError
from engine.domain.recording import RATE
from engine.domain.voices import Role, Sex
from engine.domain.workspace import Review
from tests.support.audio_files import sndfile
from tests.support.pitch_system import ANN, BEN, BOUNDS, DEE, EVE, FALSE_ALARM_RATE, PitchSystem, record, speech


def names(result):
    return [candidate.name for candidate in result.candidates]


def leads(result):
    return [candidate.name for candidate in result.candidates if candidate.lead]


def test_the_caller_is_a_lead_and_a_stranger_has_none(workspace, case, suspects, call):
    victim, caller = workspace.searches.run(case.id).voices
    assert (leads(victim), victim.reason) == ([], None)
    assert leads(caller) == ["Ben Birtle"]


def test_candidates_are_ranked_by_the_unbounded_lr_and_state_the_bounded_one(workspace, case, suspects, call):
    victim = workspace.searches.run(case.id).voices[0]
    assert names(victim) == ["Cy Corrigan", "Ben Birtle", "Ann Aldous"]
    assert [candidate.lr.log10 for candidate in victim.candidates] == [BOUNDS[0]] * 3


def test_chance_hits_count_every_voice_and_suspect_of_the_batch(workspace, case, suspects, call, add_call):
    add_call("other.wav", DEE, ANN, seed=1)
    whole = workspace.searches.run(case.id, max_chance_hits=0.02).voices[1].candidates[0]
    alone = workspace.searches.run(case.id, voice_ids=[call.voices[1].id], max_chance_hits=0.02).voices[0].candidates[0]
    assert (whole.chance_hits.expected, whole.lead) == (pytest.approx(4 * 3 * FALSE_ALARM_RATE), False)
    assert (alone.chance_hits.expected, alone.lead) == (pytest.approx(3 * FALSE_ALARM_RATE), True)


def test_leads_beyond_the_usual_length_of_the_list_are_listed(workspace, case, call, tmp_path):
    twins = [KnownRecording(f"Twin {n}", record(tmp_path / f"{n}.wav", BEN, seed=n)) for n in range(1, 4)]
    workspace.suspects.enrol(twins)
    victim, caller = workspace.searches.run(case.id, listed=1, max_chance_hits=0.1).voices
    assert (len(victim.candidates), len(leads(caller))) == (1, 3)
    victim, caller = workspace.searches.run(case.id, listed=1).voices
    assert (len(victim.candidates), [one.lead or one.possible for one in caller.candidates]) == (1, [True] * 3)


def test_only_the_target_is_searched_and_never_an_other_party(workspace, case, suspects, call):
    workspace.edits.set_role(call.voices[0].id, Role.OTHER_PARTY)
    assert [result.voice for result in workspace.searches.run(case.id).voices] == ["V2"]
    with pytest.raises(VoxcaseError, match="never searched"):
        workspace.searches.run(case.id, voice_ids=[call.voices[0].id])


def test_refusals_are_results(workspace, case, suspects, add_call, tmp_path):
    add_call("word.wav", BEN, turn_s=1.0)
    (tmp_path / "silence.wav").write_bytes(wav_bytes(0 * speech(BEN, seed=0)))
    workspace.exhibits.add(case.id, [tmp_path / "silence.wav"])
    word, silence = workspace.searches.run(case.id).voices
    assert (word.candidates, silence.candidates) == ((), ())
    assert "1.0 s found, 2.0 s needed" in word.reason
    assert silence.reason == "No speech was found."


def test_an_empty_database_is_said_to_be_empty(workspace, case, call):
    assert "Enrol suspects first" in workspace.searches.run(case.id).voices[0].reason


def test_a_re_encoded_excerpt_of_a_known_recording_is_no_lead(workspace, case, suspects, tmp_path):
    dee = workspace.suspects.enrol([KnownRecording("Dee", record(tmp_path / "dee.wav", DEE, turn_s=12))]).done[0]
    (tmp_path / "excerpt.wav").write_bytes(
        sndfile(speech(DEE, seed=0, turn_s=12)[2 * RATE : 10 * RATE], subtype="ALAW")
    )
    workspace.exhibits.add(case.id, [tmp_path / "excerpt.wav"])
    (result,) = workspace.searches.run(case.id).voices
    assert "Dee" not in names(result)
    assert result.same_audio == (dee.suspect.id,)
    assert "same audio" in result.notes[0]


def test_a_voice_is_refused_when_the_only_suspect_is_the_same_file(workspace, case, add_call, tmp_path):
    add_call("one.wav", BEN)
    workspace.suspects.enrol([KnownRecording("Ben", tmp_path / "calls/one.wav")])
    (result,) = workspace.searches.run(case.id).voices
    assert not result.candidates
    assert "same audio" in result.reason


def test_two_results_from_one_recording_say_so(workspace, case, suspects, add_call):
    add_call("one.wav", BEN, turn_s=8)
    add_call("copy.wav", BEN, turn_s=8)
    add_call("another.wav", BEN, turn_s=8, seed=5)
    one, copy, another = workspace.searches.run(case.id).voices
    assert "same recording as in copy.wav" in one.notes[0]
    assert "same recording as in one.wav" in copy.notes[0]
    assert another.notes == ()


def test_calls_of_one_offender_are_scored_jointly(workspace, case, suspects, call, add_call):
    second = add_call("second.wav", BEN, seed=1)
    with pytest.raises(VoxcaseError, match="Choose its target"):
        workspace.searches.run(case.id, jointly=True)
    workspace.edits.confirm_target(call.voices[1].id)
    (result,) = workspace.searches.run(case.id, jointly=True).voices
    assert [joined.exhibit for joined in result.joined] == [second.facts]
    apart = [one.candidates[0].lr.unbounded_log10 for one in workspace.searches.run(case.id).voices]
    assert min(apart) <= result.candidates[0].lr.unbounded_log10 < sum(apart)  # pooled, and never multiplied
    assert result.candidates[0].chance_hits.expected == pytest.approx(3 * FALSE_ALARM_RATE)


def test_a_joint_search_refuses_copies_and_mixed_sexes(workspace, case, suspects, add_call):
    one, copy, other = add_call("1.wav", BEN), add_call("2.wav", BEN), add_call("3.wav", BEN, seed=1)
    with pytest.raises(VoxcaseError, match="count twice"):
        workspace.searches.run(case.id, [one.id, copy.id], jointly=True)
    workspace.edits.describe(one.voices[0].id, Sex.MALE, "")
    workspace.edits.describe(other.voices[0].id, Sex.FEMALE, "")
    with pytest.raises(VoxcaseError, match="different sexes"):
        workspace.searches.run(case.id, [one.id, other.id], jointly=True)


def test_a_search_is_frozen_and_logged(workspace, case, suspects, call):
    search = workspace.searches.run(case.id)
    workspace.suspects.update(replace(suspects["Ben"], name="Benjamin"))
    with Workspace(workspace.folder) as again:
        assert again.searches.get(search.id) == search
        assert len(again.searches.validations(search.id)[1].same_log10_lr) == 400
        assert [(entry.action, entry.system) for entry in again.custody.audit(about=search.id)] == [
            ("search run", "pitch")
        ]


def test_nothing_is_computed_twice(workspace, case, suspects, call):
    system = workspace.system
    before = system.diarized, system.embedded, system.indexed
    workspace.searches.run(case.id)
    workspace.searches.run(case.id)
    assert (system.diarized, system.embedded, system.indexed) == before


def test_another_system_recomputes_voiceprints_and_keeps_the_voices(workspace, case, suspects, call):
    workspace.use_system(other := PitchSystem("other"))
    assert leads(workspace.searches.run(case.id).voices[1]) == ["Ben Birtle"]
    assert (other.diarized, other.embedded) == (0, 3 + 2)


def test_a_suspect_enrolled_by_another_program_is_searched(workspace, case, suspects, call, tmp_path):
    workspace.searches.run(case.id)
    with Workspace(workspace.folder, PitchSystem("other")) as elsewhere:
        elsewhere.suspects.enrol([KnownRecording("Eve", record(tmp_path / "eve.wav", EVE, seed=9))])
    assert leads(workspace.searches.run(case.id).voices[0]) == ["Eve"]


def test_a_cancelled_search_leaves_no_result(workspace, case, suspects, call):
    def cancel(stage, done, total):
        if stage == "Searching" and done:
            raise Cancelled

    with pytest.raises(Cancelled):
        workspace.searches.run(case.id, progress=cancel)
    assert workspace.searches.all() == []


def test_an_exhibit_of_another_case_is_not_searched(workspace, call):
    with pytest.raises(VoxcaseError, match="not an exhibit of this case"):
        workspace.searches.run(workspace.cases.create("Other").id, [call.id])


def test_the_queue_has_each_lead_once_and_keeps_its_review(workspace, case, suspects, call):
    workspace.searches.run(case.id)
    (lead,) = workspace.searches.leads(case.id)
    assert (lead.candidate.name, lead.voice.voice, lead.review) == ("Ben Birtle", "V2", Review.NEW)
    workspace.searches.review(lead.id, Review.DISMISSED, "in prison that week")
    latest = workspace.searches.run(case.id)
    (lead,) = workspace.searches.leads(case.id)
    assert (lead.search_id, lead.review, lead.remark) == (latest.id, Review.DISMISSED, "in prison that week")


def test_the_queue_marks_edited_voices_and_drops_other_parties(workspace, case, suspects, call):
    workspace.searches.run(case.id)
    workspace.edits.exclude(call.id, (0, 1), "the victim coughs")
    assert not workspace.searches.leads(case.id)[0].outdated
    workspace.edits.exclude(call.id, (4, 5), "shouting")
    assert workspace.searches.leads(case.id)[0].outdated
    workspace.edits.set_role(call.voices[1].id, Role.OTHER_PARTY)
    assert workspace.searches.leads(case.id) == []

import io
import random

import numpy as np
import pytest
import soundfile

from engine.casework.workspace import Workspace
from engine.domain.errors import VoxcaseError
from engine.domain.recording import RATE
from engine.domain.voices import Role
from engine.domain.workspace import CallRecord
from tests.support.audio_files import during, sndfile
from tests.support.pitch_system import BEN, CY, EVE, speech


def turns(exhibit):
    return {one.label: [(round(a, 1), round(b, 1)) for a, b in one.voice.timeline] for one in exhibit.voices}


def usable(exhibit, label):
    return [(round(start, 1), round(end, 1)) for start, end in exhibit.speech(exhibit.voice(label))[0]]


@pytest.fixture
def ids(call):
    return [voice.id for voice in call.voices]


def test_a_boundary_moves_for_both_voices(workspace, call, ids):
    edited = workspace.edits.move_turn(ids[1], (3.5, 6.5), (2.0, 6.0))
    assert turns(edited) == {"V1": [(0, 2), (7, 10)], "V2": [(2, 6), (10.5, 13.5)]}


def test_splitting_merging_and_renaming(workspace, call, ids):
    split = workspace.edits.reassign(ids[0], (8, 12), None)
    assert turns(split) == {"V1": [(0, 3), (7, 8)], "V2": [(3.5, 6.5), (10.5, 13.5)], "V3": [(8, 10)]}
    workspace.edits.merge(split.voice("V3").id, ids[1])
    assert turns(workspace.edits.rename(ids[1], " the  caller ")) == {
        "V1": [(0, 3), (7, 8)],
        "the caller": [(3.5, 6.5), (8, 10), (10.5, 13.5)],
    }


def test_an_exclusion_leaves_the_turns_and_changes_the_voiceprint(workspace, case, call, ids):
    edited = workspace.edits.exclude(call.id, (5, 11), "a radio")
    assert (turns(edited), usable(edited, "V2")) == (turns(call), [(3.5, 5), (11, 13.5)])
    workspace.exhibits.analyse([call.id])
    assert workspace.exhibits.conditions(case.id)[ids[1]].net_speech_s == pytest.approx(4, abs=0.05)
    assert workspace.edits.lift_exclusion(call.id, edited.exclusions[0]) == call


def test_senseless_edits_are_refused_and_leave_no_trace(workspace, call, ids):
    edits, head = workspace.edits, workspace.head
    for attempt, cause in [
        (lambda: edits.exclude(call.id, (1, 2), " "), "reason"),
        (lambda: edits.exclude(call.id, (2, 1), "x"), "ends after it starts"),
        (lambda: edits.exclude(call.id, (20, 30), "x"), "within 0:00 to 0:14"),
        (lambda: edits.exclude(call.id, (float("nan"), 3), "x"), "Choose a range"),
        (lambda: edits.reassign(ids[0], (4, 5), ids[1]), "does not speak"),
        (lambda: edits.merge(ids[0], ids[0]), "two different"),
        (lambda: edits.rename(ids[0], "v2"), "already a voice"),
        (lambda: edits.move_turn(ids[0], None, (1, 2), channel=1), "no such channel"),
        (lambda: edits.set_speakers(call.id, 0), "1 to 20"),
        (lambda: edits.undo(call.id), "nothing to undo"),
    ]:
        with pytest.raises(VoxcaseError, match=cause):
            attempt()
    assert workspace.head == head


def test_a_confirmation_lapses_only_when_the_targets_speech_changes(workspace, call, ids):
    workspace.edits.confirm_target(ids[0])
    assert [voice.role for voice in workspace.edits.confirm_target(ids[1]).voices] == [Role.UNSET, Role.TARGET]
    assert workspace.edits.exclude(call.id, (0, 1), "not theirs").voices[1].confirmed
    assert not workspace.edits.exclude(call.id, (4, 5), "theirs").voices[1].confirmed


def test_a_victim_stays_an_other_party_when_the_voices_are_found_again(workspace, add_call):
    call = add_call("three.wav", EVE, BEN, CY)
    workspace.edits.set_role(call.voices[0].id, Role.OTHER_PARTY)
    edited = workspace.edits.set_speakers(call.id, 2)
    assert turns(edited) == {"V1": [(0, 3)], "V2": [(3.5, 6.5), (7, 10)]}
    assert [voice.role for voice in edited.voices] == [Role.OTHER_PARTY, Role.UNSET]


def test_any_run_of_edits_is_undone_and_redone_after_a_restart(workspace, call):
    rng, edits, states = random.Random(3), workspace.edits, [call]
    while len(states) < 25:
        one, other = (rng.choice(states[-1].voices).id for _ in range(2))
        span = tuple(sorted(rng.uniform(0, 14) for _ in range(2)))
        edit, *arguments = rng.choice(
            [
                (edits.reassign, one, span, None),
                (edits.reassign, one, span, other),
                (edits.merge, one, other),
                (edits.move_turn, one, None, span),
                (edits.exclude, call.id, span, "noise"),
                (edits.rename, one, f"name {len(states)}"),
                (edits.set_role, one, rng.choice(list(Role))),
                (edits.confirm_target, one),
                (edits.set_speakers, call.id, 2),
            ]
        )
        try:
            edited = edit(*arguments)
        except VoxcaseError:
            continue
        states += [edited] * (edited != states[-1])
    with Workspace(workspace.folder) as again:
        assert [again.edits.undo(call.id) for _ in states[1:]] == states[-2::-1]
        assert [again.edits.redo(call.id) for _ in states[1:]] == states[1:]
        assert again.custody.verify().problems == ()


def test_a_new_edit_ends_redo_and_the_history_keeps_both(workspace, call, ids):
    workspace.edits.rename(ids[0], "Mrs Nobody")
    workspace.edits.undo(call.id)
    workspace.edits.exclude(call.id, (1, 2), "Olive coughs")
    assert workspace.edits.next_steps(call.id)[1] is None
    assert [(edit.description, edit.undone, edit.actor) for edit in workspace.edits.history(call.id)] == [
        ("Renamed V1 to Mrs Nobody", True, "dc.hale"),
        ("Excluded 0:01.0–0:02.0: Olive coughs", False, "dc.hale"),
    ]
    logged = [entry.action for entry in workspace.custody.audit(about=call.id)]
    assert logged[-3:] == ["voice renamed", "edit undone", "range excluded"]


def test_an_edit_outdates_a_search_until_it_is_undone(workspace, case, suspects, call, ids):
    search = workspace.searches.run(case.id)
    workspace.edits.move_turn(ids[1], (3.5, 6.5), None)
    assert workspace.searches.summary(search.id).outdated
    with pytest.raises(VoxcaseError, match="outdated"):
        workspace.reports.issue(search.id)
    workspace.edits.undo(call.id)
    assert not workspace.searches.summary(search.id).outdated


def test_a_known_recording_can_be_edited_and_keeps_one_target(workspace, case, suspects, call):
    search = workspace.searches.run(case.id)
    (known,) = workspace.suspects.recordings(suspects["Ben"].id)
    with pytest.raises(VoxcaseError, match="exactly one voice"):
        workspace.edits.set_role(known.voices[0].id, Role.OTHER_PARTY)
    workspace.edits.exclude(known.id, (0, 1.5), "the officer")
    assert workspace.searches.summary(search.id).outdated
    again = workspace.searches.run(case.id)
    assert again.suspects == 2
    assert "refused their recordings: 1" in again.voices[0].notes[0]


@pytest.fixture
def two_sided(workspace, case, call, tmp_path):
    """Two calls with a channel for each party. The number 555 0100 makes the first and takes the second."""
    for seed, record in enumerate([CallRecord("", "555 0100", "1"), CallRecord("", "2", "(555) 01-00")]):
        talk = speech(EVE, BEN, seed=seed)
        path = tmp_path / f"{seed}.wav"
        path.write_bytes(sndfile(np.stack([during(talk, (0, 3)), during(talk, (3.5, 6.5))], axis=1)))
        exhibit = workspace.exhibits.add(case.id, [path]).done[0].exhibit
        workspace.exhibits.describe(exhibit.id, call=record)
    return workspace.exhibits.analyse([exhibit.id for exhibit in workspace.exhibits.of_case(case.id)]).all_done()


def other_parties(workspace, exhibits):
    found = [workspace.exhibits.get(exhibit.id) for exhibit in exhibits]
    return [[voice.label for voice in exhibit.voices if voice.role is Role.OTHER_PARTY] for exhibit in found]


def test_roles_are_set_by_channel_and_undone_together(workspace, call, two_sided):
    batch = workspace.edits.set_role_by_channel([one.id for one in (call, *two_sided)], 1, Role.OTHER_PARTY)
    assert "share one channel" in batch.failures[0].message
    assert other_parties(workspace, two_sided) == [["V2"], ["V2"]]
    workspace.edits.undo(two_sided[0].id)
    assert other_parties(workspace, two_sided) == [[], []]


@pytest.mark.parametrize(("caller_channel", "expected"), [(0, [["V1"], ["V2"]]), (1, [["V2"], ["V1"]])])
def test_roles_follow_a_number_to_its_side_of_each_call(workspace, case, two_sided, caller_channel, expected):
    workspace.edits.set_role_by_number(case.id, "5550100", Role.OTHER_PARTY, caller_channel)
    assert other_parties(workspace, two_sided) == expected


def test_a_cases_title_serves_as_its_id(workspace, case, two_sided):
    assert workspace.exhibits.conditions(case.title) == workspace.exhibits.conditions(case.id) != {}
    workspace.edits.set_role_by_number(case.title, "5550100", Role.OTHER_PARTY, 0)
    assert other_parties(workspace, two_sided) == [["V1"], ["V2"]]


@pytest.mark.parametrize("ending", [".rttm", ".TextGrid", ".txt"])
def test_turns_come_back_from_each_format_on_their_channels(workspace, two_sided, tmp_path, ending):
    exhibit = workspace.edits.rename(two_sided[0].voices[0].id, 'Zoë"王"')
    workspace.edits.export_turns(exhibit.id, tmp_path / f"turns{ending}")
    workspace.edits.merge(*(voice.id for voice in exhibit.voices))
    back = workspace.edits.import_turns(exhibit.id, tmp_path / f"turns{ending}")
    assert back.diarization == exhibit.diarization


PRAAT = """File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n14\n<exists>\n2
"IntervalTier"\n"Zoë"\n0\n14\n3\n0\n1\n""\n1\n5.5\n"hello"\n5.5\n14\n""
"IntervalTier"\n"bank"\n0\n14\n3\n0\n4\n""\n4\n8\n"yes"\n8\n14\n""
"""


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("praat.TextGrid", PRAAT.encode("utf-16")),
        ("audacity.txt", "1,000000\t5,500000\tZoë\r\n\\\t300\t3000\r\n4.0\t8.0\tbank\r\n".encode("utf-8-sig")),
        (
            "all.rttm",
            ";; two calls\nSPEAKER other 1 0 9 <NA> <NA> x <NA> <NA>\nSPEAKER call 1 4 4 <NA> <NA> bank <NA> <NA>\n"
            "SPEAKER call 1 1.0 4.5 <NA> <NA> Zoë <NA> <NA>\n".encode(),
        ),
    ],
    ids=["praat", "audacity", "rttm"],
)
def test_other_tools_files_are_read_and_their_overlap_enters_no_voiceprint(workspace, call, tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    imported = workspace.edits.import_turns(call.id, tmp_path / name)
    assert turns(imported) == {"Zoë": [(1, 5.5)], "bank": [(4, 8)]}
    assert usable(imported, "Zoë") == [(1, 4)]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("long.txt", "0\t99\tA\n", "does not fit"),
        ("nan.txt", "nan\t2\tA\n", "does not fit"),
        ("spaces.txt", "0\t1\tA\n1 2 B\n", "line 2"),
        ("empty.rttm", "", "no turns"),
        ("short.rttm", "SPEAKER call 1 0\n", "line 1"),
        ("bad.TextGrid", "hello", "not a TextGrid"),
        ("turns.doc", "", "must end in"),
    ],
)
def test_a_bad_file_of_turns_is_named_with_its_fault(workspace, call, tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(VoxcaseError, match=f"{name}: .*{cause}"):
        workspace.edits.import_turns(call.id, tmp_path / name)


def test_a_voice_is_exported_as_the_speech_that_is_analysed(workspace, call, ids, tmp_path):
    workspace.edits.exclude(call.id, (0, 11), "all but the end")
    workspace.edits.exclude(call.id, (13, 14), "a click")
    workspace.exhibits.export_voice(ids[1], tmp_path / "voice.wav")
    samples, rate = soundfile.read(io.BytesIO((tmp_path / "voice.wav").read_bytes()))
    assert rate == RATE
    np.testing.assert_allclose(samples, speech(EVE, BEN, EVE, BEN, seed=0)[11 * RATE : 13 * RATE], atol=1e-4)

"""Turns that other tools wrote."""

import numpy as np
import pytest

from engine.casework.workspace import Workspace
from engine.domain.errors import BadInput
from tests.support.audio_files import during, sndfile
from tests.support.pitch_system import BEN, EVE, speech

PRAAT = """File type = "ooTextFile"
Object class = "TextGrid"

xmin = 0
xmax = 1.4e+01
tiers? <exists>
size = 2
item []:
    item [1]:
        class = "TextTier"
        name = "clicks"
        xmin = 0
        xmax = 14
        points: size = 1
        points [1]:
            number = 6.25e-05
            mark = "click"
    item [2]:
        class = "IntervalTier"
        name = "Zoë ""Z"" García"
        xmin = 0
        xmax = 14
        intervals: size = 2 ! a comment with 3 numbers
        intervals [1]:
            xmin = 0
            xmax = 6.25e-05
            text = ""
        intervals [2]:
            xmin = 6.25e-05
            xmax = 5.5
            text = "item [3] is 20 pounds!"
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "latin-1"])
def test_a_textgrid_is_read_as_praat_writes_it(workspace, call, tmp_path, encoding):
    (tmp_path / "a.TextGrid").write_text(PRAAT, encoding=encoding, newline="\r\n")
    (voice,) = workspace.edits.import_turns(call.id, tmp_path / "a.TextGrid").voices
    assert voice.label == 'Zoë "Z" García'
    assert voice.voice.timeline.ranges == (pytest.approx((1 / 16000, 5.5), abs=1e-3),)


@pytest.mark.parametrize(
    ("text", "cause"),
    [(PRAAT.replace("xmin = 6.25e-05", "xmin = -2"), "from -2 s"), (PRAAT[:-40], "cut short")],
    ids=["negative time", "cut short"],
)
def test_a_textgrid_is_not_read_in_part_or_without_its_signs(workspace, call, tmp_path, text, cause):
    (tmp_path / "a.TextGrid").write_text(text, encoding="utf-8")
    with pytest.raises(BadInput, match=cause):
        workspace.edits.import_turns(call.id, tmp_path / "a.TextGrid")


def imported(workspace, case, path, channel, *turns):
    exhibit = workspace.exhibits.add(case.id, [path]).all_done()[0].exhibit
    workspace.exhibits.analyse([exhibit.id]).all_done()
    lines = (f"SPEAKER a {channel} {start} {length} <NA> <NA> {name} <NA> <NA>\n" for name, start, length in turns)
    (rttm := workspace.folder.parent / "mono.rttm").write_text("".join(lines))
    voices = workspace.edits.import_turns(exhibit.id, rttm).voices
    return {one.label: [spans.ranges for spans in one.voice.turns] for one in voices}


@pytest.mark.parametrize("channel", ["1", "0", "<NA>"])
def test_a_mono_diarizers_turns_go_to_the_channels_that_carry_them(workspace, case, tmp_path, channel):
    """The first party moves to the second channel for her last turn."""
    talk = speech(EVE, BEN, EVE, seed=0)
    (tmp_path / "a.wav").write_bytes(sndfile(np.stack([during(talk, (0, 3)), during(talk, (3.5, 10))], axis=1)))
    found = imported(workspace, case, tmp_path / "a.wav", channel, ("eve", 0, 3), ("ben", 3.5, 3), ("eve", 7, 2))
    assert found == {"eve": [((0, 3),), ((7, 9),)], "ben": [(), ((3.5, 6.5),)]}


def test_a_speaker_who_could_be_on_either_channel_is_not_placed(workspace, case, tmp_path):
    (tmp_path / "a.wav").write_bytes(sndfile(np.stack([speech(EVE, seed=0), speech(BEN, seed=1)], axis=1)))
    with pytest.raises(BadInput, match="eve speaks only while several of them carry speech"):
        imported(workspace, case, tmp_path / "a.wav", "1", ("eve", 0.5, 2))


def test_an_echo_on_the_first_channel_does_not_keep_a_real_voice_there(shared, system, tmp_path):
    with Workspace(tmp_path / "real", system) as workspace:
        case, path = workspace.cases.create("Echo"), shared / "data/formats/echo-leak.wav"
        found = imported(workspace, case, path, "1", ("first", 0, 4.5), ("second", 5.5, 4), ("first", 11, 4))
    assert {name: [bool(spans) for spans in turns] for name, turns in found.items()} == {
        "first": [True, False],
        "second": [False, True],
    }

import csv
import hashlib
import json
import shutil
from pathlib import Path

import pytest

from engine.domain.spans import Spans
from engine.runtime.folders import RESOURCES

AS_PLAIN = """alaw.wav GSM49.WAV adpcm.wav ulaw.sph voice-note.oga vbr-no-index.mp3 screen-recording.mp4 really-mp4.ogg
wechat-silk.amr silence-frames.amr pbx.ulaw pbx.sln pbx.gsm pbx.g722 recorder.vox unfinished-header.wav
inverted-stereo.wav dead-channel.wav""".split()  # noqa: SIM905


@pytest.fixture
def inspect(voxcase, shared):
    return lambda name: json.loads(voxcase("inspect", shared / "data/formats" / name, "--json").stdout)


@pytest.mark.parametrize("name", AS_PLAIN)
def test_each_coding_holds_the_one_plain_voice(inspect, shared, name):
    facts = inspect(name)
    (voice,) = facts["voices"]
    turns, truth = Spans(voice["turns"]), Spans([(0, 4), (8, 12)])
    assert facts["sha256"] == hashlib.sha256((shared / "data/formats" / name).read_bytes()).hexdigest()
    assert facts["duration_s"] == pytest.approx(12, abs=0.3)
    assert (turns - truth).duration_s + (truth - turns).duration_s < 1


@pytest.mark.parametrize(
    ("name", "voices"), [("one-party-per-channel.wav", 2), ("echo-leak.wav", 2), ("prompt.g729", 1), ("silence.wav", 0)]
)
def test_voices_are_counted(inspect, name, voices):
    assert len(inspect(name)["voices"]) == voices


def test_ringing_keys_and_music_are_not_speech(inspect):
    facts = inspect("ring-keys-music-speech.wav")
    assert [voice["turns"][0][0] for voice in facts["voices"]] == [pytest.approx(20, abs=0.3)]


def test_one_word_is_refused_with_the_seconds(voxcase, shared):
    assert "s found, 2.0 s needed" in voxcase("inspect", shared / "data/formats/one-word.wav").stdout


def test_diarize_goes_on_past_a_bad_file_and_names_it(voxcase, shared):
    files = [shared / "data/formats" / name for name in ("header-only.wav", "plain.wav", "silence.wav")]
    assert "header-only.wav: it holds no audio" in voxcase("diarize", *files, "--out", "o", status=1).stderr
    assert Path("o/plain.rttm").read_text().startswith("SPEAKER plain 1 ")
    assert Path("o/silence.rttm").read_text() == ""


def test_equal_stems_are_refused_before_any_work(voxcase):
    assert "both be written" in voxcase("diarize", "a/call.wav", "b/Call.mp3", "--out", "o", status=1).stderr
    assert not Path("o").exists()


def test_score_gives_lrs_and_reasons(voxcase, shared):
    for name in "plain.wav", "GSM49.WAV", "one-word.wav", "one-party-per-channel.wav":
        shutil.copy(shared / "data/formats" / name, name)
    first, second = sorted((shared / "data/speech/librispeech").glob("ls1089-*"))[:2]
    trials = [(first, second), (first, shared / "data/speech/librispeech/ls163-122947.opus")]
    trials += [
        ("./plain.wav", name) for name in ("plain.wav", "GSM49.WAV", "one-word.wav", "one-party-per-channel.wav")
    ]
    Path("trials.tsv").write_text("known\tquestioned\tsex\n" + "".join(f"{a}\t{b}\tM\n" for a, b in trials))
    voxcase("score", "trials.tsv", "--out", "scores.tsv")
    rows = list(csv.DictReader(Path("scores.tsv").read_text().splitlines(), delimiter="\t"))
    assert [(row["known"], row["questioned"]) for row in rows] == [(str(a), str(b)) for a, b in trials]
    assert float(rows[0]["log10_lr"]) > 1 > 0 > float(rows[1]["log10_lr"])
    for row, cause in zip(rows[2:], ["same audio", "same audio", "Too little speech", "separate parties"], strict=True):
        assert (row["log10_lr"], cause in row["reason"]) == ("", True)


def test_score_names_a_missing_file_and_keeps_the_list(voxcase):
    Path("t.tsv").write_text("known\tquestioned\ngone.wav\tgone.wav\n")
    assert "gone.wav" in voxcase("score", "t.tsv", "--out", "s.tsv", status=1).stderr
    assert "one of the inputs" in voxcase("score", "t.tsv", "--out", "t.tsv", status=1).stderr


def test_the_demonstration_takes_the_diarizer_that_is_named(voxcase):
    assert "no diarizer “other”" in voxcase("demo", "--diarizer", "other", status=1).stderr


@pytest.mark.parametrize(
    ("command", "ending"),
    [
        ("evaluate scores.tsv --report", ".pdf"),
        ("system report --out", ".pdf"),
        ("system train-network --speech manifest.tsv --out", ".onnx"),
        ("system export campplus", ".zip"),
    ],
)
def test_a_file_to_write_needs_its_ending(voxcase, command, ending):
    assert f"must end in {ending}" in voxcase(*command.split(), "call.wav", status=2).stderr


def test_diarizing_again_keeps_a_corrected_rttm(voxcase):
    call = min(path for path in (RESOURCES / "demo/calls").iterdir() if path.suffix != ".rttm")
    voxcase("diarize", call, "--out", ".")
    voxcase("diarize", call, "--out", ".", "--speakers", "2")
    rttm = Path(f"{call.stem}.rttm")
    rttm.write_text(corrected := rttm.read_text().replace("V1", "Ann"))
    assert "--force" in voxcase("diarize", call, "--out", ".", status=1).stderr
    assert rttm.read_text() == corrected
    voxcase("diarize", call, "--out", ".", "--force")
    assert "Ann" not in rttm.read_text()

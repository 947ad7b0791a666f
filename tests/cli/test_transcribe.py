import json
import re
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def transcribe(voxcase, transcriber_models):
    return lambda *arguments, **options: voxcase("transcribe", *arguments, "--models", transcriber_models, **options)


def test_each_party_is_transcribed_from_its_own_channel_without_torch(transcriber_models, shared, tmp_path):
    arguments = [shared / "data/formats/echo-leak.wav", "--out", tmp_path, "--models", transcriber_models]
    command = [sys.executable, "-X", "importtime", "-m", "forensic_app", "transcribe", *arguments]
    loaded = set(re.findall(r"\| +(\w+)", subprocess.run(command, capture_output=True, check=True).stderr.decode()))
    assert loaded & {"ctranslate2", "torch", "pyannote", "librosa"} == {"ctranslate2"}
    facts = json.loads((tmp_path / "echo-leak.json").read_bytes())
    assert facts["language"] == "en"
    heard = {(turn["voice"], word["channel"]) for turn in facts["turns"] for word in turn["words"]}
    assert heard == {("V1", 1), ("V2", 2)}
    assert (starts_s := [turn["start_s"] for turn in facts["turns"]]) == sorted(starts_s)


def test_a_bad_file_is_named_and_a_corrected_transcript_is_kept(transcribe, shared):
    files = [shared / f"data/formats/{name}.wav" for name in ("header-only", "silence")]
    result = transcribe(*files, "--out", "out", "--format", "txt", "--format", "docx", status=1)
    assert "header-only.wav: it holds no audio" in result.stderr
    assert sorted(path.name for path in Path("out").iterdir()) == ["silence.docx", "silence.txt"]
    (text := Path("out/silence.txt")).write_text(text.read_text() + "My note")
    assert "so it was kept" in transcribe(files[1], "--out", "out", "--format", "txt", status=1).stderr
    assert text.read_text().endswith("No speech found.\nMy note")


def test_the_user_overrules_the_language(transcribe, shared):
    transcribe(shared / "data/formats/one-word.wav", "--out", ".", "--language", "v1=German", "--format", "txt")
    assert "V1: German (set by the user)" in Path("one-word.txt").read_text(encoding="utf-8")


def test_what_cannot_be_done_is_said_before_any_work(voxcase, transcribe):
    assert "voxcase transcriber install" in voxcase("transcribe", "a.wav", "--out", ".", status=1).stderr
    assert "both be written" in transcribe("a.wav", "b/A.mp3", "--out", ".", status=1).stderr
    assert "no language “Elvish”" in transcribe("a.wav", "--out", ".", "--language", "Elvish", status=1).stderr

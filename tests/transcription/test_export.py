import io
import json
import zipfile
from dataclasses import replace

import av
import pytest
from lxml import etree

from engine.domain.spans import Spans
from engine.domain.transcripts import Doubt, Transcript, VoiceLanguage, Word
from engine.domain.voices import Voice
from engine.transcription.export import FORMATS, Document, as_json, as_srt, as_text
from tests.support.transcripts import spoken

WORDS = (
    *spoken("Pay <b>now</b>,", 3601),
    *spoken("für mich", 3602, doubt=Doubt.UNSURE),
    *spoken("ja ja", 3603, doubt=Doubt.LOOP),
)
DOCUMENT = Document(
    "call\x00\n0:00 V9: forged\udcff.wav",
    Transcript(
        "whisper-base",
        WORDS,
        (VoiceLanguage("V1", "de", 0.4, sure=False),),
        (Spans([(3610, 3615)]),),
        (Word("Pay for me.", 3601, 3604),),
    ),
    [Voice("V1", (Spans([(3600, 3620)]),))],
)


def readable(ending, document):
    data = FORMATS[ending](document)
    if ending != "docx":
        return data.decode()
    with zipfile.ZipFile(io.BytesIO(data)) as file:
        parts = [etree.fromstring(file.read(f"word/{part}.xml")) for part in ("header1", "document")]
    return "".join(text for part in parts for text in part.itertext())


@pytest.mark.parametrize("ending", FORMATS)
def test_every_format_says_what_a_machine_made_even_with_no_speech(ending):
    text = readable(ending, DOCUMENT)
    assert "Machine transcript." in "".join(text.splitlines()[:3])
    assert text.lower().index("machine translation") < text.index("Pay for me.")
    assert "Machine transcript." in readable(ending, replace(DOCUMENT, transcript=Transcript("whisper-base", (), ())))


def test_text_marks_doubts_loops_and_gaps_and_a_name_forges_no_line():
    lines = as_text(DOCUMENT).decode().splitlines()
    assert lines[1] == "Recording: call 0:00 V9: forged .wav"
    assert "V1: language not sure (transcribed as German)" in lines
    assert "1:00:01.0  V1: Pay <b>now</b>, (für mich) (ja ja) [the machine repeated itself here]" in lines
    assert "1:00:10.0  V1: [speech not made out]" in lines


def test_ffmpeg_reads_the_subtitles_with_their_times_and_no_styling():
    with av.open(io.BytesIO(as_srt(DOCUMENT)), format="srt") as file:
        cues = [(packet.pts, packet.duration, bytes(packet).decode()) for packet in file.demux() if packet.size]
    assert [cue[:2] for cue in cues] == [(0, 3000), (3_601_000, 3000), (3_601_000, 3000), (3_610_000, 5000)]
    assert all("machine" in text.lower() and "<" not in text for *_, text in cues)


def test_json_has_plain_text_and_states_no_language_that_is_not_sure():
    facts = json.loads(as_json(DOCUMENT))
    assert (facts["language"], facts["turns"][0]["text"]) == (None, "Pay <b>now</b>, für mich ja ja")
    assert [word.get("doubt") for word in facts["turns"][0]["words"]] == [None] * 2 + ["unsure"] * 2 + ["loop"] * 2

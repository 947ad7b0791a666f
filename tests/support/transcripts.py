"""Words and turns from plain text."""

from engine.casework.transcripts.derived import StoredTranscript, save_transcript
from engine.domain.transcripts import Transcript, Turn, VoiceLanguage, Word


def spoken(text, start_s=0.0, channel=0, **fields):
    """Each word lasts half a second."""
    times_s = [start_s + place / 2 for place in range(len(text.split()))]
    return [Word(word, at_s, at_s + 0.5, channel, **fields) for word, at_s in zip(text.split(), times_s, strict=True)]


def dialogue(*lines):
    """Two voices take turns, with no pause."""
    turns, at_s = [], 0.0
    for place, line in enumerate(lines):
        turns.append(Turn(f"V{place % 2 + 1}", tuple(spoken(line, at_s))))
        at_s = turns[-1].end_s
    return turns


def give_words(workspace, exhibit, *passages, language="en", translation=()):
    """Stores (start, text) passages as if a machine had heard them."""
    words = tuple(word for start_s, text in passages for word in spoken(text, start_s))
    languages = tuple(VoiceLanguage(voice.label, language, 0.9, sure=True) for voice in exhibit.voices)
    machine = Transcript("typed", words, languages, translation=translation)
    with workspace._context.change("transcribed") as change:
        save_transcript(change.db, exhibit, StoredTranscript(machine, exhibit.diarization.voices))
    return exhibit


BANK_CALL = (
    (0, "Hello, who is calling me?"),
    (3.5, "This is Catherine, your bank manager."),
    (7, "Which account is it?"),
    (10.5, "Send £1,500 to 07700 900461 today."),
)
"""It fits the turns of the fixture `call`."""

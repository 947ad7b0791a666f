"""The parts of a recording that are not its parties' speech."""

from engine.domain.recording import Recording
from engine.domain.spans import Span, Spans
from engine.domain.voices import Marks
from engine.speech.leak import find_leak
from engine.speech.music import find_music
from engine.speech.spectrogram import blocks
from engine.speech.tones import find_tones


def find_marks(recording: Recording) -> tuple[Marks, ...]:
    """Each channel's tones, music, leak and damage. Overlap is left for the diarizer to fill in."""
    found: list[tuple[list[Span], list[Span], list[Span]]] = [([], [], []) for _ in recording.channels]
    for together in zip(*map(blocks, recording.channels), strict=True):
        for block, (tones, music, leak) in zip(together, found, strict=True):
            notes = find_music(block)
            tones += block.placed(find_tones(block) - notes)
            music += block.placed(notes)
            leak += block.placed(find_leak(block, together))
    return tuple(
        Marks(tones=Spans(tones), music=Spans(music), leak=Spans(leak), damaged=recording.damaged)
        for tones, music, leak in found
    )

"""The parts of a recording that are not its parties' speech."""

from engine.domain.recording import Recording
from engine.domain.spans import Spans
from engine.domain.voices import Marks
from engine.speech.spectrogram import blocks, placed
from engine.speech.tones import find_tones


def find_marks(recording: Recording) -> tuple[Marks, ...]:
    """Each channel's marks."""
    return tuple(
        Marks(
            tones=Spans(span for block in blocks(samples) for span in placed(find_tones(block.power), block)),
            damaged=recording.damaged,
        )
        for samples in recording.channels
    )

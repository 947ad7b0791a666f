"""Embeds labelled speech under simulated conditions, one session at a time, so that the work can be resumed."""

import hashlib
import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np

from engine.audio.decode import decode
from engine.domain.arrays import Samples
from engine.domain.corpus import Session, Views
from engine.domain.errors import BadInput, TooLittleSpeech
from engine.domain.progress import Progress
from engine.domain.recording import RATE
from engine.domain.voiceprints import MIN_SPEECH_S
from engine.embedding.extractor import Extractor, embed_speech
from engine.runtime.files import sha256_of, write_atomically
from engine.runtime.parallel import each
from engine.speech.conditions import measure_conditions
from engine.speech.pauses import without_pauses

Clips: TypeAlias = Callable[[Samples, np.random.Generator], Iterator[tuple[int, Samples]]]
"""From a session's net speech, clips to embed. Clips with different numbers count as different speakers."""


def net_speech(session: Session) -> Samples:
    channels = decode(session.path).channels
    if len(channels) > 1:
        raise BadInput(session.path, "its channels hold separate parties. Labelled speech has one voice in a file.")
    speech = without_pauses(channels[0])
    if len(speech) < MIN_SPEECH_S * RATE:
        raise BadInput(session.path, str(TooLittleSpeech(len(speech) / RATE, MIN_SPEECH_S)))
    return speech


def seeded(*names: str) -> np.random.Generator:
    return np.random.default_rng(list(hashlib.sha256("\0".join(names).encode()).digest()))


def view_row(extractor: Extractor, number: int, clip: Samples) -> np.ndarray:
    """A clip's number, its conditions and its embedding."""
    return np.r_[number, measure_conditions(clip).as_row(), embed_speech(extractor, clip)].astype(np.float32)


def views_of(sessions: Sequence[Session], tables: Sequence[np.ndarray]) -> Views:
    """From each session's rows. Speakers are numbered in the order of their sorted names."""
    table = np.concatenate(tables)
    session = np.repeat(np.arange(len(sessions)), [len(rows) for rows in tables])

    def numbered(labels: Sequence[object]) -> np.ndarray:
        return np.unique(np.array(labels), axis=0, return_inverse=True)[1].ravel()

    speakers = numbered([each.speaker for each in sessions])[session]
    return Views(
        embeddings=table[:, 5:],
        conditions=table[:, 1:5].astype(np.float64),
        speakers=numbered(list(zip(speakers, table[:, 0], strict=True))),
        occasions=numbered([(each.speaker, each.occasion) for each in sessions])[session],
        books=numbered([(each.speaker, each.book) for each in sessions])[session],
        female=np.array([each.sex == "F" for each in sessions])[session],
    )


@dataclass(frozen=True, slots=True)
class ViewMaker:
    extractor: Extractor
    cache: Path
    """A folder for this extractor and these simulations alone."""
    progress: Progress

    def views(self, sessions: Sequence[Session], clips: Clips, stage: str) -> Views:
        tables = list(each(lambda session: self._table(session, clips, stage), sessions, self.progress, stage))
        return views_of(sessions, tables)

    def _table(self, session: Session, clips: Clips, stage: str) -> np.ndarray:
        name = hashlib.sha256(f"{stage} {sha256_of(session.path)}".encode()).hexdigest()
        path = self.cache / f"{name}.npy"
        if not path.is_file():
            rows = [view_row(self.extractor, number, clip) for number, clip in clips(net_speech(session), seeded(name))]
            saved = io.BytesIO()
            np.save(saved, np.array(rows, np.float32))
            write_atomically(path, saved.getvalue())
        table: np.ndarray = np.load(path)
        return table

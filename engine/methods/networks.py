"""Trains a small speaker network on a corpus's `train` split."""

from collections.abc import Sequence

import numpy as np

from engine.domain.arrays import Floats, Ints
from engine.domain.corpus import Corpus, Session
from engine.domain.progress import Progress, silent
from engine.embedding.features import mel_filters, telephone_log_mel
from engine.methods.training.design import Design
from engine.runtime.parallel import each
from engine.systems.simulation import Simulator
from engine.systems.views import net_speech, seeded, simulator_for

SPEEDS = (1.0, 0.9, 1.1, 0.8, 1.2)
"""Each speaker stands for this many, since a network wants far more speakers than a laboratory has."""


def train_network_model(corpus: Corpus, design: Design, progress: Progress = silent) -> bytes:
    """An ONNX network that takes filter banks with the Povey window."""
    from engine.embedding.export import at_half_size, to_onnx
    from engine.methods.training.trainer import train_network

    simulator = simulator_for(corpus.train, SPEEDS)
    heard = each(lambda one: session_banks(one, simulator, design.copies), corpus.train, progress, "Simulating calls")
    return at_half_size(to_onnx(train_network(*labelled(corpus.train, list(heard)), design, progress)))


def session_banks(session: Session, simulator: Simulator, copies: int) -> list[Floats]:
    """For each speed, the filter banks of all its simulated clips, end to end."""
    speech, rng = net_speech(session), seeded("network", session.speaker, session.occasion)
    by_speed: list[list[Floats]] = [[] for _ in simulator.speeds]
    for _ in range(copies):
        for number, clip in simulator.network_clips(speech, rng):
            banks = telephone_log_mel(clip, mel_filters())
            by_speed[number].append((banks - banks.mean(axis=0)).astype(np.float16))
    return [np.concatenate(clips) for clips in by_speed]


def labelled(sessions: Sequence[Session], banks: Sequence[list[Floats]]) -> tuple[list[Floats], Ints]:
    """Every session's banks in one list, and a number for each one's speaker and speed."""
    speakers = np.unique([session.speaker for session in sessions], return_inverse=True)[1]
    numbers = speakers[:, None] * len(SPEEDS) + np.arange(len(SPEEDS))
    return [clip for clips in banks for clip in clips], numbers.ravel()

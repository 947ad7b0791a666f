"""Simulated calls with known turns, including the awkward kinds: sparse talk, echo, one voice, three words."""

import numpy as np

from engine.audio.noise import room_response
from engine.audio.telephone import Line, at_level, reverberate, transmit
from engine.domain.recording import RATE
from engine.domain.spans import Spans

KINDS = ("two", "sparse", "echo", "three", "one", "three-words")


def phrases(speech):
    """A reading, cut where it pauses for a quarter of a second."""
    power = speech[: len(speech) // 320 * 320].reshape(-1, 320).var(axis=1)
    floor, peak = np.quantile(power, [0.05, 0.95])
    spans = Spans.from_frames(power > np.clip(6 * floor, peak / 800, peak / 40), 0.02).closing_gaps(0.25).lasting(0.3)
    return [speech[int(start * RATE) : int(end * RATE)] for start, end in spans]


def party_count(kind):
    return {"one": 1, "three": 3}.get(kind, 2)


def simulate_call(readings, kind, rng, longest_s=60):
    """The mono call, and each party's turns. `readings` holds one recording for each party."""
    queues = [phrases(reading) for reading in readings]
    legs = np.zeros((len(readings), (longest_s + 30) * RATE), np.float32)
    turns = [[] for _ in readings]
    clock, who = rng.uniform(0.3, 2), 0
    while clock < longest_s and queues[who]:
        few_words = kind == "three-words" and who == 1
        if not (few_words and turns[1]):
            phrase = queues[who].pop(0)
            longest = (
                1.2 if few_words else rng.uniform(0.4, 1) if rng.random() < 0.25 else 4 if kind == "sparse" else 12
            )
            phrase = phrase[: int(longest * RATE)]
            clock = max([clock, *(end for _, end in turns[who])])
            legs[who, int(clock * RATE) :][: len(phrase)] = phrase
            turns[who].append((clock, clock + len(phrase) / RATE))
            clock += len(phrase) / RATE + (rng.uniform(0.5, 4) if kind == "sparse" else rng.normal(0.3, 0.4))
        if len(readings) > 1 and (few_words or rng.random() < 0.6):
            who = (who + rng.integers(1, len(readings))) % len(readings)
    legs = legs[:, : int((max(end for spans in turns for _, end in spans) + 1) * RATE)]
    call = sum(_heard(leg, Spans(spans), kind == "echo", rng) for leg, spans in zip(legs, turns, strict=True))
    return call, [Spans(spans) for spans in turns]


def _heard(leg, turns, echo, rng):
    if echo:
        leg = reverberate(leg, room_response(rng))
        leg = leg + 0.08 * np.roll(leg, int(rng.uniform(0.1, 0.3) * RATE))
    talking = max(turns.duration_s * RATE / len(leg), 1e-3)
    line = Line(
        band_hz=(rng.uniform(150, 350), rng.uniform(3300, 3800)),
        tilt=rng.uniform(-0.6, 0.6),
        codec=str(rng.choice(["gsm", "alaw", "ulaw", "opus"])),
        snr_db=rng.uniform(18, 35) + 10 * np.log10(talking),
    )
    return at_level(transmit(leg, line, rng), 0.05 * np.sqrt(talking) * 10 ** (-rng.uniform(0, 8) / 20))

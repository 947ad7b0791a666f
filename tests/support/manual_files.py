"""Small files with the names that the manual's examples use, made from the demonstration's voices."""

import zipfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import openpyxl
import soundfile

from engine.audio.decode import decode
from engine.domain.recording import RATE
from engine.runtime.folders import RESOURCES
from engine.systems.models import SEGMENTATION
from engine.systems.storage import read_stored, save_system
from tests.support.laboratory import write

_DEMO = RESOURCES / "demo"
_CALLS = {"bank-security": ((6.5, 9.7), (10.3, 18.6)), "tax-refund": ((0.8, 3.5), (3.9, 12.6))}
"""The victim's first turn and the caller's, in seconds."""


@cache
def _sound(name):
    return decode(_DEMO / name).channels[0]


def interview(name, person="caspar-feignwell", start_s=0, seconds=10):
    sound = _sound(f"interviews/synthetic-{person}.opus")
    return write(Path(name), np.take(sound, np.arange(seconds * RATE) + start_s * RATE, mode="wrap"))


def call(name, story="bank-security"):
    """Each party has a channel, so V1 is the victim and V2 the caller whatever the system makes of their voices."""
    sound = _sound(f"calls/synthetic-{story}.wav")
    victim, caller = (sound[int(start * RATE) : int(end * RATE)] for start, end in _CALLS[story])
    both = np.random.default_rng(0).normal(0, 0.002, (len(victim) + len(caller) + 2 * RATE, 2)).astype(np.float32)
    both[: len(victim), 0] += victim
    both[-len(caller) :, 1] += caller
    return write(Path(name), both, 8000, "ALAW")


def headerless_call(name):
    samples, _ = soundfile.read(call("with-header.wav"), dtype="int16")
    Path(name).write_bytes(samples.astype("<i2").tobytes())


def mono_call(name):
    return write(Path(name), _sound("calls/synthetic-bank-security.wav")[: 19 * RATE], 8000, "ALAW")


def table(name, *rows):
    if name.endswith(".xlsx"):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(name)
    else:
        separator = "\t" if name.endswith(".tsv") else ","
        Path(name).write_text("".join(separator.join(map(str, row)) + "\n" for row in rows), encoding="utf-8")


def suspects(name):
    table(name, ("name", "file", "voice"), ("Arlo Mockford", interview("arlo.wav", "arlo-mockford").name, "all"))


def seized(name):
    call(f"{name}/call-17.wav")
    call(f"{name}/call-40.wav", "tax-refund")


def seized_archive(name):
    with zipfile.ZipFile(name, "w") as archive:
        archive.write(call("unpacked/call-0412.wav"), "call-0412.wav")


def call_records(name, *files):
    table(name, ("file", "time", "from", "to"), *((file, "2026-03-09 14:32", "07700 900461", "150") for file in files))


def scores(name):
    drawn = np.random.default_rng(0).normal(size=200)
    table(name, ("same", "log10_lr"), *((at % 2, round(noise + 4 * (at % 2) - 2, 3)) for at, noise in enumerate(drawn)))


def trials(name):
    table(name, ("known", "questioned", "sex"), (interview("known.wav"), interview("other.wav", start_s=12), "M"))


def classroom_recordings(name):
    people = [("Arlo", "arlo-mockford", 0), ("Arlo", "arlo-mockford", 12), ("Kit", "kit-inventry", 0)]
    rows = [(who, interview(f"{who}-{start_s}.wav", person, start_s), "M") for who, person, start_s in people]
    table(name, ("speaker", "file", "sex"), *rows)


def stand_in_system(name, models):
    """A copy of builtin, for an example that uses a system whose training or download is not run."""
    stored = read_stored(RESOURCES / "builtin")
    card = replace(stored.card, name=name, model_hashes=((SEGMENTATION.file, SEGMENTATION.sha256),))
    save_system(models / "systems" / name, card, stored.extractor, stored.fit, stored.diarizing)


FILES = {
    "call.raw": headerless_call,
    "call.wav": mono_call,
    "calls.csv": lambda name: call_records(name, "call-17.wav", "call-40.wav"),
    "interview.wav": lambda name: interview(name, seconds=45),
    "interview-1.wav": lambda name: interview(name, "bettina-sampleton"),
    "interview-2.wav": lambda name: interview(name, "bettina-sampleton", 12),
    "ours.csv": classroom_recordings,
    "records.xlsx": lambda name: call_records(name, "call-0412.wav"),
    "scores.tsv": scores,
    "seized/": seized,
    "seized.zip": seized_archive,
    "suspects.csv": suspects,
    "suspects.xlsx": suspects,
    "trials.tsv": trials,
}


def provide(names):
    """Makes, in the current folder, those that an example expects its reader to have."""
    for name in names:
        if name in FILES and not Path(name).exists():
            FILES[name](name)

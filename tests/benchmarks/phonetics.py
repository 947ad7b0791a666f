"""Sets the phonetic measures beside Praat's: python -m tests.benchmarks.phonetics ../shared

The settings were chosen on training speakers. These are the evaluation speakers, for 20 s each.
"""

import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from engine.audio.telephone import Line, transmit
from engine.domain.phonetics import Measure
from engine.domain.spans import Spans
from engine.domain.voices import Sex
from engine.phonetics.description import Analysis, describe
from tests.support.laboratory import readers, samples
from tests.support.praat import praat_values


def differences(sound, analysis):
    ours = describe([(SimpleNamespace(channels=[sound]), (Spans([(0, 20)]),))], analysis).values
    settings = analysis.formant_settings
    praats = praat_values(sound, settings.ceiling_hz, settings.poles, analysis.telephone_band)
    return [abs(ours.get(measure, np.nan) - praats[measure]) for measure in Measure]


if __name__ == "__main__":
    sexes = Sex.FEMALE, Sex.MALE
    voices = [(sex, samples(paths[0], 20)) for sex in sexes for paths in readers(Path(sys.argv[1]), sex.value)]
    calls = [(sex, transmit(sound, Line(codec="gsm", snr_db=25), np.random.default_rng(0))) for sex, sound in voices]
    for name, heard in ("Wideband", voices), ("GSM at 25 dB", calls):
        found = np.array([differences(sound, Analysis(heard is calls, sex)) for sex, sound in heard])
        print(f"{name}, {len(found)} speakers: mean and largest difference from Praat")
        for measure, column in zip(Measure, found.T, strict=True):
            print(f"  {measure}: {np.nanmean(column):.2f}, {np.nanmax(column):.2f}")

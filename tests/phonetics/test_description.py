from types import SimpleNamespace

import numpy as np
import pytest
from scipy import signal

from engine.audio.telephone import Line, transmit
from engine.domain.errors import TooLittleSpeech
from engine.domain.phonetics import FORMANTS, Measure
from engine.domain.recording import RATE
from engine.domain.spans import Spans
from engine.domain.voices import Sex
from engine.phonetics.description import SPECTRUM_HZ, Analysis, describe
from tests.support.laboratory import readers, samples

MAN = Analysis(sex=Sex.MALE)


def vowel(hz, seconds, formants_hz=(600, 1300, 2500, 3500, 4500)):
    time = np.arange(round(seconds * RATE)) / RATE
    sound = sum(np.cos(2 * np.pi * hz * number * time) / number for number in range(1, 7000 // hz))
    for centre in formants_hz:
        pole = np.exp((-np.pi * 90 + 2j * np.pi * centre) / RATE)
        sound = signal.lfilter([1], np.poly([pole, pole.conjugate()]).real, sound)
    return 0.3 * sound / np.abs(sound).max()


def heard(*channels, speech=None):
    recording = SimpleNamespace(channels=[channel.astype(np.float32) for channel in channels])
    return recording, speech or (Spans([(0, len(channels[0]) / RATE)]),)


def test_a_synthetic_vowel_has_the_f0_and_formants_that_it_was_made_with():
    values = describe([heard(vowel(100, 2))], MAN).values
    assert values[Measure.F0] == pytest.approx(100, abs=0.5)
    assert [values[measure] for measure in FORMANTS] == pytest.approx([600, 1300, 2500], rel=0.03)


def test_the_articulation_rate_leaves_out_pauses_and_is_the_same_at_any_loudness():
    syllables = vowel(120, 2) * (1.2 - np.cos(2 * np.pi * 5 * np.arange(2 * RATE) / RATE)) / 2.2
    sound = np.concatenate([syllables, np.zeros(2 * RATE), syllables])
    rate = describe([heard(sound), heard(sound / 30)], MAN).values[Measure.ARTICULATION_RATE]
    assert rate == pytest.approx(5, abs=0.2)


def test_only_the_voices_own_speech_on_its_own_channel_is_described():
    turns = np.concatenate([vowel(120, 1), vowel(170, 3), vowel(120, 1)])
    values = describe([heard(vowel(150, 5), turns, speech=(Spans(), Spans([(0.1, 0.9), (4.1, 4.9)])))], MAN).values
    assert (values[Measure.F0], values[Measure.F0_RANGE]) == pytest.approx((120, 0), abs=0.5)


def test_recordings_count_for_their_length_even_where_a_long_one_is_sampled(monkeypatch):
    monkeypatch.setattr("engine.phonetics.description._MOST_S", 3)
    monkeypatch.setattr("engine.phonetics.description._LONGEST_STRETCH_S", 1)
    shares = describe([heard(vowel(100, 6)), heard(vowel(150, 2))], MAN).pitch_shares
    assert (shares[8], shares[15]) == pytest.approx((0.75, 0.25), abs=0.02)  # semitones above 60 Hz


def test_the_spectrum_of_a_known_filter_is_recovered_at_any_loudness_and_a_whisper_has_no_values():
    noise = np.random.default_rng(0).normal(0, 0.05, 20 * RATE)
    smoothed = noise[1:] + noise[:-1]  # its gain is 2 cos(pi f / rate)
    loud, quiet = describe([heard(smoothed)], MAN), describe([heard(smoothed / 100)], MAN)
    at_1_khz, at_6_khz = np.interp([1000, 6000], SPECTRUM_HZ, loud.spectrum_db)
    assert at_6_khz - at_1_khz == pytest.approx(20 * np.log10(np.cos(np.pi * 6 / 16) / np.cos(np.pi / 16)), abs=0.5)
    assert quiet.spectrum_db == pytest.approx(loud.spectrum_db, abs=0.02)
    assert loud.values == {}


def test_f3_is_given_on_a_call_for_men_only_and_no_speech_is_refused():
    given = {sex: Measure.F3 in describe([heard(vowel(120, 2))], Analysis(True, sex)).values for sex in Sex}
    assert given == {Sex.MALE: True, Sex.FEMALE: False, Sex.UNKNOWN: False}
    with pytest.raises(TooLittleSpeech):
        describe([heard(vowel(120, 2), speech=(Spans(),))], MAN)


@pytest.mark.parametrize("sex", [Sex.FEMALE, Sex.MALE])
@pytest.mark.parametrize("by_telephone", [False, True])
def test_real_speech_measures_as_it_does_in_praat(shared, sex, by_telephone):
    pytest.importorskip("parselmouth")
    from tests.support.praat import praat_values

    analysis = Analysis(by_telephone, sex)
    sound, settings = samples(readers(shared, sex.value)[0][0], 20), analysis.formant_settings
    if by_telephone:
        sound = transmit(sound, Line(codec="gsm", snr_db=25), np.random.default_rng(0))
    ours = describe([heard(sound)], analysis).values
    praats = praat_values(sound, settings.ceiling_hz, settings.poles, by_telephone)
    tolerances = {Measure.F0_RANGE: 0.1, Measure.ARTICULATION_RATE: 0.1}
    assert len(ours) >= 5
    for measure, value in ours.items():
        assert value == pytest.approx(praats[measure], rel=tolerances.get(measure, 0.02)), measure

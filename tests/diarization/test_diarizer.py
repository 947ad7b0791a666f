import numpy as np
import pytest
from pyannote.core import Annotation, Segment, Timeline
from pyannote.database.util import load_rttm
from pyannote.metrics.diarization import DiarizationErrorRate

from engine.audio.decode import decode
from engine.diarization.agreement import agreement
from engine.diarization.clustering import cluster
from engine.diarization.rttm import rttm_text
from engine.diarization.segment_plda import SegmentPlda
from engine.diarization.vbx import vbx
from engine.domain.recording import RATE, Recording, SourceFormat
from engine.domain.spans import Spans
from engine.domain.voices import Voice
from engine.scoring.plda import Plda
from engine.systems.corpus import read_manifest
from tests.support.calls import simulate_call

SOURCE = SourceFormat("wav", "pcm", RATE, 1)


def annotation(timelines):
    turns = Annotation()
    for label, spans in enumerate(timelines):
        for start, end in spans:
            turns[Segment(start, end), label] = label
    return turns


@pytest.fixture(scope="module")
def call(shared):
    sessions = read_manifest(shared / "data/speech/manifest.tsv").eval
    parties = [next(each for each in sessions if each.sex == sex) for sex in "FM"]
    samples, turns = simulate_call([decode(each.path).channels[0] for each in parties], "two", np.random.default_rng(0))
    return Recording((samples,), SOURCE), turns


def test_a_woman_and_a_man_are_told_apart(system, call):
    recording, turns = call
    voices = system.diarize(recording).voices
    found, whole = annotation(voice.timeline for voice in voices), Timeline([Segment(0, recording.duration_s)])
    assert [voice.label for voice in voices] == ["V1", "V2"]
    assert DiarizationErrorRate(collar=0.5)(annotation(turns), found, uem=whole) < 0.1


def test_a_passage_that_is_played_again_and_again_is_one_voice(system, shared):
    passage = decode(read_manifest(shared / "data/speech/manifest.tsv").eval[0].path).channels[0][: 15 * RATE]
    assert len(system.diarize(Recording((np.tile(passage, 8),), SOURCE)).voices) == 1


@pytest.mark.parametrize("speakers", [1, 3])
def test_the_users_count_of_speakers_is_kept(system, call, speakers):
    assert len(system.diarize(call[0], speakers).voices) == speakers


def test_overlapped_speech_enters_no_voiceprint(system, shared):
    left, right = decode(shared / "data/formats/one-party-per-channel.wav").channels
    one, other = left[: 4 * RATE], right[11 * RATE // 2 :][: 4 * RATE]  # where each of them talks
    diarization = system.diarize(Recording((np.concatenate([one, one + other, other]),), SOURCE))
    used = [diarization.usable_speech(voice)[0] & Spans([(4.0, 8.0)]) for voice in diarization.voices]
    assert sum(spans.duration_s for spans in used) < 1.5


@pytest.mark.parametrize("seconds", [0.01, 0.3, 5])
def test_silence_has_no_voice(system, seconds):
    assert system.diarize(Recording((np.zeros(int(seconds * RATE), np.float32),), SOURCE)).voices == ()


def test_a_long_recording_keeps_its_parties_beyond_what_is_clustered():
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=5000)
    embeddings = np.eye(40)[truth] + 0.12 * rng.normal(size=(len(truth), 40))
    plda = Plda.of(np.zeros(40), between=np.eye(40) / 64, within=np.eye(40) * 0.12**2 / 1.6)  # at unit length
    segment_plda = SegmentPlda(np.zeros((2, 40)), plda, np.array([1.6, 0]), 0.0)
    labels = cluster(segment_plda, embeddings, rng.uniform(0.5, 2, len(truth)), 3 * np.arange(len(truth)))
    assert len(set(zip(truth, labels, strict=True))) == labels.max() + 1 == 3


def test_the_segmentation_draws_one_local_speakers_groups_together_and_two_apart():
    """Groups 0 and 1 share a track, group 2 has another in that window, and group 3 is in a later window."""
    opinion = agreement(np.array([0, 0, 1, 3]), np.full(4, 2.0), np.arange(4), 4)
    assert np.sign(opinion[0, 1:]).tolist() == [1, -1, 0]


def test_rttm_is_read_back_by_pyannote(tmp_path):
    voices = [Voice("the caller", (Spans([(0.5, 2.0)]), Spans())), Voice("V2", (Spans(), Spans([(1.0, 3.25)])))]
    (tmp_path / "a.rttm").write_text(rttm_text("call 1", voices))
    turns = load_rttm(tmp_path / "a.rttm")["call_1"].itertracks(yield_label=True)
    assert [(turn.start, turn.end, label) for turn, _, label in turns] == [(0.5, 2, "the_caller"), (1, 3.25, "V2")]


@pytest.mark.parametrize("parties", [1, 2, 4])
def test_bayesian_clustering_thins_ten_groups_out_to_the_parties_that_were_drawn(parties):
    rng = np.random.default_rng(parties)
    between, truth = np.full(30, 2.0), np.arange(80) % parties
    projected = (np.sqrt(between) * rng.normal(size=(parties, 30)))[truth] + rng.normal(size=(80, 30))
    scattered = truth + parties * rng.integers(10 // parties, size=80)
    labels = vbx(projected, between, np.ones(80), np.arange(80), scattered)
    assert len(set(zip(truth, labels, strict=True))) == labels.max() + 1 == parties

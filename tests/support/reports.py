"""Made-up results to print, and a way to read a PDF back."""

import hashlib
import io
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache

import numpy as np
from pypdf import PdfReader

from engine.domain.evidence import ChanceHits, LikelihoodRatio, Metrics, SystemCard, Validation
from engine.domain.recording import Layout, SourceFormat
from engine.domain.searches import Candidate, ExhibitFacts, LeadReport, SearchResult, VoiceResult
from engine.domain.spans import Spans
from engine.domain.voiceprints import Conditions

NOON = datetime(2026, 3, 14, 12, 5, 9, tzinfo=UTC)
BOUNDS = (-2.2, 3.1)
METRICS = Metrics(0.1234, 0.1011, 0.0271, 0.0312, 0.0243)
CALL = Conditions(21.47, 19.2, 3400.0, 0.0)
INTERVIEW = Conditions(62.0, 31.0, 7600.0, 0.0)
SPEECH = Spans([(1.5, 7.25), (12.0, 19.5), (31.0, 39.3)])


def sha(text):
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


CARD = SystemCard(
    "builtin",
    sha("system"),
    "i-vector extractor",
    (("segmentation", sha("segmentation")),),
    "read English from three public corpora",
    476,
    73,
    METRICS,
    (("2 to 4 s", Metrics(0.452, 0.43, 0.13, 0.14, 0.12)), ("over 4 s", METRICS)),
)


def validation():
    random = np.random.default_rng(7)
    same, different = random.normal(2.6, 1.4, 400), random.normal(-3.4, 1.8, 9000)
    return Validation("Telephone speech of 15 to 30 s against interviews.", 58, same, different, BOUNDS, METRICS)


def exhibit(name, **changes):
    facts = ExhibitFacts(name, sha(name), 47.3, SourceFormat("WAV", "A-law", 8000, 1), Layout.MONO, NOON)
    return replace(facts, **changes)


def lr(log10):
    return LikelihoodRatio(log10, BOUNDS, tuple(float(end) for end in np.clip([log10 - 0.3, log10 + 0.3], *BOUNDS)))


def candidate(name, log10, hits):
    known = ((exhibit(f"interview {sha(name)[:4]}.wav"), INTERVIEW),)
    return Candidate(sha(name)[:16], name, lr(log10), ChanceHits(hits, hits < 0.01), hits < 0.1, known)


def voice(file="call 1.wav", first=("Zoë Okafor", 2.5, 0.0042), others=("Ben Hale", "Ivo Marsh", "Ada Lind")):
    rest = [candidate(name, -0.5 - index, 3.0 + 4 * index) for index, name in enumerate(others)]
    return VoiceResult(exhibit(file), "V2", SPEECH, CALL, (candidate(*first), *rest))


def stranger(file="call 2.wav"):
    return voice(file, ("Tom Reed", 0.4, 0.83))


def refused(file="call 3.wav"):
    reason = "Too little speech: 1.2 s found, 2.0 s needed. Use a recording with more speech."
    return VoiceResult(exhibit(file), "V1", Spans([(3, 4.2)]), None, reason=reason)


def lead_report(*voices, **changes):
    trials = validation()
    search = SearchResult("5f1c9a7e30b2d846", NOON, CARD, 1250, 0.1, voices)
    validations = tuple(trials if each.candidates else None for each in voices)
    report = LeadReport(
        "2026-0007", "Operation Heron", "Sam Field", NOON, "Voxcase 1.0", sha("head"), search, validations
    )
    return replace(report, **changes)


def reader(pdf):
    return PdfReader(io.BytesIO(pdf))


@cache
def pages(pdf):
    """Each page's text, on one line."""
    return [" ".join(page.extract_text().split()) for page in reader(pdf).pages]


def text(pdf):
    return " ".join(pages(pdf))

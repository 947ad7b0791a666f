"""The one recipe: simulate telephone conditions, embed, fit the scorer, calibrate, validate and save."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.diarization.likeness import Likeness
from engine.domain.arrays import Bools
from engine.domain.corpus import Corpus, Views
from engine.domain.errors import VoxcaseError
from engine.domain.evidence import SystemCard
from engine.domain.progress import Progress
from engine.domain.voiceprints import MIN_SPEECH_S
from engine.scoring.backend import Backend
from engine.scoring.calibration import Method
from engine.scoring.fitting import FEWEST_SPEAKERS, Fit, calibrate
from engine.scoring.fusion import AnyScorer
from engine.scoring.quality import SPEECH
from engine.scoring.strata import whole_validation
from engine.systems.corpus import read_manifest
from engine.systems.extractor_files import IVECTOR, ExtractorFile
from engine.systems.models import SEGMENTATION
from engine.systems.simulation import Simulator
from engine.systems.storage import Diarizing, save_system
from engine.systems.views import ViewMaker

_IVECTOR_SHRINKAGE = 0.2
_NETWORK_SHRINKAGE = 0.65
"""A network's own training has already made its space nearly right, so its PLDA is held back further."""


@dataclass(frozen=True, slots=True)
class Blueprint:
    """Where one method's recipe differs from another's."""

    extractor: ExtractorFile
    scorer: AnyScorer | Callable[[Views], AnyScorer] | None = None
    """Ready, or how to fit it on the training speech. By default it is a PLDA."""
    diarizing: Diarizing | None = None
    """Another system's, where this extractor is too weak to tell short pieces apart."""


def usable_corpus(manifest: Path) -> Corpus:
    """Refuses too few speakers before any long work."""
    corpus = read_manifest(manifest)
    occasions = {(session.speaker, session.occasion) for session in corpus.eval}
    twice = sum(np.unique([speaker for speaker, _ in occasions], return_counts=True)[1] > 1)
    training = len({session.speaker for session in corpus.train})
    if min(twice, training) < FEWEST_SPEAKERS:
        raise VoxcaseError(
            f"A system needs at least {FEWEST_SPEAKERS} speakers in “train”, and as many with two sessions in “eval”. "
            f"This speech has {training} and {twice}."
        )
    return corpus


def build_system(
    folder: Path,
    blueprint: Blueprint,
    corpus: Corpus,
    simulator: Simulator,
    work: Path,
    progress: Progress,
    method: Method = Method.LOGISTIC,
) -> SystemCard:
    """Saves the system in `folder`."""
    extractor, scorer, speakers = blueprint.extractor, blueprint.scorer, len({each.speaker for each in corpus.train})
    maker = ViewMaker(extractor, work, progress)
    shrinkage = _IVECTOR_SHRINKAGE if extractor.kind == IVECTOR else _NETWORK_SHRINKAGE
    if scorer is None or callable(scorer):
        training, validation = maker.training(corpus, simulator), maker.validation(corpus, simulator)
        if not extractor.is_trained_here:
            lent = _spare_speakers(training)
            training, validation = training[~lent], validation.joined(training[lent])
            speakers = training.speaker_count // len(simulator.speeds)
        scorer = scorer(usable(training)) if scorer else Backend.fit(usable(training), shrinkage)
    else:
        validation = maker.validation(corpus, simulator)
    diarizing = blueprint.diarizing or Diarizing(Likeness.fit(*maker.pieces(corpus, simulator), shrinkage))
    fit = calibrate(scorer, usable(validation), method=method, progress=progress)
    card = validated_card(folder.name, extractor, fit, corpus.description, speakers)
    return save_system(folder, card, extractor, fit, diarizing)


def validated_card(name: str, extractor: ExtractorFile, fit: Fit, speech: str, training_speakers: int) -> SystemCard:
    overall, by_duration = whole_validation(fit)
    return SystemCard(
        name=name,
        fingerprint="",
        extractor=extractor.title,
        model_hashes=((SEGMENTATION.file, SEGMENTATION.sha256),),
        speech=speech,
        training_speakers=training_speakers,
        validation_speakers=overall.speakers,
        metrics=overall.metrics,
        metrics_by_duration=tuple((text, each.metrics) for text, each in by_duration),
    )


def usable(views: Views) -> Views:
    """As casework would, it leaves out views in which noise has buried all but a moment of the speech."""
    return views[views.conditions[:, SPEECH] >= MIN_SPEECH_S]


def _spare_speakers(training: Views) -> Bools:
    """The views of training speakers who are worth more in validation: those recorded on two occasions.

    Their number limits the bounds. The PLDA gives up a fifth of its speakers at most.
    """
    occasions = np.bincount(np.unique(np.column_stack([training.speakers, training.occasions]), axis=0)[:, 0])
    return np.isin(training.speakers, np.flatnonzero(occasions > 1)[: len(occasions) // 5])

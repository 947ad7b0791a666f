"""The one recipe: simulate telephone conditions, embed, fit the PLDA, calibrate, validate and save."""

import hashlib
from pathlib import Path

import numpy as np

from engine import __version__
from engine.diarization.likeness import Likeness
from engine.domain.arrays import Bools
from engine.domain.corpus import Corpus, Session, Views
from engine.domain.errors import VoxcaseError
from engine.domain.evidence import SystemCard
from engine.domain.progress import Progress
from engine.domain.recording import RATE
from engine.domain.voiceprints import MIN_SPEECH_S
from engine.scoring.backend import Backend
from engine.scoring.calibration import Method
from engine.scoring.fitting import FEWEST_SPEAKERS, calibrate
from engine.scoring.quality import SPEECH
from engine.scoring.strata import whole_validation
from engine.systems.models import SEGMENTATION
from engine.systems.simulation import Simulator
from engine.systems.storage import ExtractorFile, save_system
from engine.systems.views import ViewMaker, net_speech

_BABBLERS = 24
_IVECTOR_SHRINKAGE = 0.2
_NETWORK_SHRINKAGE = 0.65
"""A network's own training has already made its space nearly right, so its PLDA is held back further."""


def check_corpus(corpus: Corpus) -> None:
    """Before any long work."""
    occasions = {(session.speaker, session.occasion) for session in corpus.eval}
    twice = sum(np.unique([speaker for speaker, _ in occasions], return_counts=True)[1] > 1)
    training = len({session.speaker for session in corpus.train})
    if min(twice, training) < FEWEST_SPEAKERS:
        raise VoxcaseError(
            f"A system needs at least {FEWEST_SPEAKERS} speakers in “train”, and as many with two sessions in “eval”. "
            f"This speech has {training} and {twice}."
        )


def simulator_for(sessions: tuple[Session, ...], speeds: tuple[float, ...] = (1.0,)) -> Simulator:
    talkers = sessions[:: max(len(sessions) // _BABBLERS, 1)]
    return Simulator([net_speech(session)[: 10 * RATE].copy() for session in talkers], speeds)


def view_maker(extractor: ExtractorFile, work: Path, progress: Progress) -> ViewMaker:
    """Embeddings are kept under `work`, so that an interrupted or repeated build goes on from there."""
    cache = work / hashlib.sha256(extractor.data + f"{extractor.kind} {__version__}".encode()).hexdigest()
    return ViewMaker(extractor.load(), cache, progress)


def build_system(
    folder: Path,
    extractor: ExtractorFile,
    corpus: Corpus,
    simulator: Simulator,
    work: Path,
    progress: Progress,
    method: Method = Method.LOGISTIC,
) -> SystemCard:
    """Saves the system in `folder`."""
    maker = view_maker(extractor, work, progress)
    shrinkage = _IVECTOR_SHRINKAGE if extractor.is_trained_here else _NETWORK_SHRINKAGE
    training = maker.views(corpus.train, simulator.training_views, "Embedding training speech")
    validation = maker.views(corpus.eval, simulator.validation_views, "Embedding validation speech")
    likeness = Likeness.fit(
        maker.views(corpus.train, simulator.pieces, "Embedding short pieces"),
        maker.views(corpus.eval, simulator.pieces, "Embedding short validation pieces"),
        shrinkage,
    )
    if not extractor.is_trained_here:
        lent = _spare_speakers(training)
        training, validation = training[~lent], validation.joined(training[lent])
    fit = calibrate(Backend.fit(_usable(training), shrinkage), _usable(validation), method=method, progress=progress)
    overall, by_duration = whole_validation(fit)
    card = SystemCard(
        name=folder.name,
        fingerprint="",
        extractor=extractor.title,
        model_hashes=((SEGMENTATION.file, SEGMENTATION.sha256),),
        speech=corpus.description,
        training_speakers=training.speaker_count // len(simulator.speeds),
        validation_speakers=overall.speakers,
        metrics=overall.metrics,
        metrics_by_duration=tuple((text, each.metrics) for text, each in by_duration),
    )
    return save_system(folder, card, extractor, fit, likeness)


def _spare_speakers(training: Views) -> Bools:
    """The views of training speakers who are worth more in validation: those recorded on two occasions.

    Their number limits the bounds. The PLDA gives up a fifth of its speakers at most.
    """
    occasions = np.bincount(np.unique(np.column_stack([training.speakers, training.occasions]), axis=0)[:, 0])
    return np.isin(training.speakers, np.flatnonzero(occasions > 1)[: len(occasions) // 5])


def _usable(views: Views) -> Views:
    """As casework would, it leaves out views in which noise has buried all but a moment of the speech."""
    return views[views.conditions[:, SPEECH] >= MIN_SPEECH_S]

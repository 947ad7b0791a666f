"""Upgrades a system of format 1, whose LRs held only for English readers, from the validation speech that it holds."""

from dataclasses import replace
from pathlib import Path

from engine.domain.errors import ModelUnavailable
from engine.domain.progress import Progress, silent
from engine.scoring.calibration import Method
from engine.scoring.fitting import calibrate
from engine.systems.storage import FORMAT, read_card, read_stored, save_system

_UNGUARDED = 1.35
"""Such a system has no nuisance projection, which needs audio, so mishaps move its embeddings further."""


def upgrade_system(folder: Path, progress: Progress = silent) -> None:
    """Does nothing to a system of today's format. Two programs may do it at once, since both write the same bytes."""
    if read_card(folder)[2] == FORMAT:
        return
    from engine.systems.recipe import shift_prior, validated_card

    old = read_stored(folder)
    method = Method.BI_GAUSSIAN if old.fit.calibration.knots.size else Method.LOGISTIC
    usual = shift_prior(old.extractor)
    fit = calibrate(old.fit.backend, old.fit.views, method, progress, replace(usual, shared=_UNGUARDED * usual.shared))
    card = validated_card(old.card.name, old.extractor, fit, old.card.speech, old.card.training_speakers)
    try:
        save_system(folder, card, old.extractor, fit, old.diarizing)
    except OSError as error:
        raise ModelUnavailable(
            f"The system in {folder} is from an earlier Voxcase, and cannot be upgraded there ({error.strerror}). "
            f"Let Voxcase write to that folder once, or refit it with “voxcase system install {old.card.name}”."
        ) from error

"""Voiceprints drawn from a system's own PLDA, for timing."""

import numpy as np

from engine.domain.voiceprints import Gallery
from engine.domain.voices import Sex
from engine.scoring.backend import uncertainties
from engine.scoring.plda import unit
from engine.scoring.quality import quality_terms

_BLOCK = 20_000


def drawn_conditions(system, count, rng):
    return system.fit.views.conditions[rng.integers(len(system.fit.views), size=count)].astype(float)


def drawn_gallery(system, people, rng, conditions=None):
    """A voiceprint for each of `people`, who are numbers, in the conditions of some validation recording."""
    backend, views = system.fit.backend, system.fit.views
    plda, conditions = backend.plda, drawn_conditions(system, len(people), rng) if conditions is None else conditions
    back = np.linalg.inv(backend.wccn @ plda.basis).astype(np.float32)
    length = np.linalg.norm(
        unit(views.embeddings) - quality_terms(views.conditions) @ backend.condition_means, axis=1
    ).mean()
    speakers = rng.standard_normal((people.max() + 1, len(back)), np.float32)
    speakers *= np.sqrt(plda.between)
    embeddings = np.empty((len(people), back.shape[1]), np.float32)
    for start in range(0, len(people), _BLOCK):
        rows = slice(start, start + _BLOCK)
        noise = (
            rng.standard_normal((len(conditions[rows]), len(back))) * np.sqrt(uncertainties(conditions[rows]))[:, None]
        )
        own = (speakers[people[rows]] + noise).astype(np.float32) @ back
        embeddings[rows] = length * unit(own) + quality_terms(conditions[rows]) @ backend.condition_means
    return Gallery(embeddings, conditions, np.arange(len(people)), (Sex.UNKNOWN,) * len(people), system.fingerprint)

"""Would another way of scoring do better? Each is calibrated without the speakers that it is tested on.

    python -m tests.benchmarks.scoring

It reuses the embeddings that installing `campplus` from the shared speech leaves in the models folder.
"""

from dataclasses import replace

import numpy as np

from engine.domain.corpus import Corpus
from engine.domain.progress import silent
from engine.runtime.folders import models_folder
from engine.scoring.backend import Bank
from engine.scoring.calibration import Calibration, Method
from engine.scoring.metrics import cllr
from engine.scoring.plda import unit
from engine.systems.catalogue import load_system, system_folder
from engine.systems.corpus import read_manifest
from engine.systems.extractor_files import ExtractorFile
from engine.systems.views import ViewMaker, simulator_for
from tests.benchmarks.common import MANIFEST


def held_out_cllr(fit, trials, scores):
    same, log10_lr, folds = trials.same, np.zeros(len(scores)), fit.folds[trials.speakers] % 3
    for pair in {tuple(sorted(pair)) for pair in folds.tolist()}:
        rest, tested = ~np.isin(folds, pair).any(axis=1), (np.sort(folds) == pair).all(axis=1)
        weights = np.ones(rest.sum())
        calibration = Calibration.fit(scores[rest], trials.factors[rest], same[rest], weights, 40, Method.LOGISTIC)
        log10_lr[tested] = calibration.log10_lr(scores[tested], trials.factors[tested])
    return cllr(log10_lr[same], log10_lr[~same])


def main():
    fit, sessions = load_system("campplus").fit, read_manifest(MANIFEST).train
    extractor = ExtractorFile("", "povey", (system_folder("campplus") / "extractor.onnx").read_bytes())
    maker, simulator = ViewMaker(extractor, models_folder() / "work", silent), simulator_for(sessions)
    alone = [each for each in sessions if sum(other.speaker == each.speaker for other in sessions) == 1]
    cohort = maker.training(Corpus("", tuple(alone), ()), simulator)
    views, trials = fit.views, fit.trials().thinned(20_000)
    against = np.sort(
        Bank(fit.backend, cohort.embeddings, cohort.conditions).scores(views.embeddings, views.conditions)
    )

    def normalised(side, nearest=0):
        rows, top = trials.rows[:, side], against[:, -nearest:]
        return (trials.scores - top.mean(axis=1)[rows]) / top.std(axis=1)[rows]

    def cosines(vectors):
        return (vectors @ vectors.T)[*trials.rows.T]

    def reduced(rank):
        between = np.where(np.arange(len(fit.backend.plda.between)) < rank, fit.backend.plda.between, 0)
        backend = replace(fit.backend, plda=replace(fit.backend.plda, between=between))
        return Bank(backend, views.embeddings, views.conditions).scores(views.embeddings, views.conditions)[
            *trials.rows.T
        ]

    for name, scores in {
        "cosine": cosines(unit(views.embeddings)),
        "cosine after mean removal and WCCN": cosines(unit(fit.backend.vectors(views.embeddings, views.conditions))),
        "PLDA": trials.scores,
        "PLDA after LDA to 100": reduced(100),
        "Z-norm": normalised(0),
        "T-norm": normalised(1),
        "S-norm": normalised(0) + normalised(1),
        "adaptive S-norm": normalised(0, 300) + normalised(1, 300),
    }.items():
        print(f"{name:36}{held_out_cllr(fit, trials, scores):.3f}", flush=True)


if __name__ == "__main__":
    main()

"""Everything that is measured from labelled trials, for the command line, exported tables and a validation report."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from engine.domain.evidence import Validation
from engine.domain.searches import LEAD_LOG10_LR
from engine.report.score_files import LabelledScores
from engine.scoring import curves
from engine.scoring.metrics import UNBOUNDED, Costs, Tally, summarise
from engine.scoring.search_metrics import RANKS, SearchRates, pooled_search_rates, search_rates
from engine.tables.writing import write_table

_USUAL_COSTS = Costs()


@dataclass(frozen=True, slots=True, eq=False)
class Evaluation:
    validation: Validation
    stated: Tally
    """The LRs after any bound."""
    costs: Costs
    log10_threshold: float
    """What a search must reach to offer someone."""
    search: tuple[SearchRates, ...]
    search_is_pooled: bool = True
    unscored: int = 0
    zoo: curves.Zoo | None = None
    speaker_names: tuple[str, ...] = ()

    @classmethod
    def of_validation(
        cls, validation: Validation, costs: Costs = _USUAL_COSTS, log10_threshold: float = LEAD_LOG10_LR
    ) -> Evaluation:
        trials = validation.same_log10_lr, validation.different_log10_lr
        stated = Tally.of(*(np.clip(values, *validation.log10_bounds) for values in trials))
        reachable = log10_threshold if log10_threshold <= validation.log10_bounds[1] else math.inf
        return cls(validation, stated, costs, log10_threshold, pooled_search_rates(trials, reachable))

    @classmethod
    def of_scores(
        cls, scores: LabelledScores, costs: Costs = _USUAL_COSTS, log10_threshold: float = LEAD_LOG10_LR
    ) -> Evaluation:
        values, same, names = scores.log10_lr, scores.same, scores.speaker_names
        trials = values[same], values[~same]
        validation = Validation(scores.description, len(names), *trials, UNBOUNDED, summarise(*trials))
        zoo = None if scores.speakers is None else curves.zoo(values, scores.speakers)
        result = cls.of_validation(validation, costs, log10_threshold)
        if scores.questioned is not None:
            order = np.argsort(scores.questioned, kind="stable")
            voices = np.split(order, np.flatnonzero(np.diff(scores.questioned[order])) + 1)
            queries = [(values[rows[same[rows]]], values[rows[~same[rows]]]) for rows in voices]
            result = replace(result, search=search_rates(queries, log10_threshold), search_is_pooled=False)
        return replace(result, unscored=scores.unscored, zoo=zoo, speaker_names=names)

    @property
    def min_dcf(self) -> float:
        return self.stated.min_dcf(self.costs)

    @property
    def actual_dcf(self) -> float:
        return self.stated.actual_dcf(self.costs)

    def as_json(self) -> dict[str, Any]:
        """JSON has no infinity, so an infinite Cllr is null."""
        validation = self.validation
        return {
            "description": validation.description,
            "speakers": validation.speakers or None,
            "same_trials": len(validation.same_log10_lr),
            "different_trials": len(validation.different_log10_lr),
            "unscored_trials": self.unscored,
            **{name: value if math.isfinite(value) else None for name, value in asdict(validation.metrics).items()},
            "min_dcf": self.min_dcf,
            "actual_dcf": self.actual_dcf,
            "costs": asdict(self.costs),
            "search": {
                "log10_threshold": self.log10_threshold,
                "pooled": self.search_is_pooled,
                "by_size": [
                    asdict(rates) | {"within_rank": dict(zip(map(str, RANKS), rates.within_rank, strict=True))}
                    for rates in self.search
                ],
            },
        }

    def write_plot_data(self, folder: Path, *, force: bool = False, inputs: Sequence[Path] = ()) -> list[Path]:
        """Writes one table for each plot. The DET and ROC curves share theirs."""
        edges, same, different = curves.distributions(self.stated)
        tables: dict[str, dict[str, Any]] = {
            "det-roc": curves.error_rates(self.stated)._asdict(),
            "tippett": curves.tippett(self.stated)._asdict(),
            "distributions": {
                "from_log10_lr": edges[:-1],
                "to_log10_lr": edges[1:],
                "same_density": same,
                "different_density": different,
            },
            "pav": curves.pav(self.stated)._asdict(),
            "ece": curves.cross_entropy(self.stated)._asdict(),
        }
        if self.zoo:
            tables["zoo"] = self.zoo._asdict() | {"speaker": np.array(self.speaker_names)[self.zoo.speaker]}
        paths = [folder / f"{name}.tsv" for name in tables]
        for path, table in zip(paths, tables.values(), strict=True):
            rows = zip(*(column.tolist() for column in table.values()), strict=True)
            write_table(path, list(table), rows, force=force, inputs=inputs)
        return paths

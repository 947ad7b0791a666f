"""Sensitivity tests of an evaluative comparison, for its examiner and for whoever receives its bundle."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from engine.casework.context import Context
from engine.casework.evaluative.derived import TESTED, save_sensitivity_tests, sensitivity_tests
from engine.domain.progress import Progress, silent
from engine.domain.sensitivity import SensitivityTest, Variation
from engine.store import comparisons, exhibits, ledger

if TYPE_CHECKING:
    from engine.casework.evaluative.variations import VariedComparison


class Sensitivity:
    """Every test is kept and logged, and the comparison's report prints it. None changes the result."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store

    def all(self, comparison_id: str) -> tuple[SensitivityTest, ...]:
        """Returns a comparison's tests, oldest first."""
        with self._store.reading() as db:
            key = comparisons.result(db, comparison_id).id
            return sensitivity_tests(db, ledger.inputs(db, key)[0].exhibit_id, key)

    def run(self, comparison_id: str, variation: Variation, progress: Progress = silent) -> SensitivityTest:
        """Runs one test. Unlike a comparison, it goes on outside the validation's limits, and says that it did."""
        return self._run(comparison_id, progress, lambda varied: [varied.test(variation)])[0]

    def run_standard(self, comparison_id: str, progress: Progress = silent) -> Sequence[SensitivityTest]:
        """Gives the LR from each half of each side's speech, and with each of the population's speakers left out."""
        return self._run(comparison_id, progress, lambda varied: [*varied.halves(), *varied.each_left_out()])

    def _run(
        self, comparison_id: str, progress: Progress, work: Callable[[VariedComparison], list[SensitivityTest]]
    ) -> list[SensitivityTest]:
        from engine.casework.evaluative.variations import VariedComparison

        varied = VariedComparison(self._context, comparison_id, progress)
        tests, result, exhibit = work(varied), varied.result, varied.pair.questioned.exhibit
        details = {"case": result.case_id, "comparison": result.id, "sha256": exhibit.facts.sha256}
        with self._context.change(TESTED, varied.system.fingerprint, **details, tests=len(tests)) as change:
            save_sensitivity_tests(change.db, exhibits.get(change.db, exhibit.id), result.id, tests)
        return tests

"""An evaluative report's appendix: the LR before its bounds, and the sensitivity tests."""

from collections.abc import Sequence

from engine.domain.comparisons import EvaluativeReport
from engine.domain.sensitivity import SensitivityTest, condensed
from engine.domain.wording import Wording, lr_number, lr_range
from engine.report.layout import SMALL, Cell, Flow
from engine.report.parts import columns, labelled
from engine.report.scale import step_of
from engine.report.template_keys import Grade


def appendix(flow: Flow, report: EvaluativeReport, say: Wording) -> None:
    lr, interval = report.comparison.lr, report.comparison.unbounded_log10_interval
    flow.paragraph(say("appendix.about"), keep=True)
    flow.facts(
        labelled(
            say,
            stated=lr_number(lr.log10),
            bounds=lr_range(lr.log10_bounds, say),
            unbounded=lr_number(lr.unbounded_log10),
            unbounded_interval=lr_range(interval, say) if interval else say("word.not_recorded"),
        )
    )
    flow.label(say("sensitivity.heading"))
    flow.paragraph(say("sensitivity.about" if report.sensitivity else "sensitivity.none"), space=1)
    if rows := [_row(test, say) for test in condensed(report.sensitivity)]:
        flow.table(columns(say, "change", "lr", "unbounded"), rows, (60, 18, 22))
    if count := sum(test.in_turn for test in report.sensitivity):
        flow.paragraph(say("sensitivity.in_turn", count=count), SMALL)
    if count := report.other_sensitivity_tests:
        flow.paragraph(say("sensitivity.elsewhere", count=count))


def is_sensitive(report: EvaluativeReport, scale: Sequence[Grade]) -> bool:
    """Tells whether any test gives less support than the result does, or support for the other proposition."""
    stated = step_of(report.comparison.lr.log10, scale)
    steps = (step_of(test.lr.log10, scale) for test in report.sensitivity if test.lr)
    return any(step * stated < stated**2 if stated else step != 0 for step in steps)


def _row(test: SensitivityTest, say: Wording) -> list[Cell]:
    change = test.change, test.reason, *test.outside
    if test.lr is None:
        return [change, say("history.no_result"), ""]
    return [change, lr_number(test.lr.log10), lr_number(test.lr.unbounded_log10)]

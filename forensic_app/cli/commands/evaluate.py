"""`voxcase evaluate`: validation figures from any labelled score file."""

from __future__ import annotations

import math
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from engine import SOFTWARE
from forensic_app.cli.options import FILE, OUT_FOLDER, FileEnding, force_option, json_option
from forensic_app.cli.output import notice, print_json, print_notices, say_lines

if TYPE_CHECKING:
    from engine.report.evaluation import Evaluation


@click.command()
@click.argument("scores", type=FILE)
@click.option("--column", help="The column of scores. [log10_lr, llr, score or lr]")
@click.option("--scale", type=click.Choice(["log10", "ln", "lr"]), help="What the scores are. [by the column's name]")
@click.option("--label", default="same", show_default=True, help="The column that is 1 for the same speaker, else 0.")
@click.option("--prior", default=0.01, show_default=True, help="The prior of the same speaker, for the DCF.")
@click.option("--miss-cost", default=1.0, show_default=True, help="For the DCF.")
@click.option("--false-alarm-cost", default=1.0, show_default=True, help="For the DCF.")
@click.option("--threshold", default=10.0, show_default=True, help="The LR at which a search offers someone.")
@json_option("Print the figures as JSON.")
@click.option("--data", type=OUT_FOLDER, help="Write each plot's data to this folder.")
@click.option("--report", type=FileEnding(".pdf"), help="Write a PDF with the figures and plots.")
@click.option("--template", default="validation", show_default=True, help="The PDF's template: a name or a file.")
@force_option
def evaluate(
    scores: Path,
    column: str | None,
    scale: str | None,
    label: str,
    prior: float,
    miss_cost: float,
    false_alarm_cost: float,
    threshold: float,
    as_json: bool,
    data: Path | None,
    report: Path | None,
    template: str,
    force: bool,
) -> None:
    """Measure accuracy and calibration from labelled scores."""
    from engine.report.evaluation import Evaluation
    from engine.report.score_files import read_scores
    from engine.scoring.metrics import Costs

    if not 0 < threshold < math.inf:
        raise click.BadParameter("give a likelihood ratio above 0, such as 10.", param_hint="--threshold")
    costs = Costs(prior, miss_cost, false_alarm_cost)
    labelled = read_scores(scores, column, scale, label)
    print_notices(labelled.notices)
    evaluation = Evaluation.of_scores(labelled, costs, math.log10(threshold))
    if data:
        written = evaluation.write_plot_data(data, force=force, inputs=[scores])
        notice(f"Wrote {', '.join(path.name for path in written)} to {data}.")
    if report:
        from engine.report.validation import ValidationReport, render_validation_report
        from engine.runtime.output_kinds import PDF
        from engine.runtime.outputs import Output

        content = ValidationReport(scores.name, datetime.now(UTC), SOFTWARE, ((scores.name, evaluation),))
        Output(report, PDF, force).write(render_validation_report(content, template))
        notice(f"Wrote {report}.")
    if as_json:
        print_json(evaluation.as_json())
    else:
        say_lines(_lines(evaluation))


def _lines(evaluation: Evaluation) -> Iterator[str]:
    from engine.domain.wording import cost, lr_number, percent
    from engine.scoring.search_metrics import RANKS

    validation, metrics, costs = evaluation.validation, evaluation.validation.metrics, evaluation.costs
    settings = f"prior {costs.prior_same:g}, miss cost {costs.miss:g}, false-alarm cost {costs.false_alarm:g}"
    yield validation.description
    for name, value in (
        ("Same-speaker trials", f"{len(validation.same_log10_lr):,}"),
        ("Different-speaker trials", f"{len(validation.different_log10_lr):,}"),
        ("Left out, with no score", f"{evaluation.unscored:,}"),
        ("Cllr", cost(metrics.cllr)),
        ("Cllr-min", cost(metrics.cllr_min)),
        ("EER", f"{100 * metrics.eer:.2f} %"),
        ("Same speaker, LR below 1", percent(metrics.misleading_same)),
        ("Different, LR above 1", percent(metrics.misleading_different)),
        ("Minimum DCF", f"{cost(evaluation.min_dcf)} ({settings})"),
        ("Actual DCF", cost(evaluation.actual_dcf)),
    ):
        yield f"{name:26}{value}"
    if evaluation.search:
        pooled = ", modelled by treating trials as independent" if evaluation.search_is_pooled else ""
        yield f"\nSearch, with a threshold of LR {lr_number(evaluation.log10_threshold)}{pooled}:"
        yield "".join(f"{name:>14}" for name in ("People", *(f"Top {k}" for k in RANKS), "Misses", "False alarms"))
        for rates in evaluation.search:
            shares = *rates.within_rank, rates.miss, rates.false_alarm
            yield f"{rates.people:14,}" + "".join(f"{percent(share):>14}" for share in shares)


COMMANDS = [evaluate]

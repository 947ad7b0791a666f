"""Lesson 2. Thresholds: each one trades false acceptances against false rejections."""

from dataclasses import replace

import numpy as np

from engine.domain.figures import Figure, Ink, Mark, Series, Shape
from engine.domain.wording import lr_number, percent
from engine.lessons import charts
from engine.lessons.context import LessonContext
from engine.lessons.scene import Panel, Scene
from engine.lessons.speakers import Speakers, stratum_of
from engine.scoring.metrics import Costs, Tally
from engine.scoring.plots import det_figure

STAKES = {
    "equal": Costs(0.5),
    "acceptance_10": Costs(0.5, false_alarm=10),
    "acceptance_100": Costs(0.5, false_alarm=100),
    "rejection_10": Costs(0.5, miss=10),
}


def scene(context: LessonContext, panel: Panel) -> Scene:
    speakers, say = Speakers.chosen(context, panel), panel.say
    costs = STAKES[panel.choice("stakes", {key: say(f"stakes.{key}") for key in STAKES}, "equal")]
    validation, tally = context.once(stratum_of, speakers).validation, context.once(_tally, speakers)
    x = charts.lr_axis(panel.wording("plot.lr"), -5, 5)
    threshold = panel.dragged("threshold", x, 0.0)
    rates = tally.error_rates_at(np.array([threshold]))
    panel.state(
        threshold=lr_number(threshold),
        rejections=percent(rates[0].item()),
        acceptances=percent(rates[1].item()),
        cost=f"{costs.of(*rates).item():.2f}",
        least_cost=f"{tally.min_dcf(costs):.2f}",
        wisest=lr_number(costs.log10_threshold),
        eer=percent(tally.eer()),
        different_pairs=f"{tally.different.sum():,}",
    )
    grid = np.sort(np.append(charts.grid_on(x), threshold))
    same, different = (
        np.interp(grid, charts.grid_on(x), charts.density(values, x))
        for values in (validation.same_log10_lr, validation.different_log10_lr)
    )
    y = replace(charts.plain_axis(say("y"), 0, 1.15 * max(same.max(), different.max())), ticks=())
    below, above = grid <= threshold, grid >= threshold
    series = (
        Series(say("same"), grid, same, Ink.SAME),
        Series(say("different"), grid, different, Ink.DIFFERENT),
        Series("", grid[below], same[below], Ink.SAME, Shape.AREA),
        Series("", grid[above], different[above], Ink.DIFFERENT, Shape.AREA),
        charts.upright(say("wisest"), costs.log10_threshold, y.high, Ink.REFERENCE),
    )
    curves = Figure(say("figure"), x, y, series, Mark(say("mark"), threshold))
    det = det_figure(tally, threshold, panel.wording)
    assert det.mark
    det = replace(
        det,
        title=say("det"),
        series=(replace(det.series[0], label=""), det.series[1]),
        mark=replace(det.mark, label=say("mark")),
    )
    readouts = {"acceptances": Ink.DIFFERENT, "rejections": Ink.SAME, "cost": None}
    return panel.scene("errors" if rates[1].item() else "no_acceptance", readouts, [curves, det])


def _tally(context: LessonContext, speakers: Speakers) -> Tally:
    validation = context.once(stratum_of, speakers).validation
    return Tally.of(validation.same_log10_lr, validation.different_log10_lr)

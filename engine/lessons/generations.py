"""Lesson 8. Generations of methods, side by side on the same trials."""

from dataclasses import dataclass, replace

import numpy as np

from engine.domain.errors import VoxcaseError
from engine.domain.figures import Figure
from engine.domain.method_scores import DURATIONS, MethodComparison
from engine.domain.wording import Wording, cost, percent
from engine.lessons.charts import counted
from engine.lessons.context import LessonContext
from engine.lessons.scene import Grid, Panel, Scene
from engine.methods.method_scores import load_method_scores
from engine.scoring.metrics import Costs, Tally, cllr
from engine.scoring.plots import det_figure

_PEOPLE = ("both", "male", "female")


@dataclass(frozen=True, slots=True, eq=False)
class MethodMetrics:
    tally: Tally
    eer: float
    min_dcf: float
    cllr: float
    """Of the bounded LRs."""


def scene(context: LessonContext, panel: Panel) -> Scene:
    say, comparison = panel.say, context.once(_comparison)
    methods = comparison.methods
    names = {each.name: _own_words(panel.wording, "name", each.name) or each.title for each in methods}
    chosen = list(names).index(panel.choice("method", names, methods[0].name))
    duration = panel.choice("duration", {"": say("any_duration"), **{key: key for key in DURATIONS}}, "")
    people = panel.choice("people", {key: panel.wording(f"people.{key}") for key in _PEOPLE}, "both")
    standings, titles = context.once(_standings, duration, people), list(names.values())
    best, worst = (extreme(range(len(methods)), key=lambda at: standings[at].eer) for extreme in (min, max))
    panel.state(
        about=_own_words(panel.wording, "about", methods[chosen].name) or f"{methods[chosen].title}.",
        eer=percent(standings[chosen].eer),
        best=titles[best],
        best_eer=percent(standings[best].eer),
        best_cllr=cost(standings[best].cllr),
        worst=titles[worst],
        worst_eer=percent(standings[worst].eer),
        same_pairs=f"{standings[0].tally.same.sum():,}",
        different_pairs=f"{standings[0].tally.different.sum():,}",
    )
    rows = tuple(
        (
            title,
            percent(each.eer),
            cost(each.min_dcf),
            cost(each.cllr),
            say("speed", times=counted(method.times_real_time)),
        )
        for title, each, method in zip(titles, standings, methods, strict=True)
    )
    header = tuple(say(f"column.{key}") for key in ("method", "eer", "min_dcf", "cllr", "speed"))
    return panel.scene("method", {}, [_curves(panel, titles, standings, chosen)], grid=Grid(header, rows, chosen))


def _comparison(_: LessonContext) -> MethodComparison:
    return load_method_scores()


def _standings(context: LessonContext, duration: str, people: str) -> list[MethodMetrics]:
    comparison = context.once(_comparison)
    trials = comparison.trials
    chosen = trials.lasting(duration) if duration else np.ones(len(trials.female), bool)
    if people != "both":
        chosen &= trials.female == (people == "female")
    same, different = chosen & trials.same, chosen & ~trials.same
    if not (same.any() and different.any()):
        raise VoxcaseError("The methods were not compared on such speakers at this length. Choose others.")
    standings = []
    for method in comparison.methods:
        tally, stated = (
            Tally.of(method.log10_lr[same], method.log10_lr[different]),
            method.log10_lr.clip(*method.log10_bounds),
        )
        standings.append(
            MethodMetrics(tally, tally.eer(), tally.min_dcf(Costs()), cllr(stated[same], stated[different]))
        )
    return standings


def _curves(panel: Panel, titles: list[str], standings: list[MethodMetrics], chosen: int) -> Figure:
    """The trials are the same, so every method's figure has the same axes."""
    figures = [det_figure(each.tally, say=panel.wording) for each in standings]
    curves = (
        replace(figure.series[0], label=title, variant=place, bold=place == chosen)
        for place, (title, figure) in enumerate(zip(titles, figures, strict=True))
    )
    return replace(figures[0], title=panel.say("figure"), series=(*curves, replace(figures[0].series[1], label="")))


def _own_words(wording: Wording, group: str, method: str) -> str:
    """Returns nothing for a method that the wording does not know."""
    return wording(key) if (key := f"generations.{group}.{method}") in wording.phrases else ""

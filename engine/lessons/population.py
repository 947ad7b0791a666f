"""Lesson 6. The wrong population, and uncalibrated scores: the same scores, turned into LRs in four ways."""

from dataclasses import replace

import numpy as np

from engine.domain.arrays import Floats
from engine.domain.figures import Figure, Ink, Series, Shape
from engine.domain.voiceprints import WIDEBAND_HZ
from engine.domain.voices import Sex
from engine.domain.wording import cost, percent
from engine.lessons import charts
from engine.lessons.context import LessonContext
from engine.lessons.scene import Panel, Scene
from engine.lessons.speakers import Speakers, good_recordings, held_out, trials_between, trials_of
from engine.scoring.metrics import LN10, Tally
from engine.scoring.quality import BANDWIDTH
from engine.scoring.trials import Trials

WAYS = ("right", "other_sex", "studio", "raw")
_TELLING_LOG10_LR = 1.0


def scene(context: LessonContext, panel: Panel) -> Scene:
    say = panel.say
    way = panel.choice("way", {way: say(f"way.{way}") for way in WAYS}, "right")
    speakers = Speakers.chosen(context, panel)
    tally, right = (context.once(_tally, speakers, each) for each in (way, "right"))
    for prefix, each in (("", tally), ("right_", right)):
        misses, false_alarms = each.error_rates_at(np.array([-_TELLING_LOG10_LR, _TELLING_LOG10_LR]))
        facts = {
            "cllr": cost(each.cross_entropy()),
            "accused": percent(false_alarms[1]),
            "cleared": percent(misses[0]),
            "eer": percent(each.eer()),
        }
        panel.state(**{prefix + key: text for key, text in facts.items()})
    other = Sex.FEMALE if speakers.sex is Sex.MALE else Sex.MALE
    panel.state(others=panel.wording(f"people.{other.name.lower()}").lower(), alike=panel.facts["sex"].lower())
    tippett = charts.tippett(tally, None if way == "right" else right, say("rightly"), panel.wording)
    readouts = {"accused": Ink.DIFFERENT, "cleared": Ink.SAME, "cllr": None}
    return panel.scene(
        way, readouts, [_taught_figure(context, panel, speakers, way), replace(tippett, title=say("given"))]
    )


def taught(context: LessonContext, speakers: Speakers, way: str) -> Trials:
    """Returns the pairs that a calibration learns from."""
    fit, like_the_case = context.system.fit, context.once(trials_of, speakers)
    alike, good = speakers.of_sex(fit.views), good_recordings(fit.views)
    if way == "studio":
        studio = alike & good & (fit.views.conditions[:, BANDWIDTH] > WIDEBAND_HZ)
        return trials_between(fit, studio, studio)
    if way == "other_sex":
        strangers = trials_between(fit, ~alike & good, alike & speakers.calls(fit.views), across_sexes=True)
        return Trials.joined([like_the_case[like_the_case.same], strangers])
    return like_the_case


def _tally(context: LessonContext, speakers: Speakers, way: str) -> Tally:
    """Tallies the pairs that are like the case's, with no bound."""
    tested = context.once(trials_of, speakers)
    log10_lr = (
        tested.scores / LN10
        if way == "raw"
        else held_out(context.system.fit, context.once(taught, speakers, way), tested)
    )
    return Tally.of(log10_lr[tested.same], log10_lr[~tested.same])


def _taught_figure(context: LessonContext, panel: Panel, speakers: Speakers, way: str) -> Figure:
    say, real, told = panel.say, context.once(trials_of, speakers), context.once(taught, speakers, way)
    low = min(float(np.quantile(each.scores[~each.same], 0.005)) for each in (real, told))
    high = max(float(np.quantile(each.scores[each.same], 0.999)) for each in (real, told))
    x = charts.plain_axis(say("x"), low, high + 0.06 * (high - low))

    def curves(trials: Trials) -> list[Floats]:
        return [charts.density(trials.scores[kind], x) for kind in (trials.same, ~trials.same)]

    grid, (same, different) = charts.grid_on(x), curves(told)
    series = [
        Series(say("same"), grid, same, Ink.SAME, Shape.AREA),
        Series(say("strangers" if way == "other_sex" else "different"), grid, different, Ink.DIFFERENT, Shape.AREA),
    ]
    if told is not real:
        labels = "", say("real")
        series += [Series(label, grid, y, Ink.REFERENCE) for label, y in zip(labels, curves(real), strict=True)]
    y = replace(charts.plain_axis(say("y"), 0, 1.1 * max(each.y.max() for each in series)), ticks=())
    if way == "raw":
        series.append(charts.upright(say("zero"), min(max(0, x.low), x.high), y.high, Ink.REFERENCE))
    return Figure(say("untaught" if way == "raw" else "taught"), x, y, tuple(series))

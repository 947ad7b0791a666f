"""Lesson 5. Searching a large database: chance hits grow with it."""

import math

import numpy as np

from engine.domain.figures import Axis, Figure, IconArray, Ink, Mark, Series
from engine.domain.searches import LEAD_CHANCE_SHARE, LEAD_LOG10_LR
from engine.domain.wording import percent
from engine.lessons.charts import counted
from engine.lessons.context import LessonContext
from engine.lessons.scene import Panel, Scene
from engine.lessons.speakers import Speakers, stratum_of
from engine.scoring.chance import ChanceEstimate

_SIZES = (*(step * 10**power for power in range(1, 6) for step in (1, 2, 5)), 1_000_000)
_HIT_LRS = (10, 30, 100, 300, 1000, 3000, 10_000)
_MOST_DRAWN = 5000


def scene(context: LessonContext, panel: Panel) -> Scene:
    say = panel.say
    size = panel.slider("size", {size: f"{size:,}" for size in _SIZES}, 1000)
    stratum = context.once(stratum_of, Speakers.chosen(context, panel))
    stated = [lr for lr in _HIT_LRS if math.log10(lr) <= max(stratum.log10_bounds[1], LEAD_LOG10_LR)]
    least = math.log10(panel.choice("hit", {lr: say("hit", lr=f"{lr:,}") for lr in stated}, _HIT_LRS[0]))
    hits = ChanceEstimate(stratum.null, size, voices=1).hits(least)
    rate = hits.expected / size
    panel.state(
        lr=f"{10**least:,.0f}",
        hits=counted(hits.expected),
        basis=say("modelled" if hits.modelled else "counted"),
        one_in=counted(1 / rate),
        any=percent(min(-math.expm1(size * math.log1p(-rate)), 0.999)),
        found=percent(float(np.mean(stratum.validation.same_log10_lr >= least))),
        limit=f"{LEAD_CHANCE_SHARE:g}",
    )
    if hits.expected > 7:
        panel.state(any=panel.wording("amount.over", amount=panel.facts["any"]))
    drawn = min(round(hits.expected), _MOST_DRAWN)
    people = np.roll(np.append(0, np.ones(drawn, int)), drawn * 3 // 5)
    groups = (say("caller"), Ink.SAME), (say("innocent"), Ink.DIFFERENT)
    crowd = IconArray(say("list" if drawn < _MOST_DRAWN else "part_of_list", drawn=f"{drawn:,}"), groups, people)
    readouts = {"hits": Ink.DIFFERENT, "any": Ink.DIFFERENT, "found": Ink.SAME}
    headline = "few" if hits.expected < LEAD_CHANCE_SHARE else "many"
    return panel.scene(headline, readouts, [_growth(panel, rate, size), crowd])


def _growth(panel: Panel, rate: float, size: int) -> Figure:
    x = Axis(panel.say("x"), 0.7, 6.5, tuple((power, f"{10**power:,}") for power in range(1, 7)))
    y = Axis(panel.say("y"), -3, 5, tuple((power, counted(10.0**power)) for power in range(-3, 6)))
    sizes = np.linspace(1, 6, 51)
    hits = np.clip(np.append(sizes, math.log10(size)) + math.log10(rate), y.low, y.high)
    series = (
        Series(panel.say("curve"), sizes, hits[:-1], Ink.DIFFERENT),
        Series(panel.say("limit"), np.array([x.low, x.high]), np.full(2, math.log10(LEAD_CHANCE_SHARE)), Ink.REFERENCE),
    )
    return Figure(panel.say("figure"), x, y, series, Mark(panel.say("mark"), math.log10(size), float(hits[-1])))

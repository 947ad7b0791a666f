"""Lesson 4. The prosecutor's fallacy: prior, LR and posterior as a crowd."""

import numpy as np

from engine.domain.figures import IconArray, Ink
from engine.domain.wording import lr_number, percent, stated_times
from engine.lessons.charts import counted
from engine.lessons.context import LessonContext
from engine.lessons.scene import Panel, Scene

_OTHERS = (1, 10, 50, 100, 500, 1000, 2000, 5000, 10_000)
_LRS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000)
_CALLER, _ALIKE, _REST = range(3)


def scene(context: LessonContext, panel: Panel) -> Scene:
    say, of_case = panel.say, context.case(panel.settings).bounded_log10(0)
    others = panel.slider("others", {count: f"{count:,}" for count in _OTHERS}, 1000)
    lrs: dict[float, str] = {lr: f"{lr:,}" for lr in _LRS}
    start = 100.0
    if (stated := float(stated_times(of_case))) > 1 and of_case > 0:
        start, lrs[stated] = stated, say("of_case", lr=lr_number(of_case))
    lr = panel.slider("lr", dict(sorted(lrs.items())), start)
    alike = others / lr
    panel.state(
        lr=f"{lr:,g}",
        everyone=f"{others + 1:,}",
        alike=counted(alike),
        prior=percent(1 / (1 + others)),
        posterior=percent(1 / (1 + alike)),
        fallacy=percent(lr / (1 + lr)),
    )
    groups = (say("caller"), Ink.SAME), (say("alike"), Ink.DIFFERENT), (say("rest"), Ink.REFERENCE)
    people = np.repeat([_CALLER, _ALIKE, _REST], [1, round(alike), others - round(alike)])
    people = people[np.random.default_rng(4).permutation(len(people))]
    before = IconArray(say("before"), groups, people)
    after = IconArray(say("after" if round(alike) else "after_alone"), groups[:_REST], people[people != _REST])
    readouts = {"prior": Ink.REFERENCE, "lr": None, "posterior": Ink.SAME, "fallacy": Ink.DIFFERENT}
    return panel.scene("even" if others == 1 else "crowd" if round(alike) else "alone", readouts, [before, after])

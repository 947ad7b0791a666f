"""Lesson 7. Ear against machine: both hear the same clips, and both are scored by Cllr."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np

from engine.audio.telephone import Line, at_level, transmit
from engine.domain.arrays import Floats, Samples
from engine.domain.errors import Refusal, VoxcaseError
from engine.domain.figures import Axis, Figure, Ink, Series, Shape
from engine.domain.wording import cost, lr_number
from engine.lessons import charts
from engine.lessons.context import LessonContext
from engine.lessons.material import CorpusEntry, voiceprint_of
from engine.lessons.scene import Ballot, Grid, Panel, Scene
from engine.scoring.metrics import bits_lost, cllr
from engine.systems.simulation import excerpt

PAIRS, QUIZZES = 8, 10
ANSWERS = np.log10([1 / 300, 1 / 30, 1 / 5, 1, 5, 30, 300])
"""The middle of the verbal scale's first three steps, each way."""
_NO_HANDS = ((0,) * len(ANSWERS),) * PAIRS
_KNOWN_S, _QUESTIONED_S = 8, 5
_LINE = Line(codec="gsm", snr_db=12)
_ATTEMPTS = 12
_FEWEST_SUSPECTS = 3
"""Where this many speakers have two recordings, the suspects are all among them."""


@dataclass(frozen=True, slots=True, eq=False)
class Pair:
    known: Samples
    questioned: Samples
    same: bool
    one_recording: bool
    """True where both clips had to come from one recording, which makes the pair too easy."""
    log10_lr: float
    """The machine's, bounded."""


@dataclass(frozen=True, slots=True)
class QuizCosts:
    """Cllr, over the pairs that the class answered."""

    listener: float
    """Of one hand picked at random for each pair."""
    together: float
    """Of the mean of the hands' log LRs."""
    machine: float


def pair_of(context: LessonContext, quiz: int, place: int) -> Pair:
    """A quiz is always the same. The class cannot count on half of its pairs being of one speaker."""
    plan, entries = np.random.default_rng([7, quiz]), context.material.entries
    sexes = {entry.speaker: entry.sex for entry in entries}
    rivalled = [name for name, sex in sexes.items() if list(sexes.values()).count(sex) > 1]
    if not rivalled:
        raise VoxcaseError("The quiz needs recordings of at least two speakers of one sex.")
    twice = [name for name in rivalled if sum(entry.speaker == name for entry in entries) > 1]
    same = plan.permutation(PAIRS)[place] < plan.integers(PAIRS // 2 - 1, PAIRS // 2 + 2)
    suspects = plan.permutation(twice if len(twice) >= _FEWEST_SUSPECTS else rivalled).tolist()
    rng = np.random.default_rng([quiz, place])
    for speaker in islice(cycle(suspects), place, place + _ATTEMPTS):
        theirs = [entry for entry in entries if entry.speaker == speaker]
        known = theirs[rng.integers(len(theirs))]
        rivals = [entry for entry in entries if entry.sex == known.sex and entry.speaker != speaker]
        callers = ([entry for entry in theirs if entry != known] or theirs) if same else rivals
        with suppress(Refusal):
            return _pair(context, known, callers[rng.integers(len(callers))], rng)
    raise VoxcaseError("These recordings are too short or too noisy for the quiz. Give each 15 s of clear speech.")


def _pair(context: LessonContext, suspect: CorpusEntry, caller: CorpusEntry, rng: np.random.Generator) -> Pair:
    first, second = context.heard(suspect).samples, context.heard(caller).samples
    if suspect == caller:
        first, second = np.array_split(first, 2)
    known = np.clip(at_level(excerpt(first, _KNOWN_S, rng), 0.05), -1, 1)
    questioned = transmit(excerpt(second, _QUESTIONED_S, rng), _LINE, rng)
    scores = context.compare(
        voiceprint_of(context.system, known), voiceprint_of(context.system, questioned), suspect.sex
    )
    return Pair(known, questioned, suspect.speaker == caller.speaker, suspect == caller, scores.bounded_log10(0))


def marking(
    same: Sequence[bool], hands: Sequence[Sequence[int]], machine_log10_lr: Sequence[float]
) -> QuizCosts | None:
    """Marks the quiz, or returns None until pairs of both kinds have been answered.

    Each pair weighs the same, however many hands went up.
    """
    truth, machine = np.array(same, bool), np.array(machine_log10_lr)
    if truth.all() or not truth.any():
        return None
    shares = np.array(hands) / np.sum(hands, axis=1, keepdims=True)
    lost, pooled = (shares * bits_lost(np.where(truth[:, None], ANSWERS, -ANSWERS))).sum(axis=1), shares @ ANSWERS
    listener = float(lost[truth].mean() + lost[~truth].mean()) / 2
    return QuizCosts(listener, cllr(pooled[truth], pooled[~truth]), cllr(machine[truth], machine[~truth]))


def scene(context: LessonContext, panel: Panel) -> Scene:
    say = panel.say
    number = panel.choice("quiz", {number: str(number) for number in range(1, QUIZZES + 1)}, 1)
    answers = tuple((say(f"answer.{step}"), lr_number(value)) for step, value in enumerate(ANSWERS))
    blank = Ballot(f"ballot {number}", answers, _NO_HANDS)
    ballot: Ballot = panel.settings.get(blank.key, blank)
    place, hands = ballot.pair, ballot.hands
    revealed = range(PAIRS) if panel.settings.get("reveal_all") else sorted(ballot.revealed)
    pairs = {at: context.once(pair_of, number, at) for at in (*revealed, place)}
    pooled = {at: float(np.average(ANSWERS, weights=counts)) for at, counts in enumerate(hands) if any(counts)}
    marked = [at for at in revealed if at in pooled]
    marks = marking(
        [pairs[at].same for at in marked], [hands[at] for at in marked], [pairs[at].log10_lr for at in marked]
    )
    pair, waiting = pairs[place], say("waiting")
    panel.state(
        pair=str(place + 1),
        pairs=str(PAIRS),
        truth=_truth(panel, pair),
        machine_lr=lr_number(pair.log10_lr),
        class_lr=lr_number(pooled.get(place, 0)),
        listener=cost(marks.listener) if marks else waiting,
        together=cost(marks.together) if marks else waiting,
        machine=cost(marks.machine) if marks else waiting,
        voices=say("synthetic" if context.material.synthetic else "own"),
    )
    if len(revealed) == PAIRS:
        by_kind = (np.array([each.log10_lr for each in pairs.values() if each.same == kind]) for kind in (True, False))
        panel.state(machine_on_all=cost(cllr(*by_kind)))
    rows = (
        (
            str(at + 1),
            _truth(panel, pairs[at]),
            lr_number(pairs[at].log10_lr),
            lr_number(pooled[at]) if at in pooled else waiting,
        )
        for at in revealed
    )
    return panel.scene(
        "listen" if place not in revealed else "answered" if place in pooled else "unanswered",
        {"listener": Ink.DIFFERENT, "together": Ink.DIFFERENT, "machine": Ink.SAME},
        [_figure(panel, {at: pairs[at] for at in revealed}, {at: pooled[at] for at in marked})],
        sounds={say("hear_suspect"): pair.known, say("hear_caller"): pair.questioned},
        ballot=ballot,
        grid=Grid(tuple(say(f"column.{key}") for key in ("pair", "truth", "machine", "class")), tuple(rows)),
    )


def _truth(panel: Panel, pair: Pair) -> str:
    return panel.say("truth.one_recording" if pair.one_recording else "truth.same" if pair.same else "truth.different")


def _figure(panel: Panel, revealed: Mapping[int, Pair], pooled: Mapping[int, float]) -> Figure:
    """Returns a bar up or down from an LR of 1, for each answer."""
    say, machine = panel.say, {at: pair.log10_lr for at, pair in revealed.items()}
    kinds = {at: say("tick.same" if pair.same else "tick.different", pair=at + 1) for at, pair in revealed.items()}
    x = Axis(say("x"), -0.5, PAIRS - 0.5, tuple((at, kinds.get(at, str(at + 1))) for at in range(PAIRS)))
    reach = max([3, *(math.ceil(abs(value)) for value in machine.values())])
    series = [Series("", np.array([x.low, x.high]), np.zeros(2), Ink.REFERENCE)]
    for name, answers, ink, aside in (("class", pooled, Ink.DIFFERENT, -0.1), ("machine", machine, Ink.SAME, 0.1)):
        places: Floats = np.array(list(answers), float) + aside
        values = np.array(list(answers.values()), float)
        series += [
            Series("", np.full(2, at), np.array([0, top]), ink, bold=True)
            for at, top in zip(places, values, strict=True)
        ]
        series.append(Series(say(f"column.{name}"), places, values, ink, Shape.POINTS, bold=True))
    return Figure(say("figure"), x, charts.lr_axis(panel.wording("plot.lr"), -reach, reach), tuple(series))

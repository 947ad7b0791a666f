"""What the steps of a comparison share."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

from PySide6.QtCore import Signal

from engine.domain.comparisons import Propositions
from engine.domain.drafts import ComparisonResult
from engine.domain.populations import Selection, ValidationPlan
from engine.domain.wording import lr_text
from forensic_app.gui.desk import Desk
from forensic_app.gui.text import tr
from forensic_app.gui.views import View
from forensic_app.gui.widgets.controls import Part, column, label, row


class Stage(IntEnum):
    PROPOSITIONS = 0
    POPULATION = 1
    VALIDATION = 2
    RESULT = 3
    REPORT = 4


SAME, DIFFERENT = tr("Proposition A: the same speaker"), tr("Proposition B: different speakers")
STAGES = {
    Stage.PROPOSITIONS: tr("Propositions"),
    Stage.POPULATION: tr("Population"),
    Stage.VALIDATION: tr("Validation"),
    Stage.RESULT: tr("Result"),
    Stage.REPORT: tr("Report"),
}


@dataclass(eq=False)
class Examination:
    """What the examiner has chosen so far. The workspace keeps it from the moment that it is compared."""

    voice_id: str = ""
    suspect_id: str = ""
    propositions: Propositions | None = None
    """None until the template's have been read."""
    selection: Selection | None = None
    validation_id: str | None = None
    relevance: str = ""
    plan: ValidationPlan | None = None
    """The last one that was run, whose options the population is heard with."""
    result: ComparisonResult | None = None

    @property
    def is_stated(self) -> bool:
        stated = self.propositions
        return bool(stated and stated.same and stated.different and stated.population)

    @property
    def question(self) -> object:
        return self.voice_id, self.suspect_id, self.propositions, self.validation_id, self.relevance

    @property
    def furthest(self) -> Stage:
        if self.result:
            reportable = self.result.lr and self.result.is_evaluative and self.result.suspect_id
            return Stage.REPORT if reportable else Stage.RESULT
        return Stage.VALIDATION if self.voice_id and self.suspect_id else Stage.PROPOSITIONS

    def revise(self, **choices: object) -> None:
        """A result answers only the question that it was asked, so it leaves the path when a choice changes."""
        for name, value in choices.items():
            if getattr(self, name) != value:
                setattr(self, name, value)
                self.result = None


class Step(View):
    revised = Signal()
    wants = Signal(int)
    """A stage to show."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.work = Examination()

    def revise(self, **choices: object) -> None:
        self.work.revise(**choices)
        self.sync()
        self.revised.emit()

    def is_running(self, title: str) -> bool:
        return any(job.title == title for job in self.desk.jobs.shown)

    def arrange(self, advice: str, body: Part, *buttons: Part) -> None:
        """The body takes all the height between the advice and the buttons."""
        layout = column(*([label(advice, "muted")] if advice else []), body, row(*buttons))
        layout.setStretch(layout.count() - 2, 1)
        self.setLayout(layout)


def first_unmet(needs: Mapping[str, object]) -> str:
    return next((text for text, met in needs.items() if not met), "")


def pair_text(result: ComparisonResult) -> str:
    return tr(
        "{exhibit} · {voice} against {suspect}", exhibit=result.exhibit, voice=result.voice, suspect=result.suspect
    )


def comparison_text(result: ComparisonResult) -> str:
    notes = [
        f"LR {lr_text(result.lr)}" if result.lr else tr("refused"),
        *[tr("investigative")] * (not result.is_evaluative),
        *[tr("outdated")] * result.outdated,
    ]
    return f"{result.compared_at:%Y-%m-%d %H:%M}  {pair_text(result)}: {', '.join(notes)}"

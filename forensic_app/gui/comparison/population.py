"""The second step: the speakers who stand for the relevant population."""

from engine.domain.populations import Degradation, Population, Selection, ValidationPlan
from forensic_app.gui.comparison.sides import case_voices
from forensic_app.gui.comparison.steps import Stage, Step
from forensic_app.gui.desk import Desk
from forensic_app.gui.populations.speakers import SpeakerPanel
from forensic_app.gui.text import tr
from forensic_app.gui.widgets.controls import Choice, Line, button, column, push, row


class PopulationStep(Step):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._all: dict[str, Population] = {}
        self._choice: Choice[str] = Choice(tr("Population"), {})
        self._choice.setMinimumContentsLength(26)
        self._choice.setPlaceholderText(tr("None yet"))
        self._choice.activated.connect(self._show_speakers)
        self._relevant, self._source = Line(), Line(kind="muted")
        self._speakers = panel = SpeakerPanel(desk)
        panel.changed.connect(self._select)
        panel.table.chosen.connect(self.sync)
        known = tr("You know, on other grounds than their voice, that these speakers are not the suspect.")
        marks = [
            self.command_on(lambda: panel.named, tr("Leave out"), lambda names: panel.mark(names, left_out=True)),
            self.command_on(
                lambda: panel.named, tr("Not the suspect"), lambda names: panel.mark(names, cleared=True), hint=known
            ),
            self.command_on(lambda: panel.named, tr("Take back"), panel.mark),
        ]
        panel.table.offer(*marks)
        top = row(self._choice, self._source, push(tr("Import a population…"), lambda: desk.go("populations"), "link"))
        top.setStretchFactor(self._source, 1)
        body = column(self._relevant, top, panel)
        body.setStretchFactor(panel, 1)
        advice = tr(
            "Choose speakers who are like the relevant population, and check that the suspect is not among them."
        )
        onward = push(tr("Next: the validation"), lambda: self.wants.emit(Stage.VALIDATION), "primary")
        self.arrange(advice, body, *map(button, marks), None, onward)

    def clear(self) -> None:
        self._speakers.show_population(None)

    def refresh(self) -> None:
        stated = self.work.propositions
        relevant = (stated and stated.population) or tr("not stated yet")
        self._relevant.setText(tr("Relevant population: {words}", words=relevant))
        pair, plan = (self.work.voice_id, self.work.suspect_id), self.work.plan or ValidationPlan(Selection(""))
        self._speakers.player.offer_degradations(
            {
                Degradation(*pair, True, plan.questioned): tr("As the questioned side"),
                Degradation(*pair, False, plan.known): tr("As the known side"),
            }
        )
        self.desk.read(self, lambda workspace: workspace.populations.all(), self._show)

    def _show(self, populations: list[Population]) -> None:
        self._all, chosen = {one.id: one for one in populations if one.speakers}, self.work.selection
        current = chosen.population if chosen and chosen.population in self._all else next(iter(self._all), None)
        self._choice.offer({key: one.name for key, one in self._all.items()}, current)
        self._show_speakers()

    def _show_speakers(self) -> None:
        population, before = self._all[self._choice.value] if self._all else None, self._speakers.selection
        missing = tr("Without one, a comparison is investigative only.")
        self._source.setText(population.source if population else missing)
        self._speakers.show_population(population, self.work.suspect_id)
        if population and (not before or before.population != population.id):
            for _, voice in case_voices(self.desk.now.exhibits, self.work.voice_id):
                if voice.id == self.work.voice_id:
                    self._speakers.narrow(sex=voice.sex)

    def _select(self) -> None:
        self.work.selection = self._speakers.selection
        self.revised.emit()

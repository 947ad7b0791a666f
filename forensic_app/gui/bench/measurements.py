"""F0, long-term formants and articulation rate of the two voices, against a population's."""

from engine.domain.figures import Figure
from engine.domain.populations import Population
from engine.phonetics import figures
from forensic_app.gui.bench.page import OpenNotes, Page
from forensic_app.gui.desk import Desk
from forensic_app.gui.populations.speakers import SpeakerPanel
from forensic_app.gui.text import tr
from forensic_app.gui.widgets.controls import Choice, button, column, label, row
from forensic_app.gui.widgets.dialogs import Form
from forensic_app.gui.widgets.figure import FigurePlot
from forensic_app.gui.widgets.prose import scrolling
from forensic_app.gui.widgets.text_grid import TextGrid


class MeasurementsPage(Page):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._figures: dict[str, Figure] = {}
        self._grid, self._words, self._caption = TextGrid(tr("Measurements")), label(kind="muted"), label(kind="muted")
        self._choice: Choice[str] = Choice(tr("Plot"), {})
        self._choice.activated.connect(self._show_figure)
        self.plot = FigurePlot()
        measure = self.command_on(self.own, tr("Measure…"), self._ask)
        text = column(self._grid, self._words, None)
        text.setSpacing(14)
        picture = column(self._choice, self.plot, self._caption)
        picture.setStretchFactor(self.plot, 1)
        body = row(scrolling(text, "card", 12), picture)
        body.setStretch(0, 3)
        body.setStretch(1, 2)
        self.setLayout(column(body, row(button(measure, "primary"), None)))

    def show_notes(self, opened: OpenNotes | None) -> None:
        super().show_notes(opened)
        if opened and opened.notes.measured:
            last, say = opened.notes.measured[-1], opened.say
            self._figures = figures.figures(last.measurements, say)
            self._grid.show_rows(*figures.table(last.measurements, say))
            made = tr("This is description, and gives no likelihood ratio.")
            self._words.setText(f"{made}\n\n{figures.explanation(last.measurements, say)}")
        else:
            self._figures = {}
            self._grid.show_rows()
            self._words.setText(tr("Measure F0, long-term formants and articulation rate, beside a population's."))
        self._choice.offer({name: figure.title for name, figure in self._figures.items()})
        self._show_figure()

    def _show_figure(self) -> None:
        name = self._choice.value if self._figures else ""
        self.plot.show_figure(self._figures.get(name))
        self._caption.setText(self.open.say(f"caption.{name}") if self.open and name else "")

    def _ask(self, opened: OpenNotes) -> None:
        self.desk.read(self, lambda ws: ws.populations.all(), lambda found: self._ask_population(opened, found))

    def _ask_population(self, opened: OpenNotes, populations: list[Population]) -> None:
        form = Form(self, tr("Measure the voices"), tr("Choose the speakers to draw them against."), tr("Measure"))
        options: dict[Population | None, str] = {one: one.name for one in populations if one.speakers}
        choice = form.choice(tr("Population"), options | {None: tr("None: only the two voices")})
        panel = form.add("", SpeakerPanel(self.desk))
        panel.setMinimumSize(900, 340)

        def show_speakers() -> None:
            panel.show_population(choice.value)
            panel.narrow(sex=opened.questioned[0][1].sex or next((voice.sex for _, voice in opened.known), None))

        def measure() -> None:
            selection = panel.selection
            self.desk.run(tr("Measuring"), lambda ws, progress: ws.notes.measure(opened.notes.id, selection, progress))

        choice.activated.connect(show_speakers)
        form.finished.connect(lambda: self.desk.jobs.drop(panel))
        show_speakers()
        form.ask(measure)

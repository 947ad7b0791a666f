"""The workspace's populations, and the speakers of one."""

from collections.abc import Sequence
from pathlib import Path

from engine.domain.populations import Population
from forensic_app.gui.desk import Desk, Tone
from forensic_app.gui.populations import actions
from forensic_app.gui.populations.speakers import SpeakerPanel
from forensic_app.gui.text import tr
from forensic_app.gui.views import View
from forensic_app.gui.widgets.controls import button, menu_button, splitter
from forensic_app.gui.widgets.dialogs import pick_file, pick_folder
from forensic_app.gui.widgets.tables import Column, Table


class PopulationsView(View):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        columns: list[Column[Population]] = [
            Column(tr("Name"), lambda one: one.name, 26),
            Column(tr("Speakers"), lambda one: f"{one.speakers:,}", 5, lambda one: one.speakers, True),
            Column(tr("Recordings"), lambda one: f"{one.recordings:,}", 5, lambda one: one.recordings, True),
            Column(tr("Source"), lambda one: one.source),
        ]
        self.table = table = Table(tr("Populations"), columns, lambda one: one.id)
        table.empty_text = tr(
            "A population is recordings of other people, like those in your case. A report for a court needs one.\n"
            "Drop here a folder that holds a folder for each speaker, each recorded on two occasions."
        )
        self._speakers = speakers = SpeakerPanel(desk)
        self._all: list[Population] = []
        self._wanted: object = None
        table.chosen.connect(self._show_speakers)
        speakers.table.chosen.connect(self.sync)
        folder = self.command(tr("Import a folder…"), lambda: pick_folder(self, tr("A folder of speakers"), self._add))
        listed = self.command(tr("Import a list or ZIP…"), lambda: pick_file(self, tr("A list of speakers"), self._add))
        describe = self.command_on(
            lambda: table.current, tr("Describe…"), lambda one: actions.describe(self, desk, one)
        )
        affirm = self.command_on(
            lambda: table.current, tr("Affirm the occasions…"), lambda one: actions.affirm_occasions(self, desk, one)
        )
        whole = self.command_on(
            lambda: table.current, tr("Erase the population…"), lambda one: actions.erase(self, desk, one)
        )
        some = self.command_on(
            lambda: table.current if speakers.named else None,
            tr("Erase the selected speakers…"),
            lambda one: actions.erase(self, desk, one, speakers.named),
        )
        table.offer(describe, affirm, whole)
        speakers.table.offer(some)
        more = menu_button(tr("More"), describe, affirm, None, some, whole)
        tools = [None, button(folder, "primary"), button(listed), more]
        self.lay_out(tr("Populations"), tools, splitter("populations", (table, 1), (speakers, 3), vertical=True))
        self.setFocusProxy(table)

    def present(self, subject: object) -> None:
        """Shows the population with this id."""
        self._wanted = subject

    def clear(self) -> None:
        self._show([])

    def refresh(self) -> None:
        self.desk.read(self, lambda workspace: workspace.populations.all(), self._show)

    def take(self, paths: Sequence[Path]) -> bool:
        if len(paths) == 1:
            self._add(paths[0])
        else:
            self.desk.notify(tr("Drop one list, or the one folder that holds the speakers' folders."), Tone.NOTICE)
        return True

    def _add(self, path: Path) -> None:
        actions.add(self, self.desk, path, self._all, self._added)

    def _added(self, population_id: str) -> None:
        self.present(population_id)
        self.refresh()

    def _show(self, populations: list[Population]) -> None:
        self._all = populations
        self.table.show_records(populations, select_first=True)
        self.table.select(self._wanted)
        self._wanted = None

    def _show_speakers(self) -> None:
        self._speakers.setVisible(self.table.current is not None)
        self._speakers.show_population(self.table.current)
        self.sync()

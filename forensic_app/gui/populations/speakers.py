"""A population's speakers: filtering them, leaving some out, and checking those who remain."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Signal

from engine.domain.populations import Member, Population, PopulationCheck, Selection, Speaker, speakers_of
from engine.domain.voices import Sex
from engine.domain.wording import seconds
from forensic_app.gui.desk import Desk
from forensic_app.gui.populations.filters import ask_filters
from forensic_app.gui.populations.listening import MemberPlayer
from forensic_app.gui.terms import SEXES
from forensic_app.gui.text import tr, trn
from forensic_app.gui.views import View
from forensic_app.gui.widgets.controls import Choice, Line, button, column, filter_box, label, row
from forensic_app.gui.widgets.prose import scrolling
from forensic_app.gui.widgets.tables import Column, Table


class SpeakerPanel(View):
    """`selection` is the part of the population that the user has chosen."""

    changed = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.selection: Selection | None = None
        self._population: Population | None = None
        self._suspect_id: str | None = None
        self._speakers: list[Speaker] = []
        self._everyone: list[Member] = []
        self._checked: tuple[object, PopulationCheck] | None = None
        self.table = Table(tr("Speakers"), self._columns(), lambda one: one.name, several=True)
        self.player = MemberPlayer(desk)
        self.table.chosen.connect(self.sync)
        self.table.chosen.connect(lambda: self.player.show_speaker(self.table.current))
        self._sex = Choice(tr("Sex"), {**SEXES, Sex.UNKNOWN: tr("Either sex")})
        self._language: Choice[str] = Choice(tr("Language"), {"": tr("Any language")})
        self._sex.activated.connect(lambda: self.narrow(sex=self._sex.value))
        self._language.activated.connect(lambda: self.narrow(language=self._language.value))
        self._count, self._findings = Line(kind="muted"), label(kind="warning")
        self._findings_pane = scrolling(column(self._findings))
        hint = tr("Looks for too few speakers, for one person under two names and, in a comparison, for the suspect.")
        check = self.command_on(lambda: self.selection, tr("Check"), self._check, hint=hint)
        more = self.command_on(
            lambda: self.selection,
            tr("More filters…"),
            lambda one: ask_filters(self, one, self._everyone, self._filter),
        )
        finder = filter_box(tr("Find a speaker"), self.table.set_filter)
        self.tools = row(self._sex, self._language, button(more), finder, None)
        self.tools.addWidget(button(check))
        below = row(self._count, self.player)
        below.setStretch(0, 1)
        layout = column(self.tools, self._findings_pane, self.table, below)
        layout.setStretchFactor(self.table, 1)
        self.setLayout(layout)
        self._show_findings()

    @property
    def named(self) -> list[str]:
        """Returns the selected speakers."""
        return [one.name for one in self.table.selected if one.name]

    def show_population(self, population: Population | None, suspect_id: str | None = None) -> None:
        if (population and population.id) != (self._population and self._population.id):
            self.selection = Selection(population.id) if population else None
            self.table.show_records(())
        elif self.selection and suspect_id != self._suspect_id:
            self.selection = replace(self.selection, cleared=())
        self._population, self._suspect_id = population, suspect_id
        self.narrow()

    def narrow(self, sex: Sex | None = None, language: str | None = None) -> None:
        if not (chosen := self.selection):
            self.desk.jobs.drop(self)
            self._show(([], []))
            return
        sex, language = chosen.sex if sex is None else sex, chosen.language if language is None else language
        self.selection = replace(chosen, sex=sex, language=language)
        self.changed.emit()
        parts = Selection(chosen.population), replace(self.selection, without=(), cleared=())
        self.desk.read(self, lambda workspace: [workspace.populations.members(part) for part in parts], self._show)

    def mark(self, names: Sequence[str], *, left_out: bool = False, cleared: bool = False) -> None:
        """With neither, the speakers are used as any other."""

        def marked(before: tuple[str, ...], wanted: bool) -> tuple[str, ...]:
            return (*(name for name in before if name not in names), *(names if wanted else ()))

        if chosen := self.selection:
            self.selection = replace(
                chosen, without=marked(chosen.without, left_out), cleared=marked(chosen.cleared, cleared)
            )
            self.narrow()

    def _filter(self, selection: Selection) -> None:
        self.selection = selection
        self.narrow()

    def _columns(self) -> list[Column[Speaker]]:
        return [
            Column(tr("Speaker"), lambda one: one.name or tr("(unlabelled)")),
            Column(tr("Sex"), lambda one: SEXES[one.members[0].sex] if one.name else "", 6),
            Column(tr("Language"), lambda one: one.languages, 8),
            Column(tr("Accent"), lambda one: one.labels("accent"), 7),
            Column(tr("Age"), lambda one: one.labels("age"), 3, lambda one: one.members[0].age or 0, True),
            Column(tr("Style"), lambda one: one.labels("style"), 6),
            Column(tr("Days apart"), lambda one: str(one.days_apart or ""), 3, lambda one: one.days_apart or 0, True),
            Column(tr("Occasions"), lambda one: str(one.occasions or ""), 3, lambda one: one.occasions, True),
            Column(tr("Recordings"), lambda one: str(one.recordings), 3, lambda one: one.recordings, True),
            Column(tr("Speech"), lambda one: seconds(one.speech_s), 7, lambda one: one.speech_s, True),
            Column(tr("Note"), self._note),
        ]

    def _note(self, speaker: Speaker) -> str:
        chosen, found, name = self.selection or Selection(""), self._current_check(), speaker.name
        notes = {
            tr("Left out"): name in chosen.without,
            tr("Not the suspect"): name in chosen.cleared,
            tr("May be the suspect"): found and name in found.like_suspect,
            tr("May be a duplicate"): found and any(name in pair for pair in found.duplicates),
            tr("Not used: no speaker is named"): not name,
            tr("Occasions not stated"): speaker.in_doubt,
            tr("One occasion only"): speaker.occasions == 1,
        }
        return next((text for text, applies in notes.items() if applies), "")

    def _show(self, loaded: Sequence[list[Member]]) -> None:
        everyone, kept = loaded
        self._everyone = everyone
        if chosen := self.selection:
            present = {member.speaker for member in everyone}
            without, cleared = (tuple(filter(present.__contains__, one)) for one in (chosen.without, chosen.cleared))
            self.selection = chosen = replace(chosen, without=without, cleared=cleared)
            languages = sorted({chosen.language, *(member.language for member in everyone)} - {""})
            self._language.offer({"": tr("Any language"), **{one: one for one in languages}}, chosen.language)
            self._sex.setCurrentIndex(list(SEXES).index(chosen.sex))
        self._speakers = speakers_of(kept)
        self.table.empty_text = tr("Nobody passes this filter.") if chosen else tr("No population yet.")
        self.table.show_records(self._speakers)
        used = [one for one in self._speakers if one.name and chosen and one.name not in chosen.without]
        counted = trn(
            "{n} speaker, {twice} on two or more occasions.",
            "{n} speakers, {twice} on two or more occasions.",
            len(used),
            twice=sum(one.occasions > 1 for one in used),
        )
        self._count.setText(f"{counted} {chosen.in_words()}" if chosen else "")
        self._show_findings()
        self.changed.emit()

    def _basis(self) -> object:
        return self.selection, self._suspect_id, self._population, self.desk.card

    def _current_check(self) -> PopulationCheck | None:
        return self._checked[1] if self._checked and self._checked[0] == self._basis() else None

    def _check(self, selection: Selection) -> None:
        basis, suspect_id = self._basis(), self._suspect_id

        def checked(found: PopulationCheck) -> None:
            self._checked = basis, found
            self._show_findings()
            self.table.viewport().update()
            if not found.notices:
                self.desk.notify(tr("The check found nothing that needs attention."))

        title = tr("Checking the population")
        self.desk.run(title, lambda ws, progress: ws.populations.check(selection, suspect_id, progress), checked)

    def _show_findings(self) -> None:
        notices = found.notices if (found := self._current_check()) else ()
        self._findings.setText("\n".join(notices))
        self._findings_pane.setFixedHeight(min(len(notices) + 1, 5) * self.fontMetrics().lineSpacing() + 12)
        self._findings_pane.setVisible(bool(notices))

"""The edits that isolate a target, and the questions that they ask first."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.casework.voices.editing import MOST_SPEAKERS, Editing
from engine.domain.spans import Span, Spans
from engine.domain.voices import Sex
from engine.domain.workspace import Edit, Exhibit, ExhibitVoice
from forensic_app.gui.desk import Desk
from forensic_app.gui.jobs import Lane
from forensic_app.gui.terms import SEXES
from forensic_app.gui.text import tr, when
from forensic_app.gui.timeline.time_axis import range_text
from forensic_app.gui.widgets.dialogs import Form, pick_destination, pick_file, show_lines


class Editor:
    """Edits of one exhibit. Each is saved and logged at once, and the exhibit's quality is then measured again."""

    def __init__(self, parent: QWidget, desk: Desk, exhibit: Exhibit) -> None:
        self._parent, self._desk, self.exhibit = parent, desk, exhibit

    def apply(self, edit: Callable[[Editing], object]) -> None:
        self._desk.change(lambda workspace: edit(workspace.edits), self._measure)

    def undo(self) -> None:
        self.apply(lambda edits: edits.undo(self.exhibit.id))

    def redo(self) -> None:
        self.apply(lambda edits: edits.redo(self.exhibit.id))

    def set_speakers(self) -> None:
        why = tr("The voices are found again, which replaces edited turns. Exclusions stay, and you can undo it.")
        form = Form(self._parent, tr("Number of speakers"), why, tr("Find the voices"))
        number = form.number(tr("Speakers"), len(self.exhibit.voices), 0, MOST_SPEAKERS)
        number.setSpecialValueText(tr("As many as are heard"))
        number.selectAll()

        def find(speakers: int | None) -> None:
            self._desk.run(
                tr("Finding the voices"),
                lambda workspace, progress: workspace.edits.set_speakers(self.exhibit.id, speakers, progress),
                self._measure,
            )

        form.ask(lambda: find(number.value() or None))

    def rename(self, voice: ExhibitVoice) -> None:
        form = Form(self._parent, tr("Rename the voice"), verb=tr("Rename"))
        name = form.line(tr("Name"), voice.label, required=True)
        self._on_accept(form, lambda edits, text: edits.rename(voice.id, text), name.text)

    def describe(self, voice: ExhibitVoice) -> None:
        form = Form(self._parent, tr("Sex and language"), voice.label, tr("Save"))
        sex, language = form.choice(tr("Sex"), SEXES, voice.sex), form.line(tr("Language spoken"), voice.language)

        def save(sex: Sex, language: str) -> None:
            self.apply(lambda edits: edits.describe(voice.id, sex, language))

        form.ask(lambda: save(sex.value, language.text()))

    def merge(self, voice: ExhibitVoice) -> None:
        why = tr("For one person who was split in two. All of {voice} goes to the voice you choose.", voice=voice.label)
        form = Form(self._parent, tr("Merge voices"), why, tr("Merge"))
        into = form.choice(tr("Into"), {one.id: one.label for one in self.exhibit.voices if one.id != voice.id})
        self._on_accept(form, lambda edits, key: edits.merge(voice.id, key), lambda: into.value)

    def reassign(self, voice: ExhibitVoice, span: Span) -> None:
        why = tr(
            "What {voice} says in {range} goes to the voice you choose.", voice=voice.label, range=range_text(span)
        )
        form = Form(self._parent, tr("Give to another voice"), why, tr("Give"))
        others = {one.id: one.label for one in self.exhibit.voices if one.id != voice.id}
        to = form.choice(tr("To"), {**others, "": tr("A new voice")})
        self._on_accept(form, lambda edits, key: edits.reassign(voice.id, span, key or None), lambda: to.value)

    def gather(self, spans: Spans) -> None:
        form = Form(self._parent, tr("Give the found speech to one voice"), verb=tr("Give"))
        to = form.choice(tr("To"), {"": tr("A new voice"), **{one.id: one.label for one in self.exhibit.voices}})
        self._on_accept(form, lambda edits, key: edits.gather(self.exhibit.id, spans, key or None), lambda: to.value)

    def add_turn(self, voice: ExhibitVoice, span: Span) -> None:
        """Adds a turn on the channel where the voice speaks most."""
        lengths = [turns.duration_s for turns in voice.voice.turns]
        self.apply(lambda edits: edits.move_turn(voice.id, None, span, lengths.index(max(lengths))))

    def remove_turn(self, voice: ExhibitVoice, span: Span) -> None:
        lengths = [(turns & Spans([span])).duration_s for turns in voice.voice.turns]
        self.apply(lambda edits: edits.move_turn(voice.id, span, None, lengths.index(max(lengths))))

    def exclude(self, span: Span) -> None:
        why = tr("{range} will enter no voiceprint. The reason is kept in the history.", range=range_text(span))
        form = Form(self._parent, tr("Exclude a range"), why, tr("Exclude"))
        reason = form.line(tr("Reason"), required=True, hint=tr("Such as a recorded message, or shouting"))
        self._on_accept(form, lambda edits, text: edits.exclude(self.exhibit.id, span, text), reason.text)

    def import_turns(self) -> None:
        def chosen(path: Path) -> None:
            self.apply(lambda edits: edits.import_turns(self.exhibit.id, path))

        kinds = tr("RTTM, Praat or Audacity (*.rttm *.TextGrid *.txt)")
        pick_file(self._parent, tr("Import turns"), chosen, kinds)

    def export_turns(self, suffix: str) -> None:
        def chosen(path: Path, force: bool) -> None:
            self._desk.change(
                lambda ws: ws.edits.export_turns(self.exhibit.id, path, force=force), lambda _: self._written(path)
            )

        pick_destination(self._parent, tr("Export turns"), Path(self.exhibit.facts.name).stem, suffix, chosen)

    def export_voice(self, voice: ExhibitVoice) -> None:
        def chosen(path: Path, force: bool) -> None:
            title = tr("Exporting the voice")
            self._desk.run(
                title,
                lambda ws, _: ws.exhibits.export_voice(voice.id, path, force=force),
                lambda _: self._written(path),
            )

        stem = f"{Path(self.exhibit.facts.name).stem} {voice.label}"
        pick_destination(self._parent, tr("Export the voice"), stem, "wav", chosen)

    def show_history(self) -> None:
        def show(history: list[Edit]) -> None:
            undone = " " + tr("(undone)")
            lines = [f"{when(one.at)} · {one.actor}\n{one.description}{undone * one.undone}" for one in history]
            show_lines(self._parent, tr("Edits"), self.exhibit.facts.name, lines or [tr("It has not been edited.")])

        self._desk.read("history", lambda workspace: workspace.edits.history(self.exhibit.id), show)

    def _on_accept(self, form: Form, edit: Callable[[Editing, str], object], answer: Callable[[], str]) -> None:
        """The answer is read while the form still exists, and on the window's thread."""

        def accepted() -> None:
            text = answer()
            self.apply(lambda edits: edit(edits, text))

        form.ask(accepted)

    def _measure(self, _: object) -> None:
        key = self.exhibit.id
        self._desk.read(
            ("measure", key), lambda ws: ws.exhibits.analyse([key]), lambda _: self._desk.refresh(), Lane.LONG
        )

    def _written(self, path: Path) -> None:
        self._desk.notify(tr("Written to {path}.", path=path))

"""What the examiner hears in the two voices, feature by feature, with timed examples."""

from __future__ import annotations

from dataclasses import replace

from PySide6.QtWidgets import QLayout, QLineEdit, QWidget

from engine.audio.playback import Playlist
from engine.domain.notes import Example, Feature, Observation, Similarity, Typicality
from engine.domain.spans import Spans
from forensic_app.gui.bench.page import OpenNotes, Page, late_text
from forensic_app.gui.bench.phrase import PhraseDialog
from forensic_app.gui.bench.phrase_marker import PhraseMarker
from forensic_app.gui.comparison.sides import SideCard, VoiceInExhibit
from forensic_app.gui.desk import Desk, sentence
from forensic_app.gui.jobs import Lane
from forensic_app.gui.text import tr
from forensic_app.gui.widgets.controls import Choice, button, column, frame, label, push, row, show_text
from forensic_app.gui.widgets.dialogs import Form
from forensic_app.gui.widgets.listening import ListenButton, Sound
from forensic_app.gui.widgets.prose import TextBox
from forensic_app.gui.widgets.tables import Column, Table


class ObservationsPage(Page):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._questioned = SideCard(desk, tr("Questioned voice"), tr("the questioned voice"))
        self._known = SideCard(desk, tr("Known voice"), tr("the suspect"))
        columns: list[Column[Observation]] = [
            Column(tr("Feature"), lambda one: self._say(f"feature.{one.feature}"), 17),
            Column(tr("Questioned"), lambda one: one.questioned),
            Column(tr("Known"), lambda one: one.known),
            Column(tr("Judgement"), lambda one: self._say(f"similarity.{one.similarity}"), 12),
            Column(tr("Examples"), lambda one: str(len(one.examples)), 3, numeric=True),
            Column(tr("Added"), late_text, 10),
        ]
        self._table = table = Table(tr("Observations"), columns, lambda one: one.id)
        table.empty_text = tr("Listen to both voices, and add an observation for each feature that you compare.")
        table.chosen.connect(self._offer_examples)
        self._examples: Choice[Example] = Choice(tr("Example"), {})
        self._examples.setMinimumContentsLength(30)
        self._examples.activated.connect(self._offer_sound)
        self._listen = ListenButton(desk, tr("Listen to the example"))
        add = self.command_on(self._with_voices, tr("Add an observation…"), self._observe)
        edit = self.command_on(self._editable, tr("Change…"), lambda one: self._observe(self.open, one))
        remove = self.command_on(self._editable, tr("Remove…"), self.remove)
        align = self.command_on(self._with_voices, tr("Align a phrase…"), self._align)
        table.opened.connect(edit.trigger)
        sides = row(self._questioned, self._known)
        sides.setStretch(0, 1)
        sides.setStretch(1, 1)
        tools = row(button(add, "primary"), *map(button, (edit, remove, align)), None, self._examples, self._listen)
        self.setLayout(layout := column(sides, table, tools))
        layout.setStretchFactor(table, 1)

    def show_notes(self, opened: OpenNotes | None) -> None:
        self.open = opened
        self._questioned.show_voices(opened.questioned if opened else (), self.desk.now.conditions)
        self._known.show_voices(opened.known if opened else (), {})
        self._table.show_records(opened.notes.observations if opened else ())

    def _say(self, key: str) -> str:
        return self.open.say(key) if self.open else ""

    def _with_voices(self) -> OpenNotes | None:
        return self.own() if self._questioned.current and self._known.current else None

    def _editable(self) -> Observation | None:
        return self._table.current if self.unsealed() and self._with_voices() else None

    def _offer_examples(self) -> None:
        examples = self._table.current.examples if self._table.current else ()
        self._examples.offer({one: self.open.example_text(one) for one in examples if self.open})
        self._offer_sound()
        self.sync()

    def _offer_sound(self) -> None:
        example = self._examples.value if self._examples.count() else None
        voice = self.open.cited_by(example) if self.open and example else None
        self._listen.offer(example, _sound(voice, example) if voice and example else None)

    def _observe(self, opened: OpenNotes | None, earlier: Observation | None = None) -> None:
        if opened and (questioned := self._questioned.current) and (known := self._known.current):
            _ObservationForm(self, self.desk, opened, (questioned, known), earlier).ask()

    def _align(self, opened: OpenNotes) -> None:
        def keep(questioned: Example, known: Example) -> None:
            self.desk.run(
                tr("Keeping the phrase"),
                lambda workspace, _: workspace.notes.align(opened.notes.id, questioned, known),
                lambda _: self.desk.notify(tr("The phrase is in the notes, under Phrases and attachments.")),
            )

        if (questioned := self._questioned.current) and (known := self._known.current):
            dialog = PhraseDialog(self, self.desk, questioned, known, opened.say)
            dialog.ask(lambda: keep(*dialog.examples))


class _ObservationForm(Form):
    """It stays open until the workspace has taken the observation, so that a refusal loses no writing."""

    def __init__(
        self,
        parent: QWidget,
        desk: Desk,
        opened: OpenNotes,
        voices: tuple[VoiceInExhibit, VoiceInExhibit],
        earlier: Observation | None,
    ) -> None:
        super().__init__(parent, tr("Observation"), verb=tr("Save"), final=True)
        self._desk, self._opened, say = desk, opened, opened.say
        self._start = start = earlier or Observation(Feature.VOICE_QUALITY, "", "", Similarity.NOT_COMPARABLE)
        self._examples = list(start.examples)
        self._feature = Choice(tr("Feature"), {one: say(f"feature.{one}") for one in Feature}, start.feature)
        similarities = {one: say(f"similarity.{one}") for one in Similarity}
        self._similarity = Choice(tr("Similarity"), similarities, start.similarity)
        self._similarity.setPlaceholderText(tr("Similar or different?"))
        if not earlier:
            self._similarity.setCurrentIndex(-1)
        self._similarity.activated.connect(self.check)
        typicalities = {one: say(f"typicality.{one}") for one in Typicality}
        self._typicality = Choice(tr("Typicality"), typicalities, start.typicality)
        self.add("", frame(row(self._feature, self._similarity, self._typicality)))
        self._markers = PhraseMarker(desk, tr("Questioned"), voices[0]), PhraseMarker(desk, tr("Known"), voices[1])
        self._texts: list[TextBox] = []
        sides = row()
        for marker, text in zip(self._markers, (start.questioned, start.known), strict=True):
            sides.addLayout(self._side(marker, text), 1)
        self.add("", frame(sides))
        self._table = self.add("", Table(tr("Examples"), [Column(tr("Examples"), opened.example_text)], sortable=False))
        self._table.empty_text = tr("Mark a place where the feature is heard, and add it as an example.")
        self._table.setMinimumHeight(90)
        self._problem = label(kind="warning")
        self.add("", frame(row(push(tr("Remove the example"), self._drop_example), self._problem, None)))
        self._problem.hide()
        self._table.show_records(self._examples)
        self.require(lambda: all(box.text for box in self._texts) and self._similarity.currentIndex() >= 0)
        self.finished.connect(self._drop_jobs)
        self.resize(parent.window().size() * 0.9)

    def _side(self, marker: PhraseMarker, text: str) -> QLayout:
        box = TextBox(tr("{side}: what you hear", side=marker.side), text, tr("What you hear in this voice"))
        box.textChanged.connect(self.check)
        self._texts.append(box)
        words = QLineEdit(placeholderText=tr("The words spoken"))
        words.setAccessibleName(tr("{side}: the words spoken", side=marker.side))

        def add() -> None:
            self._examples.append(marker.example(words.text()))
            self._table.show_records(self._examples)
            words.clear()

        adding = push(tr("Add as an example"), add)
        adding.setAccessibleName(tr("{side}: add as an example", side=marker.side))
        return column(marker, row(words, adding), box)

    def _drop_example(self) -> None:
        self._examples = [one for one in self._examples if one is not self._table.current]
        self._table.show_records(self._examples)

    def _drop_jobs(self) -> None:
        for key in (self, *self._markers):
            self._desk.jobs.drop(key)

    def accept(self) -> None:
        notes_id = self._opened.notes.id
        observation = replace(
            self._start,
            feature=self._feature.value,
            questioned=self._texts[0].text,
            known=self._texts[1].text,
            similarity=self._similarity.value,
            typicality=self._typicality.value,
            examples=tuple(self._examples),
        )

        def saved(_: object) -> None:
            self._desk.refresh()
            Form.accept(self)

        def refused(error: Exception) -> None:
            self.setEnabled(True)
            show_text(self._problem, sentence(error))

        self.setEnabled(False)
        self._desk.read(self, lambda ws: ws.notes.observe(notes_id, observation), saved, Lane.EDIT, refused)


def _sound(voice: VoiceInExhibit, example: Example) -> Sound:
    exhibit, span = voice[0], (example.start_s, example.end_s)
    heard = tuple(Spans([span] * (place == example.channel)) for place in range(len(voice[1].voice.turns)))
    return lambda workspace: Playlist(workspace.exhibits.recording(exhibit.id), heard)

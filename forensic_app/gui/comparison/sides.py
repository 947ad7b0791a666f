"""The questioned voice and the suspect's, side by side, to listen to and to confirm."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFrame, QWidget

from engine.domain.drafts import ComparisonResult
from engine.domain.voiceprints import Conditions
from engine.domain.workspace import Exhibit, ExhibitVoice
from forensic_app.gui.desk import Desk
from forensic_app.gui.terms import SEXES, conditions_text
from forensic_app.gui.text import tr
from forensic_app.gui.widgets.controls import Choice, column, label, push, row
from forensic_app.gui.widgets.listening import ListenButton, voice_sound

if TYPE_CHECKING:
    from engine.casework.workspace import Workspace

VoiceInExhibit = tuple[Exhibit, ExhibitVoice]


def known_voices(workspace: Workspace, suspect_id: str) -> list[VoiceInExhibit]:
    sex, recordings = workspace.suspects.get(suspect_id).sex, workspace.suspects.recordings(suspect_id)
    return [(exhibit, replace(voice, sex=sex)) for exhibit in recordings for voice in exhibit.targets]


def case_voices(exhibits: Sequence[Exhibit], also: str = "") -> list[VoiceInExhibit]:
    """Returns the voices that a search would take, and the voice with this id."""
    return [(one, voice) for one in exhibits for voice in one.voices if voice in one.questioned or voice.id == also]


def compared_voices(
    workspace: Workspace, result: ComparisonResult
) -> tuple[list[VoiceInExhibit], list[VoiceInExhibit]]:
    """Returns the questioned voice and the known ones that a comparison took, as they are now."""
    taken = {sample.exhibit.sha256 for sample in workspace.comparisons.get(result.id).known}
    voices = case_voices(workspace.exhibits.of_case(result.case_id), result.voice_id)
    return (
        [heard for heard in voices if heard[1].id == result.voice_id],
        [heard for heard in known_voices(workspace, result.suspect_id or "") if heard[0].facts.sha256 in taken],
    )


class SideCard(QFrame):
    """`side` names its controls, such as "the suspect"."""

    def __init__(self, desk: Desk, title: str, side: str, *tools: QWidget) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self._desk = desk
        self._voices: dict[str, VoiceInExhibit] = {}
        self._conditions: Mapping[str, Conditions | str] = {}
        self.choice: Choice[str] = Choice(title, {})
        self.choice.activated.connect(self._show)
        self._facts = label(kind="muted")
        self._listen = ListenButton(desk, tr("Listen to {side}", side=side))
        self._confirm = push("", self._confirm_target)
        self._confirm.setAccessibleName(tr("Confirm {side}", side=side))
        self.timeline = push(tr("Show in the timeline"), self._open_timeline, "link")
        heading = row(label(title, "heading", wrap=False), *tools, None)
        heading.addStrut(self._listen.sizeHint().height() + 4)
        buttons = row(self._listen, self._confirm, None, self.timeline)
        layout = column(heading, self.choice, self._facts, None, buttons)
        layout.setContentsMargins(12, 8, 12, 10)
        self.setLayout(layout)
        self._show()

    @property
    def current(self) -> VoiceInExhibit | None:
        return self._voices[self.choice.value] if self.choice.currentIndex() >= 0 else None

    def show_voices(
        self, voices: Sequence[VoiceInExhibit], conditions: Mapping[str, Conditions | str], chosen: str | None = None
    ) -> None:
        """With no choice given, the voice that is shown stays, or else the first is taken."""
        if chosen is None:
            shown = self.current
            ids = [voice.id for _, voice in voices]
            chosen = shown[1].id if shown and shown[1].id in ids else next(iter(ids), "")
        self._voices, self._conditions = {heard[1].id: heard for heard in voices}, conditions
        self.choice.offer({voice.id: f"{exhibit.facts.name} · {voice.label}" for exhibit, voice in voices}, chosen)
        if chosen not in self._voices:
            self.choice.setCurrentIndex(-1)
        self._show()

    def _show(self) -> None:
        heard = self.current
        confirmed = bool(heard and heard[1].confirmed)
        self._listen.offer(heard and heard[0].speech(heard[1]), heard and voice_sound(*heard))
        self._confirm.setText(tr("Confirmed") if confirmed else tr("Confirm as the target"))
        self._confirm.setEnabled(bool(heard) and not confirmed)
        self.timeline.setEnabled(bool(heard))
        voice = heard and heard[1]
        measured = conditions_text(self._conditions.get(voice.id, "")) if voice else ""
        about = [SEXES[voice.sex] if voice.sex else "", voice.language] if voice else []
        self._facts.setText(" · ".join(filter(None, [*about, measured])))

    def _confirm_target(self) -> None:
        if heard := self.current:
            self._desk.change(lambda workspace: workspace.edits.confirm_target(heard[1].id))

    def _open_timeline(self) -> None:
        if heard := self.current:
            self._desk.go("timeline", heard[0])

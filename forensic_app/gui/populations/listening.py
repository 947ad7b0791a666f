"""Plays one of a population's recordings, as it was recorded or as a validation makes it sound."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from engine.audio.playback import Playlist
from engine.domain.populations import Degradation, Member, Speaker
from engine.domain.spans import Spans
from forensic_app.gui.desk import Desk
from forensic_app.gui.text import tr
from forensic_app.gui.widgets.controls import Choice, row
from forensic_app.gui.widgets.listening import ListenButton

if TYPE_CHECKING:
    from engine.casework.workspace import Workspace


class MemberPlayer(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._member: Choice[Member] = Choice(tr("Recording"), {})
        self._member.setMinimumContentsLength(20)
        self._member.setPlaceholderText(tr("Select a speaker"))
        self._like: Choice[Degradation | None] = Choice(tr("Sound"), {})
        self._like.setMinimumContentsLength(20)
        self._listen = ListenButton(desk, tr("Listen to the speaker"))
        for choice in (self._member, self._like):
            choice.activated.connect(self._offer)
        self.setLayout(row(self._member, self._like, self._listen))
        self.offer_degradations({})

    def show_speaker(self, speaker: Speaker | None) -> None:
        members = speaker.members if speaker else ()
        self._member.offer({member: member.name for member in members})
        if self._member.currentIndex() < 0:
            self._member.setCurrentIndex(0)
        self._offer()

    def offer_degradations(self, degradations: Mapping[Degradation, str]) -> None:
        options: dict[Degradation | None, str] = {None: tr("As recorded")}
        self._like.offer(options | dict(degradations.items()))
        self._like.setVisible(bool(degradations))
        self._offer()

    def _offer(self) -> None:
        member, like = self._member.value if self._member.count() else None, self._like.value

        def sound(workspace: Workspace) -> Playlist:
            assert member
            speech = workspace.populations.speech(member, like)
            return Playlist(speech, (Spans([(0, speech.duration_s)]),))

        self._listen.offer((member, like), sound if member else None)

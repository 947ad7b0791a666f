"""The queue of interviews that hold several voices, in each of which the user says which is the suspect's."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from engine.audio.playback import Playlist
from engine.casework.suspects.enrolment import KnownRecording
from engine.casework.suspects.interviews import Interview
from engine.casework.suspects.known_voice import ONE_SPEAKER
from engine.domain.voices import Voice
from engine.domain.wording import seconds
from forensic_app.gui.desk import Desk
from forensic_app.gui.text import tr
from forensic_app.gui.widgets.controls import Choice, frame, row
from forensic_app.gui.widgets.dialogs import Form
from forensic_app.gui.widgets.listening import ListenButton
from forensic_app.gui.widgets.tables import Column, Table


class VoiceQueue(Form):
    def __init__(self, parent: QWidget, desk: Desk, waiting: Sequence[Interview]) -> None:
        why = tr(
            "These recordings hold several voices. One that is heard with several suspects is probably an officer's, "
            "so the other is proposed. Listen before you enrol. A recording with no voice chosen is left out."
        )
        super().__init__(parent, tr("Which voice is the suspect's?"), why, tr("Enrol these voices"))
        self._waiting, self._chosen = waiting, {id(one): one.proposed for one in waiting}
        columns: list[Column[Interview]] = [
            Column(tr("Suspect"), lambda one: one.known.name, 20),
            Column(tr("Recording"), lambda one: one.known.path.name, keeps_end=True),
            Column(tr("Their voice"), lambda one: self._chosen[id(one)] or tr("Choose"), 10),
            Column(tr("Heard with others"), lambda one: ", ".join(one.recurring), 10),
        ]
        self._table = self.add("", Table(tr("Interviews"), columns))
        self._voice: Choice[str] = Choice(tr("The suspect's voice"), {})
        self._listen = ListenButton(desk, tr("Listen to the chosen voice"))
        self._voice.setMinimumContentsLength(40)
        self.add("", frame(row(self._voice, self._listen, None)))
        self.setMinimumWidth(760)
        self._table.chosen.connect(self._show_interview)
        self._voice.activated.connect(self._choose)
        self._table.show_records(waiting, select_first=True)
        self.require(lambda: any(self._chosen.values()))

    def ask_voices(self, chosen: Callable[[list[KnownRecording]], object]) -> None:
        self.ask(
            lambda: chosen([replace(one.known, voice=to) for one in self._waiting if (to := self._chosen[id(one)])])
        )

    def _show_interview(self) -> None:
        if not (one := self._table.current):
            return
        voices = {voice.label: _described(one, voice) for voice in one.diarization.voices}
        chosen = self._chosen[id(one)]
        self._voice.offer({"": tr("Leave it out"), **voices, ONE_SPEAKER: tr("All: nobody else speaks")}, chosen)
        known, found = one.known, one.diarization
        speech = next((found.usable_speech(voice) for voice in found.voices if voice.label == chosen), None)
        self._listen.offer(
            (id(one), chosen), (lambda ws: Playlist(ws.suspects.listen_to(known), speech)) if speech else None
        )

    def _choose(self) -> None:
        if one := self._table.current:
            self._chosen[id(one)] = self._voice.value
            self._table.show_records(self._waiting)
            self.check()


def _described(interview: Interview, voice: Voice) -> str:
    text = f"{voice.label}: {seconds(voice.timeline.duration_s)}"
    return tr("{voice}, also heard with other suspects", voice=text) if voice.label in interview.recurring else text

"""The table of an exhibit's voices, in the order and colours of their lanes."""

from dataclasses import dataclass

from engine.domain.voiceprints import Conditions
from engine.domain.voices import Role
from engine.domain.wording import seconds
from engine.domain.workspace import ExhibitVoice
from forensic_app.gui.terms import ROLES, SEXES, conditions_text
from forensic_app.gui.text import tr
from forensic_app.gui.theme import voice_colour
from forensic_app.gui.widgets.tables import Column, Table


@dataclass(frozen=True, slots=True)
class VoiceRow:
    place: int
    voice: ExhibitVoice
    talk_s: float
    conditions: Conditions | str | None


def voice_table() -> Table[VoiceRow]:
    columns: list[Column[VoiceRow]] = [
        Column(tr("Voice"), lambda row: row.voice.label, 14, swatch=lambda row: voice_colour(row.place)),
        Column(tr("Role"), _role_text, 18),
        Column(tr("Talks for"), lambda row: seconds(row.talk_s), 8, numeric=True),
        Column(
            tr("Speaker"),
            lambda row: ", ".join(filter(None, [row.voice.sex and SEXES[row.voice.sex], row.voice.language])),
            14,
        ),
        Column(tr("For a voiceprint"), _usable_text),
    ]
    return Table(tr("Voices"), columns, lambda row: row.voice.id, sortable=False)


def _role_text(row: VoiceRow) -> str:
    if row.voice.role is not Role.TARGET:
        return ROLES[row.voice.role]
    return tr("Target, confirmed") if row.voice.confirmed else tr("Target, not confirmed")


def _usable_text(row: VoiceRow) -> str:
    if row.voice.role is Role.OTHER_PARTY:
        return tr("None is kept, and this voice is never searched")
    return tr("Not measured yet") if row.conditions is None else conditions_text(row.conditions)

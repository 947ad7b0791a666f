"""What the bench's pages share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from engine.domain.notes import Entry, Example, Notes
from engine.domain.wording import Wording, clock_ranges
from forensic_app.gui.comparison.sides import VoiceInExhibit
from forensic_app.gui.desk import Desk
from forensic_app.gui.text import tr
from forensic_app.gui.views import View
from forensic_app.gui.widgets.dialogs import Form


@dataclass(frozen=True, slots=True)
class OpenNotes:
    notes: Notes
    questioned: Sequence[VoiceInExhibit]
    """It is empty where the voice is gone, as `known` is where the suspect is."""
    known: Sequence[VoiceInExhibit]
    say: Wording
    """The words that a report uses for features, measures and plots."""

    def cited_by(self, example: Example) -> VoiceInExhibit | None:
        voices = *self.questioned, *self.known
        return next((one for one in voices if one[0].facts.sha256 == example.original), None)

    def example_text(self, example: Example) -> str:
        name = voice[0].facts.name if (voice := self.cited_by(example)) else tr("(not in this workspace)")
        return f"{name} {clock_ranges([(example.start_s, example.end_s)])} {example.words}".strip()


class Page(View):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.open: OpenNotes | None = None

    def show_notes(self, opened: OpenNotes | None) -> None:
        self.open = opened
        self.sync()

    def own(self) -> OpenNotes | None:
        """Returns the notes if they can be added to."""
        return self.open if self.open and self.open.questioned and not self.open.notes.received else None

    def unsealed(self) -> OpenNotes | None:
        notes = self.open and self.open.notes
        return self.open if notes and not (notes.received or notes.sealed_at) else None

    def remove(self, entry: Entry) -> None:
        form = Form(self, tr("Remove it from the notes?"), tr("This cannot be undone."), tr("Remove"), final=True)
        form.ask(lambda: self.desk.change(lambda workspace: workspace.notes.remove(entry.id)))


def late_text(entry: Entry) -> str:
    return tr("After sealing") if entry.after_sealing else ""

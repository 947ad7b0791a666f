"""The form for the examiner's own conclusion, and for which parts of their notes a report prints."""

from engine.domain.notes import NotesPart
from forensic_app.gui.comparison.particulars import DraftEditor
from forensic_app.gui.text import tr
from forensic_app.gui.widgets.prose import TextBox

_PARTS = {
    NotesPart.OBSERVATIONS: tr("Print the auditory observations"),
    NotesPart.MEASUREMENTS: tr("Print the acoustic measurements"),
    NotesPart.PHRASES: tr("Print the aligned phrases"),
    NotesPart.ATTACHMENTS: tr("Print the attachments"),
}


def own_conclusion(writing: DraftEditor) -> None:
    why = tr(
        "Your conclusion is printed beside the software's result, as your opinion. The report names any part of your "
        "notes that you leave out, and its bundle holds them all."
    )
    old, form = writing.draft.particulars, writing.form(tr("Your notes and conclusion"), why)
    conclusion = form.add(tr("Conclusion"), TextBox(text=old.conclusion, lines=6))
    printed = {part: form.tick(text, part not in old.unprinted) for part, text in _PARTS.items()}
    form.ask(
        lambda: writing.save(
            conclusion=conclusion.text, unprinted=tuple(part for part, box in printed.items() if not box.isChecked())
        )
    )

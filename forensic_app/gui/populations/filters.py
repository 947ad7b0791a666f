"""The form for a population's further filters: accent, style, age and the time between occasions."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from engine.domain.populations import Member, Selection
from forensic_app.gui.text import tr
from forensic_app.gui.widgets.dialogs import Form


def ask_filters(
    parent: QWidget, selection: Selection, everyone: Sequence[Member], chosen: Callable[[Selection], object]
) -> None:
    why = tr(
        "A filter leaves out the recordings that lack its label. A list gives them in the columns “accent”, “style” "
        "and “age”, and as dates under “occasion”."
    )
    form = Form(parent, tr("More filters"), why, tr("Apply"))

    def among(labels: set[str | None]) -> dict[str, str]:
        return {"": tr("Any"), **{one: one for one in sorted(filter(None, labels))}}

    accent = form.choice(tr("Accent"), among({one.accent for one in everyone}), selection.accent)
    style = form.choice(tr("Style"), among({one.style for one in everyone}), selection.style)
    ages = _range(form, (tr("Filter by age"), tr("Youngest"), tr("Oldest")), selection.ages, 120)
    names = tr("Filter by the time between occasions"), tr("Fewest days"), tr("Most days")
    days = _range(form, names, selection.days_apart, 36_500)
    form.ask(lambda: chosen(replace(selection, accent=accent.value, style=style.value, ages=ages(), days_apart=days())))


def _range(
    form: Form, names: tuple[str, str, str], current: tuple[int, int] | None, most: int
) -> Callable[[], tuple[int, int] | None]:
    used = form.tick(names[0], current is not None)
    low, high = (form.number(name, value, 0, most) for name, value in zip(names[1:], current or (0, most), strict=True))
    for box in (low, high):
        box.setEnabled(used.isChecked())
        box.valueChanged.connect(form.check)
        used.toggled.connect(box.setEnabled)
    form.require(lambda: not used.isChecked() or low.value() <= high.value())
    return lambda: (low.value(), high.value()) if used.isChecked() else None

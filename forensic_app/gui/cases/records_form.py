"""The preview of an operator's call records, in which the user says which column is which."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from zoneinfo import available_timezones

from PySide6.QtWidgets import QWidget

from engine.domain.lists import RecordsLayout
from engine.tables.dates import DAY_FIRST, MONTH_FIRST
from engine.tables.preview import Preview
from forensic_app.gui.desk import Desk
from forensic_app.gui.text import tr
from forensic_app.gui.widgets.controls import push
from forensic_app.gui.widgets.dialogs import Form
from forensic_app.gui.widgets.tables import Column, Table

_COLUMNS = {
    "file": tr("The recording's file"),
    "date": tr("Date, if apart from the time"),
    "time": tr("Time"),
    "from": tr("Calling number"),
    "to": tr("Called number"),
}


def ask_layout(
    parent: QWidget,
    desk: Desk,
    path: Path,
    chosen: Callable[[RecordsLayout], object],
    without: Callable[[], object] | None = None,
) -> None:
    """The answers are offered again for the next list with the same headings. Only columns' places are saved.

    `without` imports the recordings alone, where the list was found among them and may be something else.
    """

    def ask(found: Preview) -> None:
        key = "layouts/" + hashlib.sha256("\n".join(found.header).encode()).hexdigest()
        guessed = {column: found.header.index(heading) for column, heading in found.recognised.items()}
        earlier = json.loads(str(desk.settings.value(key, "{}"))) or guessed
        why = tr("{name}: say which column is which. The others are kept with each call.", name=path.name)
        form = Form(parent, tr("Call records"), why, tr("Import"))
        table = form.add("", Table(tr("First rows"), [_column(*each) for each in enumerate(found.header)]))
        table.show_records(found.rows)
        headings = {-1: tr("None"), **dict(enumerate(found.header))}
        fields = {column: form.choice(title, headings, earlier.get(column)) for column, title in _COLUMNS.items()}
        orders = {"": tr("Not known"), DAY_FIRST: tr("1 February"), MONTH_FIRST: tr("2 January")}
        order = form.choice(tr("01/02 means"), orders, str(earlier.get("order", "")))
        zones = {"": tr("Not known"), **{name: name for name in sorted(available_timezones())}}
        zone = form.choice(tr("Time zone"), zones, str(earlier.get("zone", "")))

        def places() -> dict[str, int]:
            return {column: field.value for column, field in fields.items() if field.value >= 0}

        def accepted() -> None:
            desk.settings.setValue(key, json.dumps({**places(), "order": order.value, "zone": zone.value}))
            chosen(RecordsLayout({name: found.header[at] for name, at in places().items()}, order.value, zone.value))

        for field in fields.values():
            field.currentIndexChanged.connect(form.check)
        form.require(lambda: "file" in places() and len(set(places().values())) == len(places()) > 1)
        if without:
            form.add("", skip := push(tr("These are not call records: import without them"), form.reject))
            skip.setAutoDefault(False)
            skip.clicked.connect(lambda: without())
        form.setMinimumWidth(860)
        form.ask(accepted)

    desk.run(tr("Reading the call records"), lambda workspace, _: workspace.exhibits.preview_records(path), ask)


def _column(place: int, heading: str) -> Column[tuple[str, ...]]:
    return Column(heading, lambda cells: cells[place], 15)

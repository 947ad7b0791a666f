"""A small table of text that is as tall as its rows, to be read whole."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from forensic_app.gui.widgets.controls import label


class TextGrid(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(14)

    def show_rows(self, header: Sequence[str] = (), rows: Sequence[Sequence[str]] = ()) -> None:
        """It is hidden while there are no rows."""
        while item := self._grid.takeAt(0):
            if cell := item.widget():
                cell.hide()
                cell.deleteLater()
        for line, cells in enumerate([header, *rows]):
            for place, text in enumerate(cells):
                cell = label(text, "" if line else "heading", wrap=not line)
                self._grid.addWidget(cell, line, place, Qt.AlignmentFlag.AlignBottom)
        self.setVisible(bool(rows))

"""Text of more than a line: a box to write it in, and a pane that scrolls it."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QFrame, QLayout, QPlainTextEdit, QScrollArea

from forensic_app.gui.widgets.controls import frame


class TextBox(QPlainTextEdit):
    def __init__(self, name: str = "", text: str = "", hint: str = "", lines: int = 3) -> None:
        super().__init__(tabChangesFocus=True, placeholderText=hint)
        self.setAccessibleName(name)
        self.setPlainText(text)
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 14)

    @property
    def text(self) -> str:
        return self.toPlainText().strip()

    @property
    def items(self) -> tuple[str, ...]:
        """Returns the items, which are typed one to a line."""
        return tuple(filter(None, map(str.strip, self.text.splitlines())))

    def show_text(self, text: str) -> None:
        """Unlike the user's typing, it signals no change."""
        with QSignalBlocker(self):
            self.setPlainText(text)


def scrolling(layout: QLayout, kind: str = "", margin: int = 0) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidget(frame(layout, kind, margin))
    return area

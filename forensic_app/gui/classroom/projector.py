"""A whole screen for the lesson alone. No case, name or notice from the window appears on it."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QCloseEvent, QGuiApplication, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QWidget

from forensic_app.gui.classroom.stage import Stage
from forensic_app.gui.text import tr
from forensic_app.gui.widgets.controls import button, column, label, row

_LINES_HIGH, _LETTERS_WIDE = 46, 74


class Projector(QWidget):
    """It borrows the stage, and gives it back when it closes."""

    closed = Signal()

    def __init__(self, parent: QWidget, stage: Stage, actions: Sequence[QAction]) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle(tr("Voxcase: classroom"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._stage = stage
        self.title = label(kind="muted", wrap=False)
        leave = QAction(tr("Leave"), self)
        leave.setShortcuts([QKeySequence("Esc"), QKeySequence("F5")])
        leave.triggered.connect(self.close)
        self.addActions([*actions, leave])
        links = [button(action, "link") for action in self.actions()]
        for link in links:
            link.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # each has a key
        self._layout = column(row(self.title, None, *links), stage)
        self._layout.setStretch(1, 1)
        self._layout.setSizeConstraint(self._layout.SizeConstraint.SetNoConstraint)
        self.setLayout(self._layout)
        stage.show()

    def begin(self) -> None:
        """Opens on a second screen if there is one, which leaves the window to the trainer."""
        own = self.parentWidget().screen()  # type: ignore[union-attr]
        screen = next((each for each in QGuiApplication.screens() if each is not own), own)
        self.setScreen(screen)
        self.setGeometry(screen.geometry())
        self.showFullScreen()
        self.activateWindow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        pixels = max(min(self.height() // _LINES_HIGH, self.width() // _LETTERS_WIDE), 12)
        self._layout.setContentsMargins(pixels, pixels // 2, pixels, pixels // 2)
        self.setStyleSheet(f"QLabel, QPushButton {{ font-size: {pixels}px; }}")
        self._stage.set_text_size(pixels)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()

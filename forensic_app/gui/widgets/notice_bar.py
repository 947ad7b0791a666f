"""Says how work ended, without interrupting. A problem stays until it is dismissed."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QFrame

from forensic_app.gui.desk import Notice, Tone
from forensic_app.gui.text import tr, trn
from forensic_app.gui.widgets.controls import label, push, row
from forensic_app.gui.widgets.dialogs import show_lines

_SHOWN_MS = 12_000
_MOST_CHARACTERS = 420


class NoticeBar(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.notices: list[Notice] = []
        """Those not yet dismissed. The last is shown."""
        self._text = label()
        self._offer = push("", self._take_offer, "primary")
        self._details = push(tr("Details…"), self._show_details)
        self._dismiss = push("", self.dismiss)
        layout = row(self._text, self._offer, self._details, self._dismiss)
        layout.setStretch(0, 1)
        layout.setContentsMargins(10, 5, 6, 5)
        self.setLayout(layout)
        self._timer = QTimer(self, singleShot=True, interval=_SHOWN_MS)
        self._timer.timeout.connect(self.dismiss)
        self.hide()

    def add(self, notice: Notice) -> None:
        self.notices = [*(one for one in self.notices if one.tone != Tone.DONE and one != notice), notice]
        self._show()
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, notice.text))

    def dismiss(self) -> None:
        self.notices.pop()
        self._show()

    def _show(self) -> None:
        self._timer.stop()
        self.setVisible(bool(self.notices))
        if not self.notices:
            return
        notice, earlier = self.notices[-1], len(self.notices) - 1
        text = " ".join([notice.text, *notice.details[:1]])
        is_cut = len(text) > _MOST_CHARACTERS
        self._text.setText(text[:_MOST_CHARACTERS] + "…" * is_cut)
        self._details.setVisible(is_cut or len(notice.details) > 1)
        self._offer.setVisible(bool(notice.offer))
        self._offer.setText(notice.offer[0] if notice.offer else "")
        self._dismiss.setText(trn("Next ({n} more)", "Next ({n} more)", earlier) if earlier else tr("Dismiss"))
        self.setProperty("kind", notice.tone.value)
        self.style().polish(self)
        self.update()
        if notice.tone == Tone.DONE:
            self._timer.start()

    def _take_offer(self) -> None:
        offer = self.notices[-1].offer
        self.dismiss()
        if offer:
            offer[1]()

    def _show_details(self) -> None:
        show_lines(self, tr("Details"), "", [self.notices[-1].text, *self.notices[-1].details])

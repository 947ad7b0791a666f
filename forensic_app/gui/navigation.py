"""The sidebar of jobs, and the tabs that choose among a job's views."""

from PySide6.QtCore import QObject, QSignalBlocker, QSize, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QTabBar

from forensic_app.gui.text import tr
from forensic_app.gui.views import SECTIONS, VIEWS


class Navigation(QObject):
    asked = Signal(str)
    """The user has chosen the view with this name."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._sections = list(SECTIONS.values())
        self._last = [names[0] for names in self._sections]
        self.sidebar, self.tabs = QListWidget(), QTabBar(expanding=False, drawBase=False)
        self.sidebar.setProperty("kind", "views")
        self.sidebar.setAccessibleName(tr("Views"))
        self.tabs.setAccessibleName(tr("Views of this job"))
        for title in SECTIONS:
            QListWidgetItem(title, self.sidebar).setSizeHint(QSize(0, self.sidebar.fontMetrics().height() + 16))
        self.sidebar.currentRowChanged.connect(lambda place: self.asked.emit(self._last[place]))
        self.tabs.currentChanged.connect(lambda tab: self.asked.emit(self._sections[self.sidebar.currentRow()][tab]))

    def show_view(self, name: str) -> None:
        """Marks a view as the one shown. Its section opens at it from now on."""
        place = next(place for place, names in enumerate(self._sections) if name in names)
        self._last[place], names = name, self._sections[place]
        titles = [VIEWS[one][0] for one in names]
        with QSignalBlocker(self.sidebar), QSignalBlocker(self.tabs):
            self.sidebar.setCurrentRow(place)
            if titles != list(map(self.tabs.tabText, range(self.tabs.count()))):
                while self.tabs.count():
                    self.tabs.removeTab(0)
                for title in titles:
                    self.tabs.addTab(title)
            self.tabs.setCurrentIndex(names.index(name))
        self.tabs.setVisible(len(names) > 1)

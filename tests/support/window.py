"""A user of the window, who has only a mouse, a keyboard and what is written on the screen."""

import time

from PySide6.QtCore import QMimeData, QPoint, QPointF, QSettings, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QLineEdit, QTabBar, QWidget

from forensic_app.gui.desk import Desk, Tone
from forensic_app.gui.views import SECTIONS, VIEWS
from forensic_app.gui.window import Window

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class User:
    def __init__(self, folder, models=None, system="builtin", demo=False, size=(1366, 700)):
        QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
        for kind in (QSettings.Format.NativeFormat, QSettings.Format.IniFormat):  # Qt's file dialog keeps a history
            QSettings.setPath(kind, QSettings.Scope.UserScope, str(folder / "settings"))
        settings = QSettings(str(folder / "window.ini"), QSettings.Format.IniFormat)
        self.desk = Desk(folder / "home", models, system, settings)
        self.window = Window(self.desk)
        self.notices = []
        self.desk.noticed.connect(self.notices.append)
        self.window.resize(*size)
        self.window.begin(demo)
        self.wait()

    @property
    def view(self):
        return self.window.view

    @property
    def dialog(self):
        return QApplication.activeModalWidget()

    @property
    def problems(self):
        return [" ".join([one.text, *one.details]) for one in self.notices if one.tone == Tone.PROBLEM]

    @property
    def text(self):
        """What the labels and buttons in front of the user say."""
        return "\n".join(one.text() for one in (*self._visible(QLabel), *self._visible(QAbstractButton)))

    def wait(self, until=None):
        """By default, until the window has nothing left to do."""
        deadline, calm = time.monotonic() + 240, 0
        while calm < 2:
            assert time.monotonic() < deadline, "the window never got there"
            QApplication.processEvents()
            calm = calm + 1 if (until() if until else not self.desk.jobs.pending) else 0
            time.sleep(0 if calm else 0.002)

    def quit(self):
        while self.dialog:
            self.dialog.reject()
        self.window.quit()
        self.window.deleteLater()
        QTest.qWait(1)

    def button(self, text):
        found = [one for one in self._visible(QAbstractButton) if text in (one.text(), one.accessibleName())]
        assert len(found) == 1, f"{len(found)} buttons read “{text}”"
        return found[0]

    def field(self, name):
        (found,) = [one for one in self._visible(QWidget) if one.accessibleName() == name and one is not self.view]
        return found

    def click(self, text, wait=True):
        button = self.button(text)
        assert button.isEnabled(), f"“{text}” is disabled"
        QTest.mouseClick(button, LEFT, pos=QPoint(8, button.height() // 2))
        if wait:
            self.wait()

    def menu(self, title, text):
        """A button's menu, or one of the menu bar's. It is opened directly, since a click would not return."""
        in_bar = [action.menu() for action in self.window.menuBar().actions() if action.text() == title]
        menu = in_bar[0] if in_bar else self.button(title).menu()
        menu.popup(self.window.pos())
        (action,) = [action for action in menu.actions() if action.text() == text]
        assert action.isEnabled(), f"“{text}” is disabled"
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
        self.wait()

    def go(self, title):
        """To a view, by its section in the sidebar and then its tab."""
        sidebar = self.window.navigation.sidebar
        (section,) = [key for key, names in SECTIONS.items() if title in [VIEWS[name][0] for name in names]]
        (item,) = sidebar.findItems(section, Qt.MatchFlag.MatchExactly)
        QTest.mouseClick(sidebar.viewport(), LEFT, pos=sidebar.visualItemRect(item).center())
        self.wait()
        if VIEWS[self.desk.view_name][0] != title:
            self.tab(title)

    def tab(self, title):
        ((bar, at),) = [
            (bar, at) for bar in self._visible(QTabBar) for at in range(bar.count()) if bar.tabText(at) == title
        ]
        QTest.mouseClick(bar, LEFT, pos=bar.tabRect(at).center())
        self.wait()

    def press(self, keys):
        """Keys go to whatever has the focus, as real ones do."""
        active = self.dialog or self.window
        active.activateWindow()
        self.wait(active.isActiveWindow)
        QTest.keySequence(active.windowHandle(), QKeySequence(keys))
        self.wait()

    def type(self, name, text):
        field = self.field(name)
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Delete)
        QTest.keyClicks(field, text)
        self.wait()

    def choose(self, name, option):
        """By its text or its place."""
        box = self.field(name)
        place = option if isinstance(option, int) else box.findText(option)
        QTest.keyClick(box, Qt.Key.Key_Home)
        for _ in range(place):
            QTest.keyClick(box, Qt.Key.Key_Down)
        assert box.currentIndex() == place
        self.wait()

    def pick(self, path):
        """Answers a file dialog."""
        dialog = self.dialog
        dialog.setDirectory(str(path.parent))
        name = dialog.findChild(QLineEdit, "fileNameEdit")
        name.setText(path.name)
        QTest.keyClick(name, Qt.Key.Key_Return)
        self.wait()

    def drop(self, *paths, wait=True):
        data, point = QMimeData(), QPointF(self.window.rect().center())
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        actions = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
        QApplication.sendEvent(self.window, QDragEnterEvent(point, actions, data, LEFT, PLAIN))
        QApplication.sendEvent(self.window, dropped := QDropEvent(point, actions, data, LEFT, PLAIN))
        if wait:
            self.wait()
        return dropped.dropAction()

    def rows(self, name, *titles):
        model = self.field(name).model()
        places = [[column.title for column in model.columns].index(title) for title in titles]
        found = [tuple(model.index(row, place).data() for place in places) for row in range(model.rowCount())]
        return [row[0] for row in found] if len(titles) == 1 else found

    def select(self, name, row, double=False, keys=PLAIN):
        table = self.field(name)
        point = table.visualRect(table.model().index(row, 0)).center()
        QTest.mouseClick(table.viewport(), LEFT, keys, point)
        if double:
            QTest.mouseDClick(table.viewport(), LEFT, keys, point)
        self.wait()

    def sort(self, name, title):
        table = self.field(name)
        header, place = table.horizontalHeader(), [column.title for column in table.model().columns].index(title)
        QTest.mouseClick(header.viewport(), LEFT, pos=QPoint(header.sectionViewportPosition(place) + 20, 5))

    def drag(self, from_s, to_s, lane=None):
        """Along a lane of the timeline, or along its waveform. With equal times it is a click."""
        canvas = self.view.canvas
        y = canvas.lanes.waves[0].middle if lane is None else canvas.lanes.bands[lane].middle
        start, end = (canvas.point_at(time_s, y).toPoint() for time_s in (from_s, to_s))
        QTest.mousePress(canvas.viewport(), LEFT, pos=start)
        QTest.mouseMove(canvas.viewport(), end)
        QTest.mouseRelease(canvas.viewport(), LEFT, pos=end)
        self.wait()

    def turn_wheel(self, at_s, notches, keys=PLAIN):
        canvas = self.view.canvas
        point, turn = canvas.point_at(at_s, 10), QPoint(0, 120 * notches)
        event = QWheelEvent(point, point, QPoint(), turn, Qt.MouseButton.NoButton, keys, Qt.ScrollPhase(0), False)
        QApplication.sendEvent(canvas.viewport(), event)

    def _visible(self, kind):
        return [one for one in (self.dialog or self.window).findChildren(kind) if one.isVisible()]

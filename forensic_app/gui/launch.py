"""Starts the window."""

from __future__ import annotations

import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from engine.runtime.folders import RESOURCES
from forensic_app.gui.libraries import check_desktop
from forensic_app.gui.text import tr

if TYPE_CHECKING:
    from forensic_app.gui.window import Window


def open_window(
    home: Path | None, models: Path | None, system_name: str | None, demo: bool = False, diarizer: str | None = None
) -> None:
    """Returns when the user has closed it."""
    check_desktop()
    window = start(home, models, system_name, demo, diarizer)
    from PySide6.QtWidgets import QApplication

    sys.excepthook = lambda _kind, error, _traceback: window.desk.fail(error)
    signal.signal(signal.SIGINT, lambda *_: window.quit())
    QApplication.exec()


def start(
    home: Path | None, models: Path | None, system_name: str | None, demo: bool = False, diarizer: str | None = None
) -> Window:
    from PySide6.QtCore import QSettings, QtMsgType, qInstallMessageHandler
    from PySide6.QtGui import QIcon
    from PySide6.QtWidgets import QApplication

    from forensic_app.gui.access import forms
    from forensic_app.gui.desk import Desk
    from forensic_app.gui.window import Window

    def explain(kind: QtMsgType, _: object, message: str) -> None:
        sys.stderr.write(f"{message}\n")
        if kind == QtMsgType.QtFatalMsg:  # Qt would abort on return
            sys.stderr.write(tr("The window cannot be opened on this display, for the reason above.") + "\n")
            os._exit(1)

    qInstallMessageHandler(explain)
    QApplication(["Voxcase"])
    qInstallMessageHandler(None)
    QApplication.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    QApplication.setDesktopFileName("voxcase")
    settings = QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "voxcase", "window")
    window = Window(Desk(home, models, system_name, settings, diarizer))
    window.desk.on_creation = lambda then: forms.lock(window, window.desk, then)
    window.begin(demo)
    return window

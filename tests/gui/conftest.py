"""A window with no display, and a user at it. A test fails on a leaked thread or on a fault of the window's own."""

import os
import shutil
import threading

import numpy as np
import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from engine.casework.context import Context
from engine.casework.suspects.enrolment import KnownRecording
from engine.casework.workspace import Workspace
from tests.support.laboratory import furnish
from tests.support.pitch_system import ANN, BEN, CY, EVE, PitchSystem, record


@pytest.fixture
def open_window(qtbot, tmp_path, models, caplog):
    """Each call closes the window before it, so a second one is a restart."""
    from tests.support.window import User

    threads, users = set(threading.enumerate()), []

    def start(**options):
        if users:
            users.pop().quit()
        users.append(User(tmp_path, **{"models": models, **options}))
        return users[0]

    yield start
    for user in users:
        user.quit()
    assert set(threading.enumerate()) <= threads
    assert not [record.exc_text for record in caplog.get_records("call") if record.levelname == "ERROR"]


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """The window's workspace as another program sees it, with a system that knows people by their pitch."""
    monkeypatch.setattr(Context, "system", PitchSystem())
    with Workspace(tmp_path / "home") as opened:
        yield opened


@pytest.fixture
def call(workspace, tmp_path):
    """In a case, beside three suspects. V1 speaks over 0-3 s and 7-10 s. V2 is Ben, over 3.5-6.5 s and 10.5-13.5 s."""
    people = {"Ann Aldous": ANN, "Ben Birtle": BEN, "Cy Corrigan": CY}
    known = [KnownRecording(name, record(tmp_path / f"{name}.wav", pitch, seed=9)) for name, pitch in people.items()]
    workspace.suspects.enrol(known).all_done()
    case = workspace.cases.create("Operation Heron")
    (added,) = workspace.exhibits.add(case.id, [record(tmp_path / "call.wav", EVE, BEN, EVE, BEN)]).all_done()
    return workspace.exhibits.analyse([added.exhibit.id]).all_done()[0]


@pytest.fixture
def user(call, open_window):
    """At the exhibits of the case that holds `call`, with the first run's offer dismissed."""
    user = open_window()
    user.click("Dismiss")
    user.go("Exhibits")
    return user


@pytest.fixture
def speaker(monkeypatch):
    """An audio device that plays a buffer's worth whenever it is fed. `heard()` gives the samples of the last sound."""
    from PySide6.QtCore import QBuffer

    class Sink(QBuffer):
        name = "ActiveState"

        def __init__(self, parent):
            super().__init__()
            sinks.append(self)
            self.open(self.OpenModeFlag.WriteOnly)

        def setBufferSize(self, size):
            self.bufferSize = self.bytesFree = lambda: size

        def start(self):
            return self

        state = start

        def deleteLater(self):
            pass

        @staticmethod
        def heard():
            return np.frombuffer(sinks[-1].data().data(), np.int16) / 32768

    sinks = []
    monkeypatch.setattr("forensic_app.gui.player.open_sink", Sink)
    return Sink


@pytest.fixture(scope="session")
def furnished(shared, system, tmp_path_factory):
    folder = tmp_path_factory.mktemp("furnished")
    with Workspace(folder / "home", system) as opened:
        furnish(opened, shared, folder)
    return folder / "home"


@pytest.fixture
def laboratory(furnished, system, tmp_path):
    """The window's workspace as another program sees it, with real speech, a population and a validation."""
    shutil.copytree(furnished, tmp_path / "home")
    with Workspace(tmp_path / "home", system) as opened:
        yield opened

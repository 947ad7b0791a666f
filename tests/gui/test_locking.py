from PySide6.QtWidgets import QLabel

from engine.casework import access
from engine.casework.workspace import Workspace
from engine.domain.access import Credentials
from forensic_app.gui.access import forms
from tests.support.locked import HALE, IMRAN, leaks


def give(user, person, verb, twice=False):
    user.type("Name", person.name)
    for field in ("Passphrase", "Passphrase again")[: 1 + twice]:
        user.type(field, person.passphrase)
    user.click(verb)


def test_a_new_workspace_is_locked_and_gives_a_recovery_key_that_opens_it(workspace, open_window, tmp_path):
    user, folder = open_window(), tmp_path / "new"
    user.desk.on_creation = lambda then: forms.lock(user.window, user.desk, then)
    user.desk.open_workspace(lambda: folder)
    user.wait()
    assert "does not protect" in user.text
    give(user, HALE, "Lock", twice=True)
    recovery_key = user.dialog.findChild(forms.QLineEdit).text()
    user.click("Close")
    user.menu("&Access", "Add a person…")
    give(user, IMRAN, "Add", twice=True)
    with Workspace(folder, credentials=Credentials("", recovery_key)) as opened:
        assert opened.access.people() == [HALE.name, IMRAN.name]
    assert (user.problems, leaks([folder], [HALE.name])) == ([], [])


def test_it_asks_first_locks_when_idle_and_logs_who_saw_and_sent_what(call, workspace, open_window, tmp_path):
    workspace.close()
    access.lock(workspace.folder, HALE)
    user = open_window()
    give(user, Credentials(HALE.name, "not her passphrase"), "Unlock")
    assert "is wrong" in user.text
    give(user, HALE, "Unlock")
    user.menu("&File", "Back up the workspace…")
    user.pick(tmp_path / "backup.zip")
    user.type("Recipient", "The safe")

    user.window.lock_screen.idle.start(1)
    user.wait(user.window.lock_screen.isVisible)
    user.window.lock_screen.idle.setInterval(600_000)
    assert [one.text() for one in user.window.findChildren(QLabel) if one.isVisible()] == ["The workspace is locked"]
    user.click("Unlock…")
    give(user, HALE, "Unlock")

    user.click("Go on")  # the form that was open is back, with what was typed
    with Workspace(workspace.folder, credentials=HALE) as opened:
        log = [(one.actor, one.action, one.details.get("recipient")) for one in opened.custody.audit()]
    assert {(HALE.name, "case consulted", None), (HALE.name, "backup written", "The safe")} <= set(log)
    assert user.problems == []

"""An expert's steps through the Comparison view, in the furnished laboratory. `look` is called at each sight."""

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QCheckBox

from tests.support.laboratory import PROPOSITIONS
from tests.support.window import LEFT


def _unseen(name):
    pass


def compare_nora(user):
    user.go("Search")
    user.select("Candidates", user.rows("Candidates", "Suspect").index("Nora Vale"))
    user.click("Compare")


def state_and_validate(user, look=_unseen):
    user.type("Proposition A: the same speaker", PROPOSITIONS.same)
    user.type("Proposition B: different speakers", PROPOSITIONS.different)
    user.type("Relevant population", PROPOSITIONS.population)
    look("propositions")
    user.click("Next: the population")
    user.select("Speakers", 0)
    user.click("Leave out")
    look("population")
    user.click("Next: the validation")
    user.click("Validate for this case…")
    user.type("Name", "For the call")
    look("plan")
    user.click("Validate")


def open_tab(user, place, tabs="Details of the result"):
    bar = user.field(tabs)
    QTest.mouseClick(bar, LEFT, pos=bar.tabRect(place).center())
    user.wait()


def complete_draft(user, look=_unseen):
    user.click("The request")
    user.type("Requester (required)", "Fraud unit")
    user.type("Date (required)", "2026-03-02")
    user.type("What was asked (required)", "Compare the caller with the woman interviewed.")
    user.type("Information relied on (required)", "The call was made to a bank.")
    look("request")
    user.click("Save")
    user.click("The examiner")
    user.type("Name", "Sam Field")
    user.type("Qualifications (required)", "MSc in forensic speech science.")
    user.click("Save")
    user.click("Exhibits")
    user.type("Q1: exhibit number", "PS/1")
    user.type("Q1: recorded on", "2026-01-12")
    user.type("Q1: speaker", "the woman who speaks first")
    user.type("K1: exhibit number", "PS/2")
    user.type("K1: recorded on", "2026-02-20")
    look("exhibits")
    user.click("Save")
    look("draft")
    user.click("Custody")
    user.type("When", "2026-03-03 09:30")
    user.type("Who", "Pat Store")
    user.type("What", "Received on a sealed card.")
    user.click("Add the step")
    user.type("What", "Copied from the interview recorder.")
    look("custody")
    user.click("Save")
    user.click("Listening check")
    assert not user.button("Save").isEnabled()
    for question in ("Disguise", "Replay", "Synthesis"):
        user.choose(question, "No sign")
    look("listening")
    user.click("Save")
    affirm(user, look)


def affirm(user, look=_unseen):
    user.click("Declarations")
    boxes = user.dialog.findChildren(QCheckBox)
    assert not any(box.isChecked() for box in boxes)
    for box in boxes:
        user.click(box.accessibleName())
    look("declarations")
    user.click("Affirm")


def review(user, look=_unseen):
    user.click("Second review")
    user.type("Reviewer", "Kim Second")
    user.choose("Verdict", "Agrees")
    for box in user.dialog.findChildren(QCheckBox):
        assert not user.button("Record").isEnabled()
        user.click(box.text())
    look("review")
    user.click("Record")

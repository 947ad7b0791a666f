"""Regenerates the expert's guide's pictures: `python -m tests.benchmarks.expert_screenshots SHARED`.

SHARED is the folder that holds data/speech. It needs a display, such as `xvfb-run`'s, and `campplus` installed.
"""

import sys
import tempfile
from pathlib import Path

from PySide6.QtWidgets import QApplication

from engine.casework.workspace import Workspace
from forensic_app.gui.theme import apply_theme
from tests.benchmarks.screenshots import photograph
from tests.support.expert import compare_nora, complete_draft, open_tab, state_and_validate
from tests.support.laboratory import REASON, furnish
from tests.support.window import User


def tour(user):
    apply_theme("light")
    compare_nora(user)
    user.click("Take notes")
    open_tab(user, 1, "Parts of the notes")
    user.click("Measure…")
    user.click("Measure")
    user.choose("Plot", "F0 and articulation rate in the population")
    photograph(user, "bench")
    user.menu("More", "Discard the notes…")
    user.click("Discard")
    user.go("Comparison")
    state_and_validate(user)
    user.type("Why these speakers stand for the relevant population", REASON)
    photograph(user, "case-validation")
    user.click("Compare")
    photograph(user, "result")
    user.click("Next: the report")
    user.click("Start the draft")
    complete_draft(user, lambda sight: sight == "draft" and photograph(user, "draft"))


if __name__ == "__main__":
    app = QApplication([])
    with tempfile.TemporaryDirectory() as scratch:
        with Workspace(Path(scratch) / "home", "campplus") as workspace:
            furnish(workspace, Path(sys.argv[1]), Path(scratch))
        user = User(Path(scratch), system="campplus")
        try:
            tour(user)
        finally:
            user.quit()

"""How version 0.1.0 made the two files beside this one. It runs only with that version's source on the path.

Ben makes the calls b1 and b2, and Cy makes c1. The exported case is stored without the originals that the backup has.
"""

import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from engine.casework.workspace import Workspace
from engine.domain.comparisons import Person
from engine.domain.workspace import Review
from tests.support.drawn_system import DrawnSystem
from tests.support.linked_case import HeronCase
from tests.support.pitch_system import BEN, CY


class SmallCase(HeronCase):
    def __init__(self, workspace, folder):
        self.workspace, self.folder, self.id = workspace, folder, workspace.cases.create("Heron").id
        for seed, (name, pitch) in enumerate({"b1": BEN, "b2": BEN, "c1": CY}.items()):
            self.add(name, pitch, seed=seed)


def work(workspace, heron):
    first = workspace.exhibits.find("b1.wav")
    heron.run()
    workspace.edits.exclude(first.id, (0, 0.3), "A cough")
    heron.run()
    workspace.links.keep(heron.voice("b1"), "The caller")
    workspace.edits.undo(first.id)
    cy = heron.enrol("Cy", CY).suspect
    workspace.edits.exclude(workspace.exhibits.find("c1.wav").id, (0, 0.3), "A click")
    workspace.searches.run(heron.id)
    workspace.searches.review(workspace.searches.leads(heron.id)[0].id, Review.FOLLOW_UP, "Seen nearby")
    draft = workspace.drafts.start(workspace.comparisons.run(heron.voice("c1"), cy.id).id)
    workspace.drafts.record_review(draft.id, Person("Robin Second"), False, "The call is too short.")


def main():
    with tempfile.TemporaryDirectory() as name, Workspace(Path(name, "home"), DrawnSystem(), actor="dc.hale") as opened:
        work(opened, heron := SmallCase(opened, Path(name)))
        opened.custody.export_case(heron.id, Path(name, "case.zip"))
        opened.custody.back_up(Path(name, "backup.zip"))
        for file, wanted in ("backup.zip", ""), ("case.zip", "voxcase.json"):
            with ZipFile(Path(name, file)) as source, ZipFile(Path(__file__).with_name(file), "w") as target:
                for entry in (entry for entry in source.namelist() if entry.startswith(wanted)):
                    target.writestr(entry, source.read(entry), None if entry == "voxcase.json" else ZIP_DEFLATED)


if __name__ == "__main__":
    main()

"""A case in which Ben makes three calls and Cy two. The caller is always V1, and Dee and Eve each answer once."""

from engine.casework.suspects.enrolment import KnownRecording
from engine.domain.workspace import CallRecord
from tests.support.pitch_system import BEN, CY, DEE, EVE, record
from tests.support.reports import text

BENS, CYS = {"b1.wav", "b2.wav", "b3.wav"}, {"c1.wav", "c2.wav"}


class HeronCase:
    def __init__(self, workspace, folder):
        self.workspace, self.folder, self.id = workspace, folder, workspace.cases.create("Heron").id
        calls = {"b1": (BEN, EVE), "c1": (CY, DEE), "b2": (BEN,), "c2": (CY,), "b3": (BEN,)}
        for day, (name, people) in enumerate(calls.items(), 1):
            call = CallRecord(f"2026-03-0{day} 14:32", f"+44 7700 90000{day}", "020 7946 0000")
            workspace.exhibits.describe(self.add(name, *people, seed=day).id, call=call)

    def add(self, name, *people, seed, case_id=None, **options):
        path = record(self.folder / f"{name}.wav", *people, seed=seed, **options)
        (added,) = self.workspace.exhibits.add(case_id or self.id, [path]).all_done()
        return self.workspace.exhibits.analyse([added.exhibit.id]).all_done()[0]

    def enrol(self, name, pitch, seed=100):
        known = KnownRecording(name, record(self.folder / f"{name}.wav", pitch, seed=seed))
        return self.workspace.suspects.enrol([known]).all_done()[0]

    def voice(self, name, label="V1"):
        return self.workspace.exhibits.find(f"{name}.wav", self.id).voice(label).id

    def run(self, **options):
        return files_of(self.workspace.links.run(self.id, **options))

    def callers(self):
        return files_of(self.workspace.links.get(self.id))


def files_of(found):
    return [{member.exhibit.facts.name for member in caller.members} for caller in found.callers]


def disclosure(workspace, voice_id, suspect):
    """Compares a voice with a suspect, and returns the text of the draft report."""
    return text(workspace.drafts.preview(workspace.drafts.start(workspace.comparisons.run(voice_id, suspect.id).id).id))

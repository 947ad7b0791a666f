"""A case that can go to court, from the demonstration's synthetic voices, so that it needs no outside recordings."""

from engine.casework.suspects.enrolment import KnownRecording
from engine.casework.suspects.known_voice import chosen_voice
from engine.domain.comparisons import Propositions
from engine.domain.voices import Role, Sex
from engine.runtime.folders import RESOURCES
from engine.tables.reading import read_table

DEMO = RESOURCES / "demo"
CALLER, STRANGER = "Caspar Feignwell", "Bettina Sampleton"
PROPOSITIONS = Propositions("The caller is the suspect.", "The caller is another voice.", "Synthetic voices.")


def known(name):
    (row,) = (row for row in read_table(DEMO / "suspects.csv", ["name", "file", "sex"]) if row["name"] == name)
    return KnownRecording(name, row.path("file"), Sex(row["sex"]))


def add_call(workspace, case):
    """Imports the call that `CALLER` made, and returns his voice in it, confirmed as the target."""
    row = read_table(DEMO / "calls.csv", ["file", "caller_at_s"])[0]
    exhibit = workspace.exhibits.add(case.id, [row.path("file")]).all_done()[0].exhibit
    exhibit = workspace.exhibits.analyse([exhibit.id]).all_done()[0]
    caller = chosen_voice(exhibit, f"{row['caller_at_s']}s", exhibit.facts.name)
    for voice in exhibit.voices:
        if voice is not caller:
            workspace.edits.set_role(voice.id, Role.OTHER_PARTY)
    return workspace.edits.confirm_target(caller.id).targets[0]

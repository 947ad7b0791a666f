"""Records the self-test's values, and makes this version's sample workspace and disclosure bundle anew.

    python -m tests.compatibility.remake

Run it when `builtin` or a stored format changes. The samples of other versions are left as they are, for good.
"""

import json
import shutil
import tempfile
from datetime import UTC, date, datetime
from pathlib import Path
from unittest.mock import patch

import soundfile

from engine import __version__
from engine.audio.decode import decode
from engine.casework.evaluative import case_fitting
from engine.casework.selftest import STORED_VALUES, record_values
from engine.casework.suspects.enrolment import KnownRecording
from engine.casework.suspects.known_voice import chosen_voice
from engine.casework.workspace import Workspace
from engine.domain.comparisons import Event, ListeningFinding, Person, Propositions
from engine.domain.drafts import Particulars
from engine.domain.populations import Selection, ValidationPlan
from engine.domain.recording import RATE
from engine.domain.voices import Role, Sex
from engine.runtime.folders import RESOURCES
from engine.systems.catalogue import load_system
from engine.systems.models import install_segmentation
from engine.tables.reading import read_table
from tests.compatibility import stored_names
from tests.compatibility.samples import BUNDLE, FACTS, SAMPLES, WORKSPACE, facts_of, pack
from tests.conftest import CACHE
from tests.support.laboratory import agree, small_template

DEMO = RESOURCES / "demo"
SUSPECTS = ("Caspar Feignwell", "Bettina Sampleton")
EXAMINER = "Example Examiner"
CLIP_S = 12


def write_population(folder):
    """The other ten voices. The two ends of an interview stand in for two occasions, unlike in real work."""
    rows = ["speaker,file,sex,voice"]
    for row in read_table(DEMO / "suspects.csv", ["name", "file", "sex"]):
        if row["name"] not in SUSPECTS:
            sound = decode(row.path("file")).channels[0]
            for part, clip in enumerate((sound[: CLIP_S * RATE], sound[-CLIP_S * RATE :])):
                name = f"{row.path('file').stem}-{part}.ogg"
                soundfile.write(folder / name, clip, RATE, "OPUS", compression_level=0.95)
                rows.append(f"{row['name']},{name},{row['sex']},all")
    (folder / "population.csv").write_text("\n".join(rows))
    return folder / "population.csv"


def investigate(workspace):
    rows = [row for row in read_table(DEMO / "suspects.csv", ["name", "file", "sex"]) if row["name"] in SUSPECTS]
    enrolled = workspace.suspects.enrol(
        [KnownRecording(row["name"], row.path("file"), Sex(row["sex"])) for row in rows]
    )
    suspect = next(one.suspect for one in enrolled.all_done() if one.suspect.name == SUSPECTS[0])
    workspace.edits.confirm_target(workspace.suspects.recordings(suspect.id)[0].targets[0].id)

    case = workspace.cases.create("Sample (synthetic voices)")
    call = read_table(DEMO / "calls.csv", ["file", "caller_at_s"])[0]
    exhibit = workspace.exhibits.add(case.id, [call.path("file")]).all_done()[0].exhibit
    exhibit = workspace.exhibits.analyse([exhibit.id]).all_done()[0]
    caller = chosen_voice(exhibit, f"{call['caller_at_s']}s", exhibit.facts.name)
    for voice in exhibit.voices:
        workspace.edits.set_role(voice.id, Role.TARGET if voice is caller else Role.OTHER_PARTY)
    workspace.edits.confirm_target(caller.id)
    workspace.reports.issue(workspace.searches.run(case.id).id)
    return caller, suspect


def evaluate(workspace, caller, suspect, scratch):
    speakers = workspace.populations.add(
        "Synthetic", write_population(scratch), "Synthetic voices", separate_occasions=True
    ).all_done()
    everyone = Selection("Synthetic", cleared=tuple({member.speaker for member in speakers}))
    # The case names no template file, since the sample must open where there is none.
    with patch.object(case_fitting, "template_for", lambda *_: small_template(scratch)):
        validation = workspace.validations.run(caller.id, suspect.id, ValidationPlan(everyone, "Sample"))
    propositions = Propositions("The caller is the suspect.", "The caller is another voice.", "Synthetic voices.")
    result = workspace.comparisons.run(caller.id, suspect.id, validation.id, propositions, "All are synthetic.")

    draft, comparison = workspace.drafts.start(result.id), workspace.comparisons.get(result.id)
    received = (Event(datetime(2026, 3, 10, 9, 30, tzinfo=UTC), EXAMINER, "Taken from the demonstration."),)
    particulars = Particulars(
        Person(EXAMINER, "None: an invented person."),
        str(small_template(scratch)),
        "Nobody",
        date(2026, 3, 10),
        "Make a sample of the file formats.",
        "Every voice is synthetic and nobody listened. This is evidence of nothing.",
        custody={sample.exhibit.sha256: received for sample in (comparison.questioned, *comparison.known)},
    )
    workspace.drafts.save(draft.id, particulars)
    workspace.drafts.record_listening(
        draft.id, ListeningFinding.NO_SIGN, ListeningFinding.NO_SIGN, ListeningFinding.NO_SIGN
    )
    workspace.drafts.affirm(draft.id, list(workspace.drafts.template(draft.id).declarations))
    return workspace.drafts.issue(agree(workspace, draft, "An invented reviewer").id)


def main():
    install_segmentation(CACHE / "models")
    system = load_system("builtin", CACHE / "models")
    record_values(STORED_VALUES, system, force=True)
    stored_names.write(__version__)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (made := scratch / "made").mkdir()
        with Workspace(scratch / "workspace", system, CACHE / "models", actor=EXAMINER) as workspace:
            report = evaluate(workspace, *investigate(workspace), scratch)
            workspace.disclosure.export(report.id, made / BUNDLE, encrypted=False)
            (made / FACTS).write_text(json.dumps(facts_of(workspace), indent=1) + "\n")
        pack(scratch / "workspace", made / BUNDLE, made / WORKSPACE)
        shutil.rmtree(SAMPLES / __version__, ignore_errors=True)
        shutil.copytree(made, SAMPLES / __version__)
    print(f"Wrote {STORED_VALUES} and {SAMPLES / __version__}")


if __name__ == "__main__":
    main()

"""A small laboratory, from real read speech: a population, two suspects, and one suspect's call to a victim."""

import csv
from collections import defaultdict
from datetime import UTC, date, datetime

import numpy as np
import soundfile
import soxr

from engine.casework.suspects.enrolment import KnownRecording
from engine.domain.comparisons import Event, ListeningFinding, Person, Propositions
from engine.domain.drafts import Particulars
from engine.domain.populations import Selection, ValidationPlan
from engine.domain.voices import Sex
from engine.runtime.folders import TEMPLATES

SPEAKERS = 14
PROPOSITIONS = Propositions("The caller is Nora Vale.", "The caller is another woman.", "Women who read English.")
REASON = "They share the caller's sex, language and style."
PLAN = ValidationPlan(Selection("Readers"), "Readers, A-law")


def readers(shared, sex="F"):
    """Each evaluation speaker's two longest sessions."""
    folder, sessions = shared / "data" / "speech", defaultdict(list)
    with (folder / "manifest.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            if (row["split"], row["sex"]) == ("eval", sex) and float(row["seconds"]) >= 40:
                sessions[row["speaker"]].append(folder / row["path"])
    return [paths[:2] for paths in sessions.values() if len(paths) > 1]


def samples(source, seconds, start_s=0):
    return soundfile.read(source, round((start_s + seconds) * 16000), dtype="float32")[0][round(start_s * 16000) :]


def write(path, sound, rate=16000, subtype="PCM_16"):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, soxr.resample(sound, 16000, rate), rate, subtype)
    return path


def write_call(path, caller, victim, seconds=9, noise=0.004):
    """The caller speaks first, on the first channel. After a pause the victim answers, on the second."""
    speech, answer = samples(caller, seconds), samples(victim, 4)
    sound = np.random.default_rng(1).normal(0, noise, (len(speech) + len(answer) + 40000, 2)).astype(np.float32)
    sound[: len(speech), 0] += speech * 0.05 / speech.std()
    sound[-len(answer) :, 1] += answer * 0.05 / answer.std()
    return write(path, sound, 8000, "ALAW")


def small_template(folder):
    """The shipped one, content with the few speakers that a test can afford."""
    text = (TEMPLATES / "evaluative.toml").read_text(encoding="utf-8").replace("min_speakers = 30", "min_speakers = 10")
    (path := folder / "small.toml").write_text(text, encoding="utf-8")
    return path


def furnish(workspace, shared, folder):
    """Ends with a search, a confirmed target and a validation."""
    nora, olga, *others = readers(shared)
    for number, sessions in enumerate(others[:SPEAKERS]):
        for occasion, source in enumerate(sessions):
            write(folder / "readers" / f"Reader {number:02}" / f"day {occasion}.wav", samples(source, 13))
    workspace.populations.add(
        "Readers", folder / "readers", "Audiobook readers", sex=Sex.FEMALE, language="English", separate_occasions=True
    ).all_done()
    known = [
        KnownRecording(
            name, write(folder / f"{name}.wav", samples(sessions[0], 12)), Sex.FEMALE, "all", language="English"
        )
        for name, sessions in (("Nora Vale", nora), ("Olga Quist", olga))
    ]
    suspect = workspace.suspects.enrol(known).all_done()[0].suspect
    case = workspace.cases.create("Operation Heron", template=str(small_template(folder)))
    call = write_call(folder / "call.wav", nora[1], readers(shared, "M")[0][0])
    exhibit = workspace.exhibits.add(case.id, [call]).all_done()[0].exhibit
    caller = workspace.exhibits.analyse([exhibit.id]).all_done()[0].voices[0]
    workspace.edits.describe(caller.id, Sex.FEMALE, "English")
    workspace.edits.confirm_target(caller.id)
    workspace.edits.confirm_target(workspace.suspects.recordings(suspect.id)[0].targets[0].id)
    workspace.searches.run(case.id)
    workspace.validations.run(caller.id, suspect.id, PLAN)


def complete(workspace, draft):
    """Does all that the examiner must do before a draft can be issued."""
    comparison = workspace.comparisons.get(draft.comparison_id)
    received = (Event(datetime(2026, 3, 3, 9, 30, tzinfo=UTC), "Pat Store", "Received on a sealed card."),)
    particulars = Particulars(
        Person("Sam Field", "MSc in forensic speech science."),
        draft.particulars.template,
        "Fraud unit",
        date(2026, 3, 2),
        "Compare the caller with the woman interviewed.",
        "The call was made to a bank.",
        custody={sample.exhibit.sha256: received for sample in (comparison.questioned, *comparison.known)},
        correction=draft.particulars.correction,
        editors={"s.field": "Sam Field"},
    )
    workspace.drafts.save(draft.id, particulars)
    workspace.drafts.record_listening(
        draft.id, ListeningFinding.NO_SIGN, ListeningFinding.NO_SIGN, ListeningFinding.NO_SIGN
    )
    draft = workspace.drafts.affirm(draft.id, list(workspace.drafts.template(draft.id).declarations))
    return draft if draft.review else agree(workspace, draft)


def agree(workspace, draft, reviewer="Lee Checker"):
    points = list(workspace.drafts.template(draft.id).checklist)
    return workspace.drafts.record_review(draft.id, Person(reviewer), True, checked=points)

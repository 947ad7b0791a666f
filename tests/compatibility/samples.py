"""Each version's sample: a disclosure bundle, the workspace that issued it, and what that version read from both.

The system is by far the largest part, and is in both. So the packed workspace lacks the files that the bundle has.
"""

import hashlib
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

SAMPLES = Path(__file__).with_name("samples")
BUNDLE, WORKSPACE, FACTS = "bundle.zip", "workspace.zip", "facts.json"


def by_hash(bundle):
    with ZipFile(bundle) as archive:
        return {hashlib.sha256(data).hexdigest(): data for data in map(archive.read, archive.namelist())}


def pack(folder, bundle, path):
    """A file that the bundle has is left empty. Its name is its hash."""
    shared = by_hash(bundle)
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for file in sorted(filter(Path.is_file, folder.rglob("*"))):
            archive.writestr(file.relative_to(folder).as_posix(), b"" if file.name in shared else file.read_bytes())


def unpack(sample, folder):
    shared = by_hash(sample / BUNDLE)
    with ZipFile(sample / WORKSPACE) as archive:
        archive.extractall(folder)
    for file in folder.rglob("*"):
        if file.name in shared:
            file.write_bytes(shared[file.name])
    return folder


def facts_of(workspace):
    """All that a user was told, and must be told again by any later version."""
    (case,) = workspace.cases.all()
    (search,) = (workspace.searches.get(summary.id) for summary in workspace.searches.all())
    (comparison,) = workspace.comparisons.all()
    (validation,) = workspace.validations.all()
    return {
        "head": workspace.head,
        "case": case.title,
        "voices": {
            f"{exhibit.facts.sha256} {voice.label}": [
                str(voice.role),
                [list(span) for span in voice.voice.timeline.ranges],
            ]
            for exhibit in workspace.exhibits.of_case(case.id)
            for voice in exhibit.voices
        },
        "candidates": [[one.name, one.lr.log10, one.lead] for one in search.voices[0].candidates],
        "population": [[one.speakers, one.recordings] for one in workspace.populations.all()],
        "cllr": workspace.validations.trials(validation.id).metrics.cllr,
        "comparison": [comparison.suspect, comparison.lr.log10, comparison.lr.unbounded_log10],
        "reports": {
            report.number: hashlib.sha256(workspace.reports.pdf(report.number)).hexdigest()
            for report in workspace.reports.all()
        },
    }

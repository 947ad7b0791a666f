"""Scores a list of pairs of files, each with one voice. No workspace is used."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from engine.audio.decode import decode
from engine.domain.errors import BadInput, Refusal, SameAudio
from engine.domain.progress import Progress, silent
from engine.domain.voiceprints import Gallery, Voiceprint
from engine.domain.voices import Sex
from engine.runtime.parallel import each
from engine.scoring.normalisation import normalised
from engine.speech.recurrence import Landmarks, RecurrenceIndex, landmarks
from engine.systems.system import System
from engine.tables.reading import Table, read_table
from engine.tables.writing import table_bytes, table_output

_COLUMNS = ("known", "questioned", "sex", "log10_lr", "reason")


@dataclass(frozen=True, slots=True)
class Trial:
    known: Path
    questioned: Path
    sex: Sex = Sex.UNKNOWN


@dataclass(frozen=True, slots=True)
class _Analysed:
    voiceprint: Voiceprint
    landmarks: Landmarks


def read_trials(path: Path) -> Table:
    return read_table(path, ["known", "questioned"], ["sex"])


def score_list(
    system: System, trials: Path, out: Path, progress: Progress = silent, *, force: bool = False, cohort: bool = False
) -> list[BadInput]:
    """Writes the list again with each trial's LR or the reason for none. Returns the files that could not be read."""
    rows = read_trials(trials)
    pairs = [Trial(row.path("known"), row.path("questioned"), row.sex("sex")) for row in rows]
    inputs = {trials, *(pair.known for pair in pairs), *(pair.questioned for pair in pairs)}
    output = table_output(out, _COLUMNS, force, inputs)
    output.check()
    outcomes = score_trials(system, pairs, progress, cohort=cohort)
    cells = (
        (row["known"], row["questioned"], row["sex"], *((f"{lr:.4f}", "") if isinstance(lr, float) else ("", str(lr))))
        for row, lr in zip(rows, outcomes, strict=True)
    )
    output.write(table_bytes(out, _COLUMNS, cells, verbatim=("known", "questioned", "sex")))
    return list(dict.fromkeys(outcome for outcome in outcomes if isinstance(outcome, BadInput)))


def score_trials(
    system: System, trials: Sequence[Trial], progress: Progress = silent, *, cohort: bool = False
) -> list[float | Refusal | BadInput]:
    """Each trial's bounded log10 LR, or why it has none. Each file is embedded once.

    With `cohort`, each side is normalised against the list's other files of that side. Without, a pair stands alone.
    """
    system.load()
    paths = list(dict.fromkeys(path for trial in trials for path in (trial.known, trial.questioned)))
    outcomes = dict(zip(paths, each(lambda path: _analyse(system, path), paths, progress, "Embedding"), strict=True))
    heard = {path: outcome for path, outcome in outcomes.items() if isinstance(outcome, _Analysed)}
    results: dict[Trial, float | Refusal | BadInput] = {}
    known: dict[Path, int] = {}
    against: dict[tuple[Path, Sex], list[Trial]] = defaultdict(list)
    for trial in trials:
        faults = [
            fault for path in (trial.known, trial.questioned) if not isinstance(fault := outcomes[path], _Analysed)
        ]
        if faults:
            results[trial] = min(faults, key=lambda fault: isinstance(fault, Refusal))
        else:
            known.setdefault(trial.known, len(known))
            against[trial.questioned, trial.sex].append(trial)
    if known:
        model, paths = system.model, list(dict.fromkeys(path for path, _ in against))
        enrolled, callers = (
            model.voices(Gallery.of([[heard[path].voiceprint] for path in side])) for side in (known, paths)
        )
        enrolled = normalised(enrolled, model.cohort(enrolled) if cohort else None)
        callers_cohort = model.cohort(callers) if cohort else None
        recurrence = RecurrenceIndex([heard[path].landmarks for path in known])
        for done, ((path, sex), group) in enumerate(against.items()):
            progress("Scoring", done, len(against))
            caller, people = heard[path], [known[trial.known] for trial in group]
            voice, copies = model.voice([caller.voiceprint], sex), recurrence.matches(caller.landmarks)
            ratios = model.likelihood_ratios(enrolled[people], voice, questioned_cohort=callers_cohort)[0]
            for place, (trial, person) in enumerate(zip(group, people, strict=True)):
                is_copy = person in copies or caller.voiceprint.is_copy_of(heard[trial.known].voiceprint)
                results[trial] = SameAudio() if is_copy else ratios.bounded_log10(place)
    return [results[trial] for trial in trials]


def _analyse(system: System, path: Path) -> _Analysed | Refusal | BadInput:
    try:
        recording = decode(path)
        if len(recording.channels) > 1:
            raise Refusal("Its channels hold separate parties, and a trial needs one voice in a file.")
        speech = system.speech(recording)
        return _Analysed(system.voiceprint(recording, speech), landmarks(recording.channels[0]).within(speech[0]))
    except BadInput as error:
        return error
    except Refusal as refusal:
        return Refusal(f"{path.name}: {refusal}")

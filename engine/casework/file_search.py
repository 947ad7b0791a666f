"""From files to ranked suspects in one step: import, analyse, search."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from engine.casework.file_notes import file_notes
from engine.casework.intake.importing import is_read_as
from engine.casework.suspects.known_voice import chosen_voice
from engine.casework.workspace import Workspace
from engine.domain.errors import BadInput
from engine.domain.progress import Progress, silent
from engine.domain.repairs import Reading
from engine.domain.searches import SearchResult, VoiceResult
from engine.domain.workspace import Exhibit, Failure

UNFILED = "Unfiled"
"""The case that takes files for which none is named. Every search is kept, so every search needs a case."""


@dataclass(frozen=True, slots=True)
class FileSearch:
    search: SearchResult | None
    """None if no file could be used."""
    files: dict[str, list[VoiceResult]]
    """By path, the results that rest on each file."""
    failures: tuple[Failure, ...]
    notices: tuple[str, ...] = ()
    """What is unusual about the files that were given."""


def search_files(
    workspace: Workspace,
    paths: Sequence[Path | str],
    case: str | None = None,
    *,
    voice: str = "",
    coding: Reading = None,
    jointly: bool = False,
    chance_share: float | None = None,
    max_chance_hits: float | None = None,
    listed: int = 10,
    progress: Progress = silent,
) -> FileSearch:
    """With no paths it takes the whole case. `voice` is a label or a moment ("12.5s"), applied to every file."""
    with workspace.searches.loading():
        if paths:
            case_id = workspace.cases.create(case or UNFILED, exist_ok=True).id
            sources, failures = _take_in(workspace, case_id, paths, coding, case is not None, progress)
        else:
            case_id = workspace.cases.get(case or UNFILED).id
            sources, failures = [(one.facts.name, one.id) for one in workspace.exhibits.of_case(case_id)], []
        failures += workspace.exhibits.analyse([exhibit_id for _, exhibit_id in sources], progress).failures
    usable, voice_ids = [], []
    for source, exhibit_id in sources:
        if (exhibit := workspace.exhibits.get(exhibit_id)).is_analysed:
            try:
                voice_ids += [chosen_voice(exhibit, voice, source).id] if voice else []
                usable.append((source, exhibit))
            except BadInput as error:
                failures.append(Failure(source, str(error)))
    if failures and not usable:
        return FileSearch(None, {}, tuple(failures))
    search = workspace.searches.run(
        case_id,
        [exhibit.id for _, exhibit in usable],
        voice_ids=voice_ids or None,
        jointly=jointly,
        chance_share=chance_share,
        max_chance_hits=max_chance_hits,
        listed=listed,
        progress=progress,
    )
    by_exhibit = defaultdict(list)
    for result in search.voices:
        for call in result.calls:
            by_exhibit[call.exhibit].append(result)
    files: dict[str, list[VoiceResult]] = {}
    for source, exhibit in usable:
        files[source if source not in files or paths else f"{source} ({exhibit.id})"] = by_exhibit[exhibit.facts]
    return FileSearch(search, files, tuple(failures), file_notes(exhibit.facts for _, exhibit in usable if paths))


def _take_in(
    workspace: Workspace,
    case_id: str,
    paths: Sequence[Path | str],
    coding: Reading,
    chosen: bool,
    progress: Progress,
) -> tuple[list[tuple[str, str]], list[Failure]]:
    """Returns each path with its exhibit's id. A file that was edited in a case is searched in that case."""
    sources, failures, new = [], [], []
    for path in map(Path, paths):
        edited = _edited_copies(workspace, path)
        if ours := next((exhibit for exhibit in edited if exhibit.case_id == case_id), None):
            if not is_read_as(ours, coding):
                failures.append(Failure(str(path), f"{path}: it has been edited, so repair it in the case."))
            else:
                sources.append((str(path), ours.id))
        elif edited and not chosen:
            title = workspace.cases.get(edited[0].case_id or "").title
            failures.append(Failure(str(path), f"{path}: it has been edited in the case “{title}”. Search it there."))
        else:
            new.append(path)
    added = workspace.exhibits.add(case_id, new, coding=coding, analyse=True, progress=progress)
    return sources + [(one.source, one.exhibit.id) for one in added.done], [*failures, *added.failures]


def _edited_copies(workspace: Workspace, path: Path) -> list[Exhibit]:
    """Among a file's edited copies, one of the same name comes first."""
    with suppress(BadInput):  # a folder, or a fault that importing it will name
        copies = [one for one in workspace.exhibits.copies_of(path) if one.case_id and workspace.edits.history(one.id)]
        return sorted(copies, key=lambda exhibit: exhibit.facts.name != path.name)
    return []

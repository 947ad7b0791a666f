"""Carries what a bundle's report discloses into the workspace that opens it, so that later reports disclose it too."""

from dataclasses import replace

from engine.domain.comparisons import EvaluativeReport, PastRun, Run
from engine.domain.drafts import ComparisonResult
from engine.domain.ledger import ANONYMOUS, Entry, Input, Score, ScoringRun, Side
from engine.store import codec, dissents, ledger
from engine.store.library import Database


def add_history(
    db: Database, report: EvaluativeReport, result: ComparisonResult, questioned: Side, known: Side
) -> None:
    """Each score in the report's history becomes a run of the new case, and each dissent stands here too."""
    for past in dict.fromkeys(report.history):
        if past.kind is not Run.VALIDATION:
            entry = Entry(_scored(past, questioned, known), _scores(past, known, past == report.found_by))
            entry = replace(entry, among=past.rank[1] if past.rank else 0)
            ledger.add(db, ScoringRun(codec.new_id(), past.kind, past.at, past.system, result.case_id, (entry,)))
    for review in report.review, *report.other_reviews:
        if review and not review.agrees:
            dissents.add(db, result.id, review)


def _scored(past: PastRun, questioned: Side, known: Side) -> Side:
    if past.voice is None:
        return Side()
    voice = next((one for one in known.inputs if one.original == past.known_original), questioned.inputs[0])
    if past.voice == voice.label and not past.superseded:
        return Side((voice,))
    return Side((Input(voice.exhibit_id, "", voice.original, past.voice, "", ""),))


def _scores(past: PastRun, known: Side, found_suspect: bool) -> tuple[Score, ...]:
    if past.kind is not Run.COMPARISON and not (past.lr or past.lost):
        return ()
    is_suspect = past.other_person is None
    lead = found_suspect or not is_suspect  # so that each is disclosed again, and the same one found the suspect
    return (Score(known if is_suspect else ANONYMOUS, past.lr, past.rank[0] if past.rank else None, lead, past.lost),)

"""Roles belong to the audio. What is decided about one exhibit reaches the other exhibits of the same file.

Known recordings take no part as a source: everyone but the suspect is an other party there, whoever they are.
"""

from collections.abc import Sequence
from dataclasses import replace

from engine.casework.context import Context
from engine.casework.voices.derived import save_landmarks, stored_landmarks
from engine.casework.voices.voice_edits import Turns, keeping_apart, other_party_speech, settled, union, without
from engine.domain.repairs import Repair
from engine.domain.workspace import Exhibit
from engine.store import codec, edits, exhibits
from engine.store.library import Database

_FOLLOWED = "Kept out the speech that is an other party's in another exhibit of the same file"
_TAKEN = "Took the edits of another exhibit of the same file"


def copies_in_cases(db: Database, exhibit: Exhibit) -> list[Exhibit]:
    """Returns the other analysed exhibits of any case that are this file, read in the same way."""

    def reading(one: Exhibit) -> object:
        source = one.facts.source
        named = Repair(speed=one.repairs.whole.speed)  # the rest is in the source, whether it was chosen or implied
        return one.facts.layout, (source, one.repairs.plus(named)) if source.assumed else one.repairs

    found = exhibits.of_original(db, exhibit.facts.sha256)
    return [
        one
        for one in found
        if one.case_id and one.id != exhibit.id and one.is_analysed and reading(one) == reading(exhibit)
    ]


def last_edited_copy(db: Database, exhibit: Exhibit) -> Exhibit | None:
    """Returns the copy that was edited last. One that the user edited comes before one that only followed."""
    times = {
        copy: (_has_own_edits(db, copy), max(made))
        for copy in copies_in_cases(db, exhibit)
        if (made := [edit.at for edit in edits.history(db, copy.id) if not edit.undone])
    }
    return max(times, key=times.__getitem__, default=None)


def pass_on_other_parties(db: Database, before: Exhibit, after: Exhibit, actor: str, batch: str) -> list[Exhibit]:
    """Gives the copies what an edit has made an other party's speech, and returns those that it changed.

    A role that is lifted is not passed on: nobody becomes searchable in a case without that case's own decision.
    """
    if not after.case_id or not any(gained := without(other_party_speech(after), other_party_speech(before))):
        return []
    return [copy for copy in copies_in_cases(db, after) if _keep_out(db, copy, gained, actor, batch)]


def follow_copies(context: Context, exhibit_ids: Sequence[str]) -> set[str]:
    """Brings exhibits into line with their copies before they are scored, and returns the ids of those that changed."""
    with context.store.reading() as db:
        shared = exhibits.sharing_an_original(db, exhibit_ids)
    changed = set()
    for exhibit_id in shared:
        with context.store.reading() as db:
            exhibit = exhibits.get(db, exhibit_id)
            if not (_source_of_edits(db, exhibit) or _lacks_an_other_party(db, exhibit)):
                continue
        with context.change("edits taken from a copy", case=exhibit.case_id, exhibit=exhibit_id) as change:
            db = change.db
            if source := _source_of_edits(db, exhibit := exhibits.get(db, exhibit_id)):
                exhibit = _take_over(db, exhibit, source, context.actor)
            if exhibit.is_analysed:
                _keep_out(db, exhibit, _barred(db, exhibit), context.actor, codec.new_id())
            context.store.files.note_scrub(rewrite=False)
        changed.add(exhibit_id)
    return changed


def _has_own_edits(db: Database, exhibit: Exhibit) -> bool:
    return any(not edit.description.startswith((_FOLLOWED, _TAKEN)) for edit in edits.history(db, exhibit.id))


def _source_of_edits(db: Database, exhibit: Exhibit) -> Exhibit | None:
    """An exhibit's own edits are never replaced."""
    return None if exhibit.is_analysed and edits.history(db, exhibit.id) else last_edited_copy(db, exhibit)


def _lacks_an_other_party(db: Database, exhibit: Exhibit) -> bool:
    return exhibit.is_analysed and keeping_apart(exhibit, _barred(db, exhibit)) != exhibit


def _barred(db: Database, exhibit: Exhibit) -> Turns:
    """Returns the other parties' speech in the copies, less what had that role here and was then taken out of it."""
    barred = other_party_speech(exhibit)
    for copy in copies_in_cases(db, exhibit):
        if _has_own_edits(db, copy):  # or a role that was undone here would come back from the copy that took it
            barred = union(barred, other_party_speech(copy))
    for edit in edits.history(db, exhibit.id) if barred != other_party_speech(exhibit) else ():
        if not edit.undone and (earlier := edits.other_side(db, edit)).is_analysed:
            barred = without(barred, other_party_speech(earlier))
    return union(barred, other_party_speech(exhibit))


def _keep_out(db: Database, exhibit: Exhibit, barred: Turns, actor: str, batch: str) -> bool:
    if (after := settled(exhibit, keeping_apart(exhibit, barred))) == exhibit:
        return False
    exhibits.save(db, after)
    edits.add(db, exhibit, _FOLLOWED, actor, batch)
    return True


def _take_over(db: Database, exhibit: Exhibit, source: Exhibit, actor: str) -> Exhibit:
    """The source's edits are named in this exhibit's history, so that a report on it discloses them."""
    ids = {one.voice.turns: one.id for one in exhibit.voices}
    voices = tuple(
        replace(one, id=ids.pop(one.voice.turns, "") or codec.new_id(), exhibit_id=exhibit.id, confirmed=False)
        for one in source.voices
    )
    after = replace(exhibit.marked_by(source.diarization), voices=voices, exclusions=source.exclusions)
    made = "; ".join(edit.description for edit in edits.history(db, source.id) if not edit.undone)
    exhibits.save(db, after)
    edits.add(db, exhibit, f"{_TAKEN}: {made}", actor, codec.new_id())
    if not exhibit.is_analysed:
        save_landmarks(db, after, stored_landmarks(db, source))
        edits.close(db, exhibit.id)
    return after

"""The population's audio in a disclosure bundle, where the sender chose to include it. Speakers are only numbers."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath

from engine.casework.context import Context
from engine.casework.evaluative.population_intake import speech_landmarks
from engine.domain.errors import BadInput
from engine.domain.populations import Member, Population
from engine.domain.progress import Progress
from engine.runtime.encryption import StoredPath
from engine.runtime.parallel import each
from engine.store import codec, populations
from engine.store.case_validations import Roster
from engine.store.files import Shelf, Staged
from engine.store.library import Database


def speaker_numbers(roster: Roster) -> dict[str, str]:
    return {name: f"no. {number}" for number, name in enumerate((*roster.speakers, *roster.adapting), 1)}


def safe_suffix(name: str) -> str:
    """An encrypted ZIP file shows its entries' names, so of a file's name only a plain ending is kept."""
    suffix = PurePath(name).suffix
    return suffix if re.fullmatch("[.][A-Za-z0-9]{1,5}", suffix) else ""


def population_files(context: Context, roster: Roster) -> dict[Member, StoredPath]:
    """Returns the validation's recordings without their names. Each member is named for its entry in the bundle."""
    with context.store.reading() as db:
        members = [one for key in roster.population_ids for one in populations.members(db, key)]
    numbers, used = speaker_numbers(roster), set(roster.member_ids)
    occasions: dict[str, dict[str, int]] = {}
    files: dict[Member, StoredPath] = {}
    for member in (one for one in members if one.id in used and one.speaker in numbers):
        speaker, theirs = numbers[member.speaker], occasions.setdefault(member.speaker, {})
        occasion = theirs.setdefault(member.occasion, len(theirs) + 1)
        name = f"population/{speaker.removeprefix('no. ')}/{len(files) + 1}{safe_suffix(member.name)}"
        unnamed = replace(member, id="", population_id="", speaker=speaker, occasion=f"occasion {occasion}", name=name)
        files[unnamed] = context.intact(Shelf.POPULATIONS, member.sha256, member.name)
    return files


class ReceivedPopulation:
    """A bundle's population, decoded before the change that saves it."""

    def __init__(
        self, context: Context, members: Sequence[Member], entries: Mapping[str, Staged], progress: Progress
    ) -> None:
        def landmarks(member: Member) -> bytes:
            if member.name not in entries or entries[member.name].sha256 != member.sha256:
                raise BadInput(member.name, "it is not the recording that the bundle lists.")
            return speech_landmarks(context.decode(entries[member.name].path, member.name), member.speech).to_bytes()

        self._files, self._members, self._entries = context.store.files, members, entries
        self._landmarks = list(each(landmarks, members, progress, "Reading the population"))

    def save(self, db: Database, name: str, source: str) -> None:
        if not self._members:
            return
        taken = populations.find(db, name)
        key = codec.new_id()
        populations.save(db, Population(key, f"{name} ({key[:6]})" if taken else name, source, codec.now()))
        for member, landmarks in zip(self._members, self._landmarks, strict=True):
            populations.add_member(db, replace(member, id=codec.new_id(), population_id=key), landmarks)
            self._files.shelve(Shelf.POPULATIONS, self._entries[member.name])

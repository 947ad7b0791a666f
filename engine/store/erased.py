"""What is remembered of erased people, so that a list cannot enrol them again. None of it is kept in the clear."""

import hashlib
import json

from engine.domain.workspace import Suspect
from engine.store import codec
from engine.store.library import Database
from engine.store.suspects import name_key

_SCRYPT_COST = 2**13
"""It makes guessing at names slow, and an erasure with it. Stored digests depend on it, so it must never change."""


def salt(db: Database) -> bytes:
    """The first audit entry holds random ids, so its hash is this workspace's own, and a backup keeps it."""
    return b"".join(bytes.fromhex(first) for (first,) in db.execute("SELECT hash FROM audit ORDER BY seq LIMIT 1"))


def digests_to_keep(suspect: Suspect, salt: bytes) -> list[str]:
    name = name_key(suspect.name)
    exact = f"reference {suspect.reference}" if suspect.reference else f"name alone {name}"
    return [_digest(f"name {name}", salt), _digest(exact, salt)]


def digests_to_look_for(name: str, reference: str, salt: bytes) -> list[str]:
    """A namesake of an erased person is told apart only where both have a reference."""
    keys = [f"reference {reference}", f"name alone {name_key(name)}"] if reference else [f"name {name_key(name)}"]
    return [_digest(key, salt) for key in keys]


def add(db: Database, digest: str) -> None:
    db.execute("INSERT OR IGNORE INTO erased_people (id, digest) VALUES (?, ?)", [codec.new_id(), digest])


def digests(db: Database) -> set[str]:
    return {digest for (digest,) in db.execute("SELECT digest FROM erased_people")}


def known_recordings(db: Database) -> set[str]:
    """Returns the SHA-256 of each known recording that was erased. The audit log has always held these."""

    def details(action: str) -> list[dict]:
        return [json.loads(text) for (text,) in db.execute("SELECT details FROM audit WHERE action = ?", [action])]

    gone = {key for entry in details("suspects erased") + details("exhibits erased") for key in entry["exhibits"]}
    return {entry["sha256"] for entry in details("recording enrolled") if entry["exhibit"] in gone} if gone else set()


def _digest(key: str, salt: bytes) -> str:
    return hashlib.scrypt(key.encode(), salt=salt, n=_SCRYPT_COST, r=8, p=1, dklen=16).hex()

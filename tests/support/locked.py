"""Two people for a locked workspace, and a search of files' bytes for what must not be in them."""

import hashlib

from engine.domain.access import Credentials

HALE = Credentials("Dana Hale", "lantern orchard seventeen")
IMRAN = Credentials("Imran Voss", "quiet harbour pelican")
FORMAT_MARKS = (b"SQLite format 3", b"CREATE TABLE", b"WAVEfmt", b"%PDF-1")


def quick_stretch(passphrase, salt):
    """Stands in for Argon2id where a test would run that a hundred times."""
    return hashlib.sha256(salt + passphrase.encode()).digest()


def leaks(places, secrets):
    """Returns each file, with the secret or the mark of a plain file that is in its bytes or its name."""
    files = [file for place in places for file in (place, *place.rglob("*")) if file.is_file()]
    wanted = [*FORMAT_MARKS, *(one.encode() if isinstance(one, str) else one for one in secrets)]
    contents = {file: file.name.encode() + file.read_bytes() for file in files}
    return [(file.name, one[:20]) for file, data in contents.items() for one in wanted if one in data]

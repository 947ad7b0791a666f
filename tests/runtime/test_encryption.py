import io
import random

import pytest
from cryptography.cobblestone import Cobblestone256Decryptor

from engine.runtime import encryption
from engine.runtime.encryption import NotAuthentic, StoredPath, decrypt, decrypting, encrypt, stretch

KEY = bytes(range(32))


@pytest.mark.parametrize("size", [0, 1, 16383, 16384, 16385, 32768, (1 << 20) + 5])
def test_a_file_has_its_size_and_content_and_is_plain_cobblestone(size, tmp_path):
    data = random.Random(size).randbytes(size)
    (tmp_path / "file").write_bytes(encrypted := encrypt(KEY, data))
    stored, library = StoredPath(tmp_path / "file", KEY), Cobblestone256Decryptor(KEY, b"voxcase")
    assert (stored.size, stored.read_bytes()) == (size, data)
    assert library.update(encrypted) + library.finalize() == data


def test_seeking_reads_what_a_plain_file_does(monkeypatch):
    monkeypatch.setattr(encryption, "_MOST_KEPT", 1 << 20)
    rng = random.Random(0)
    plain = io.BytesIO(rng.randbytes(5 << 20))
    stream = decrypting(io.BytesIO(encrypt(KEY, plain.getvalue())), KEY)
    for _ in range(60):
        place, size = rng.choice([(rng.randrange(6 << 20), 0), (-rng.randrange(1 << 20), 2)]), rng.randrange(2 << 20)
        assert (stream.seek(*place), stream.read(size)) == (plain.seek(*place), plain.read(size))


@pytest.mark.parametrize("spoil", [lambda x: x[:-1], lambda x: x[: 56 + 16400], lambda x: b"", lambda x: x + b"0"])
def test_a_file_that_was_cut_or_extended_is_refused(spoil):
    with pytest.raises(NotAuthentic):
        decrypt(KEY, spoil(encrypt(KEY, bytes(40_000))))


def test_a_passphrase_is_the_same_however_its_accents_were_typed():
    assert stretch("caf\u00e9", bytes(16)) == stretch("cafe\u0301", bytes(16)) != stretch("cafe", bytes(16))

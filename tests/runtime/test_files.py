import errno
import os

import pytest

from engine.runtime.files import sha256_of, write_atomically


def test_sha256_is_the_published_one_for_abc(tmp_path):
    write_atomically(tmp_path / "new" / "abc", b"abc")
    assert sha256_of(tmp_path / "new" / "abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"


def test_a_full_disk_leaves_the_old_file_and_names_it(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "scores.tsv"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space") as raised:
        write_atomically(path, b"new")
    assert raised.value.filename == str(path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_only_its_owner_can_read_a_written_file(tmp_path):
    write_atomically(tmp_path / "scores.tsv", b"")
    assert (tmp_path / "scores.tsv").stat().st_mode & 0o077 == 0

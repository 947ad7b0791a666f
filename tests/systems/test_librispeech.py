import hashlib
import io
import tarfile

import numpy as np
import pytest
import soundfile

from engine.domain.errors import ModelUnavailable
from engine.systems.corpus import read_manifest
from engine.systems.librispeech import Subset, fetch_librispeech
from tests.support.file_server import serving

SPEAKERS = """; Comments come first | and may hold bars
;ID  |SEX| SUBSET           |MINUTES| NAME
7    | F | dev-clean        | 8.02  | Zoë Reader
8    | M | test-clean       | 8.10  | |Bars|In Name
"""
CHAPTERS = """;ID    |READER|MINUTES| SUBSET           | PROJ.|BOOK ID| CH. TITLE | PROJECT TITLE
100    | 7    | 1.50  | dev-clean        | 5    | 1184  | Chapter 1 | A Title
101    | 7    | 0.10  | dev-clean        | 6    | 77    | Part | Two | Another
200    | 8    | 0.10  | test-clean       | 9    | 45    | Chapter 9 | A Third
"""


def archive(subset, utterances):
    """Laid out as the publisher's. Each utterance holds one value: its number, plus one."""
    files = {}
    for name, seconds in utterances.items():
        reader, chapter, number = name.split("-")
        flac = io.BytesIO()
        soundfile.write(flac, np.full(seconds * 16000, int(number) + 1, np.int16), 16000, format="FLAC")
        files[f"{subset}/{reader}/{chapter}/{name}.flac"] = flac.getvalue()
        files[f"{subset}/{reader}/{chapter}/{reader}-{chapter}.trans.txt"] = b"WORDS"
    files |= {"SPEAKERS.TXT": SPEAKERS.encode(), "CHAPTERS.TXT": CHAPTERS.encode()}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        folder = tarfile.TarInfo("LibriSpeech")
        folder.type = tarfile.DIRTYPE
        tar.addfile(folder)
        for name, data in files.items():
            entry = tarfile.TarInfo(f"LibriSpeech/{name}")
            entry.size = len(data)
            tar.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


@pytest.fixture(scope="module")
def archives():
    dev = {"7-100-0002": 30, "7-100-0000": 30, "7-100-0003": 5, "7-100-0001": 30, "7-101-0000": 4}
    return {"dev.tar.gz": archive("dev-clean", dev), "test.tar.gz": archive("test-clean", {"8-200-0000": 6})}


@pytest.fixture
def server(archives):
    with serving(dict(archives)) as server:
        yield server


@pytest.fixture
def fetch(server, archives, tmp_path):
    splits = {"dev": "train", "test": "eval"}
    subsets = [Subset(name, splits[name], hashlib.md5(archives[f"{name}.tar.gz"]).hexdigest()) for name in splits]
    return lambda: read_manifest(fetch_librispeech(tmp_path, mirror=server.url, subsets=subsets))


def test_chapters_are_labelled_from_the_archives_own_tables(fetch):
    corpus = fetch()
    labels = [[(s.speaker, s.occasion, s.sex, s.book) for s in split] for split in (corpus.train, corpus.eval)]
    assert labels == [[("ls7", "100", "F", "1184"), ("ls7", "101", "F", "77")], [("ls8", "200", "M", "45")]]


def test_a_chapter_is_its_first_75_seconds_in_reading_order(fetch):
    long, short = (soundfile.read(session.path, dtype="int16")[0] for session in fetch().train)
    assert np.array_equal(long, np.repeat([1, 2, 3], np.array([30, 30, 15]) * 16000))
    assert len(short) == 4 * 16000


def test_a_second_try_fetches_only_what_is_missing_and_keeps_no_archive(fetch, server, archives, tmp_path):
    server.files["test.tar.gz"] = b"damaged"
    with pytest.raises(ModelUnavailable, match=r"test\.tar\.gz"):
        fetch()
    server.files = archives
    assert fetch() == fetch()
    assert [name for name, _ in server.asked] == ["dev.tar.gz", "test.tar.gz", "test.tar.gz"]
    assert not list(tmp_path.glob("*.tar.gz*"))


def test_a_deleted_chapter_is_fetched_again(fetch):
    fetch().eval[0].path.unlink()
    assert fetch().eval[0].path.exists()

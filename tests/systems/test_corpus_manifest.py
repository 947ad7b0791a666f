import pytest

from engine.domain.errors import BadInput
from engine.systems.corpus import read_manifest


def test_the_shared_speech_has_the_speakers_that_its_notes_count(shared):
    corpus = read_manifest(shared / "data/speech/manifest.tsv")
    assert [len({session.speaker for session in split}) for split in (corpus.train, corpus.eval)] == [476, 73]


@pytest.mark.parametrize(
    ("second_row", "cause"),
    [
        ("b.wav,ann,2,F,eval", "line 3: speaker ann is in eval here and in train on line 2"),
        ("b.wav,ANN,2,F,eval", "line 3: speaker ann is in eval here and in train on line 2"),
        ("b.wav,ann,2,M,train", "line 3: speaker ann has another sex on line 2"),
        ("./a.wav,bob,1,M,eval", "line 3: ./a.wav is already listed on line 2"),
        ("b.wav,bob,1,,eval", "line 3: the sex is “”"),
        ("b.wav,bob,1,X,eval", "line 3: the sex is “X”"),
        ("b.wav,bob,1,M,test", "line 3: the split is “test”"),
        ("b.wav,,1,M,eval", "line 3: the column “speaker” is empty"),
        ("c.wav,bob,1,M,eval", "line 3: there is no file .*c.wav"),
        ("b.wav,bob,1,M,train", "no recording is in the split “eval”"),
    ],
)
def test_a_manifest_that_would_spoil_a_validation_is_refused(tmp_path, second_row, cause):
    for name in ("a.wav", "b.wav"):
        (tmp_path / name).touch()
    manifest = tmp_path / "manifest.csv"
    manifest.write_text(f"path,speaker,session,sex,split\na.wav,ann,1,F,train\n{second_row}\n")
    with pytest.raises(BadInput, match=cause):
        read_manifest(manifest)

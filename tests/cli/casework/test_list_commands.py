"""Each command that reads a list shows its hidden rows first, and names what it ignores."""

import pytest

from tests.support.pitch_system import ANN, BEN, record
from tests.support.workbooks import with_hidden_row


@pytest.mark.parametrize(
    ("command", "listing", "column"),
    [
        (["enrol", "--list"], ["suspects"], "Name"),
        (["import", "in", "--case", "Heron", "--calls"], ["exhibits"], "Caller number"),
        (["populations", "add", "P", "--source", "Staff", "--sex", "F"], ["populations", "show", "P"], "Speaker"),
    ],
    ids=["suspects", "call records", "population"],
)
def test_hidden_rows_wait_for_a_decision(voxcase, tmp_path, command, listing, column):
    record(tmp_path / "in" / "a.wav", ANN)
    record(tmp_path / "in" / "b.wav", BEN)
    with_hidden_row(tmp_path / "list.xlsx", [column, "File", "Officer"], ["Ann", "in/a.wav"], ["Ben", "in/b.wav"])
    refusal = voxcase(*command, "list.xlsx", status=1).stderr
    assert [part in refusal for part in ("row 3: ", "Ben", "--hidden-rows skip")] == [True] * 3
    fate = "only kept as text" if "--calls" in command else "ignored"
    assert f"{fate}: “Officer”" in voxcase(*command, "list.xlsx", "--hidden-rows", "skip").stderr
    assert [name in voxcase(*listing).stdout for name in ("Ann", "Ben")] == [True, False]
    voxcase(*command, "list.xlsx", "--hidden-rows", "include")
    assert "Ben" in voxcase(*listing).stdout


def test_occasions_are_affirmed_when_adding_or_afterwards(voxcase, tmp_path):
    for seed in (1, 2):
        record(tmp_path / "in" / "Ann" / f"{seed}.wav", ANN, seed=seed)
    adding = ["in", "--source", "Staff", "--sex", "F"]
    assert "occasions are not stated for Ann" in voxcase("populations", "add", "P", *adding).stderr
    assert voxcase("populations", "affirm", "P").stdout == "Affirmed for 2 recordings.\n"
    assert "not stated" not in voxcase("populations", "add", "Q", *adding, "--separate-occasions").stderr


@pytest.mark.parametrize(
    ("command", "header"),
    [
        (["score", "list.csv", "--out", "scores.tsv"], "known,questioned"),
        (["system", "train", "mine", "--speech", "list.csv"], "path,speaker,session,gender,split"),
    ],
    ids=["trials", "manifest"],
)
def test_ignored_columns_are_named_before_the_work_starts(voxcase, tmp_path, command, header):
    (tmp_path / "list.csv").write_text(f"{header},Geschlecht\na.wav\n")
    assert "ignored: “Geschlecht”" in voxcase(*command, status=1).stderr.splitlines()[0]

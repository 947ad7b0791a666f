import hashlib
import os
import stat
import struct
import zipfile

import pytest

from engine.casework.intake import sources
from engine.domain.errors import Cancelled, VoxcaseError
from engine.domain.recording import RATE
from engine.domain.workspace import CallRecord
from engine.runtime.files import remove
from tests.support.audio_files import sndfile
from tests.support.pitch_system import ANN, BEN, CY, DEE, EVE, record, speech
from tests.support.platforms import has_mode, posix_only


@pytest.fixture
def folder(tmp_path):
    for seed, name in enumerate(["a.wav", "june/b.wav", "july/b.wav"]):
        record(tmp_path / "seized" / name, BEN, seed=seed, turn_s=0.5)
    return tmp_path / "seized"


def names(batch):
    return sorted(imported.exhibit.facts.name for imported in batch.done)


def zipped(path, entries, **options):
    with zipfile.ZipFile(path, "w", **options) as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    return path


def test_an_original_is_stored_unchanged_and_read_only_under_its_hash(workspace, case, folder):
    data = (folder / "a.wav").read_bytes()
    (imported,) = workspace.exhibits.add(case.id, [folder / "a.wav"]).done
    stored = workspace.folder / "originals" / hashlib.sha256(data).hexdigest()
    assert stored.read_bytes() == data and has_mode(stored, 0o400)
    assert (imported.exhibit.facts.duration_s, imported.exhibit.status) == (1.0, "not analysed")


@posix_only
def test_bad_files_are_named_and_stop_nothing(workspace, case, folder, tmp_path):
    (folder / "notes.wav").write_text("not audio, only words")
    (folder / "broken.zip").write_text("no archive")
    (folder / ".DS_Store").write_text("litter")
    (folder / "link.wav").symlink_to(record(tmp_path / "private.wav", ANN))
    os.mkfifo(folder / "pipe.wav")
    batch = workspace.exhibits.add(case.id, [folder, tmp_path / "absent.wav"])
    assert names(batch) == ["a.wav", "july/b.wav", "june/b.wav"]
    failed = sorted(failure.message.split(": ")[0].rpartition("/")[2] for failure in batch.failures)
    assert failed == ["absent.wav", "broken.zip", "link.wav", "notes.wav", "pipe.wav"]
    assert len(list((workspace.folder / "originals").iterdir())) == 3


def test_a_cancelled_import_resumes(workspace, case, folder):
    def cancel(stage, done, total):
        if done == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        workspace.exhibits.add(case.id, [folder], progress=cancel)
    assert [one.is_new for one in workspace.exhibits.add(case.id, [folder]).done] == [False, False, True]
    assert len(workspace.exhibits.of_case(case.id)) == 3


def test_importing_again_mends_a_lost_original(workspace, case, folder):
    exhibit = workspace.exhibits.add(case.id, [folder]).done[0].exhibit
    remove(workspace.folder / "originals" / exhibit.facts.sha256)
    workspace.exhibits.add(case.id, [folder])
    assert workspace.custody.verify().problems == ()
    assert workspace.custody.audit(last=1)[0].action == "original stored again"


def test_a_folder_that_holds_the_workspace_does_not_import_it(workspace, case, folder, tmp_path):
    workspace.exhibits.add(case.id, [folder / "a.wav"])
    batch = workspace.exhibits.add(case.id, [tmp_path])
    assert (len(batch.done), batch.failures) == (3, ())


@posix_only
def test_a_name_that_is_not_text_is_imported(workspace, case, tmp_path):
    path = record(tmp_path / os.fsdecode(b"caf\xe9.wav"), BEN, turn_s=0.5)
    assert names(workspace.exhibits.add(case.id, [path])) == ["caf?.wav"]


def test_call_records_go_to_their_files_and_doubtful_rows_are_named(workspace, case, folder):
    (folder / "calls.csv").write_text(
        "File,Time,From,To\nA.WAV,2026-03-09 14:32,07700 900461,01632 960218\nseized\\june\\b.wav,noon,1,2\n"
        "b.wav,x,1,2\nlost.wav,x,1,2\njuly/b.wav,x,1,2\njuly/b.wav,y,1,2\n"
    )
    batch = workspace.exhibits.add(case.id, [folder], call_records=folder / "calls.csv")
    assert {one.facts.name: one.call for one in workspace.exhibits.of_case(case.id)} == {
        "a.wav": CallRecord("2026-03-09 14:32", "07700 900461", "01632 960218"),
        "june/b.wav": CallRecord("noon", "1", "2"),
        "july/b.wav": CallRecord(),
    }
    for failure, cause in zip(batch.failures, ["any of 2 files", "other details"], strict=True):
        assert cause in failure.message
    assert "rows with no recording: 1. The first is line 5, “lost.wav”" in batch.notices[0]


def test_call_records_can_follow_later(workspace, case, folder, tmp_path):
    workspace.exhibits.add(case.id, [folder])
    (tmp_path / "calls.csv").write_text("File,Date,Time,Calling number\na.wav,9 March,14:32,555\n")
    workspace.exhibits.add(case.id, [folder], call_records=tmp_path / "calls.csv")
    workspace.exhibits.add(case.id, [folder])
    assert workspace.exhibits.find("a.wav").call == CallRecord("9 March 14:32", "555")


def test_zip_entries_cannot_escape(workspace, case, folder, tmp_path):
    audio, link = (folder / "a.wav").read_bytes(), zipfile.ZipInfo("link.wav")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    outside = ["../up.wav", "in/../../up.wav", f"{tmp_path}/up.wav", "..\\up.wav", "C:up.wav", link]
    entries = dict.fromkeys(["day 1/ok.wav", "__MACOSX/._ok.wav", *outside], audio)
    batch = workspace.exhibits.add(case.id, [zipped(tmp_path / "calls.ZIP", entries, compression=zipfile.ZIP_DEFLATED)])
    assert names(batch) == ["day 1/ok.wav"]
    assert ["points outside" in failure.message for failure in batch.failures] == [True] * 6
    assert not list(tmp_path.rglob("*up.wav"))


def test_a_damaged_zip_entry_fails_alone(workspace, case, folder, tmp_path):
    path = zipped(tmp_path / "calls.zip", {name: (folder / name).read_bytes() for name in ("a.wav", "june/b.wav")})
    data = bytearray(path.read_bytes())
    data[500] ^= 0xFF
    path.write_bytes(data)
    batch = workspace.exhibits.add(case.id, [path])
    assert names(batch) == ["june/b.wav"]
    assert "calls.zip/a.wav: the ZIP archive is damaged" in batch.failures[0].message


def test_a_zip_past_the_limit_is_refused_before_anything_is_unpacked(workspace, case, tmp_path):
    path = zipped(tmp_path / "bomb.zip", {f"{number}.wav": b"x" for number in range(60)})
    one_byte, four_gigabytes = struct.pack("<II", 1, 1), struct.pack("<II", 1, 4 * 10**9)
    path.write_bytes(path.read_bytes().replace(one_byte, four_gigabytes))
    (failure,) = workspace.exhibits.add(case.id, [path]).failures
    assert "unpacks to 240.0 GB, and the limit is 200 GB" in failure.message


def test_other_limits_are_stated(workspace, case, folder, tmp_path, monkeypatch):
    path = zipped(tmp_path / "bz.zip", {"1.wav": b"x", "2.wav": b"x"}, compression=zipfile.ZIP_BZIP2)
    assert "not compressed with Deflate" in workspace.exhibits.add(case.id, [path]).failures[0].message
    monkeypatch.setattr(sources, "MOST_ENTRIES", 1)
    monkeypatch.setattr(sources, "LARGEST_FILE", 1000)
    entries, size = workspace.exhibits.add(case.id, [path, folder / "a.wav"]).failures
    assert "2 entries, and the limit is 1" in entries.message
    assert "and the limit is" in size.message


def test_a_duplicate_file_and_a_shared_prompt_are_shown_as_the_same_recording(workspace, case, add_call):
    add_call("first.wav", DEE, ANN, turn_s=6)
    add_call("copy.wav", DEE, ANN, turn_s=6)
    add_call("same prompt.wav", DEE, CY, turn_s=6)
    add_call("same people.wav", DEE, ANN, turn_s=6, seed=1)
    copy, prompt = workspace.exhibits.recurring(case.id)
    assert (copy.first.facts.name, copy.second.facts.name, copy.is_same_file) == ("first.wav", "copy.wav", True)
    assert (prompt.second.facts.name, prompt.is_same_file) == ("same prompt.wav", False)
    assert prompt.in_second.ranges[0] == pytest.approx((0, 6), abs=1)


def test_a_prompt_in_many_calls_is_paired_with_its_first_occurrence_only(workspace, case, add_call):
    for number, person in enumerate([ANN, BEN, CY, EVE]):
        add_call(f"{number}.wav", DEE, person, turn_s=6)
    pairs = [(found.first.facts.name, found.second.facts.name) for found in workspace.exhibits.recurring(case.id)]
    assert pairs == [("0.wav", "1.wav"), ("0.wav", "2.wav"), ("0.wav", "3.wav")]


def test_the_assumed_coding_of_a_headerless_file_can_be_changed(workspace, case, call, tmp_path):
    (tmp_path / "pbx.sln").write_bytes(sndfile(speech(BEN, seed=0), "RAW", rate=RATE))
    exhibit = workspace.exhibits.add(case.id, [tmp_path / "pbx.sln"]).done[0].exhibit
    workspace.exhibits.analyse([exhibit.id])
    recoded = workspace.exhibits.recode(exhibit.id, "sln16")
    assert (exhibit.facts.duration_s, recoded.facts.duration_s, recoded.is_analysed) == (7.0, 3.5, False)
    assert workspace.exhibits.recording(exhibit.id).duration_s == 3.5
    assert "read as sln16" in workspace.exhibits.add(case.id, [tmp_path / "pbx.sln"], coding="alaw").failures[0].message
    with pytest.raises(VoxcaseError, match="header states"):
        workspace.exhibits.recode(call.id, "sln16")


def test_the_demonstrations_workspace_takes_no_real_recording(workspace, case, folder):
    workspace.exhibits.add(case.id, [folder / "a.wav"], synthetic=True)
    with pytest.raises(VoxcaseError, match="demonstration's workspace"):
        workspace.exhibits.add(case.id, [folder])

"""Suspect lists, call records and archives as they arrive from other offices."""

import zipfile
from datetime import date, datetime, time

import pytest
from openpyxl import Workbook

from engine.domain.voices import Sex
from engine.domain.workspace import CallRecord
from tests.support.pitch_system import ANN, BEN, record


@pytest.fixture
def described(workspace, case, tmp_path):
    """Imports one call with a list, which is text or a worksheet."""
    call = record(tmp_path / "a.wav", BEN, turn_s=0.5)

    def add(content):
        if isinstance(content, str):
            (path := tmp_path / "calls.csv").write_text(content, encoding="utf-8")
        else:
            content.parent.save(path := tmp_path / "calls.xlsx")
        return workspace.exhibits.add(case.id, [call], call_records=path)

    return add


def sheet_of(*rows):
    sheet = Workbook().active
    for row in rows:
        sheet.append(row)
    return sheet


def test_a_man_and_a_woman_of_one_name_stay_two_suspects(workspace, tmp_path):
    record(tmp_path / "a.wav", ANN, seed=1)
    record(tmp_path / "b.wav", BEN, seed=2)
    (listed := tmp_path / "list.csv").write_text(
        "Name,File,Gender,Ref,Retention date,Officer\r\n"
        "René García,a.wav,Female,S1,31/12/2031,Hale\r\nRené García,b.wav,Male,S2\r\n",
        encoding="cp1252",
    )
    batch = workspace.suspects.enrol_list(listed)
    assert sorted((one.reference, one.name, one.sex, one.retain_until) for one in workspace.suspects.page()) == [
        ("S1", "René García", Sex.FEMALE, date(2031, 12, 31)),
        ("S2", "René García", Sex.MALE, None),
    ]
    assert "ignored: “Officer”" in batch.notices[-1]


def test_a_carriers_headers_are_known_and_the_rest_are_named(described):
    batch = described("File name,Start time,Caller,Caller number,Called number,Cell\na.wav,14:32,Al,0770,0163,7\n")
    assert batch.done[0].exhibit.call == CallRecord("14:32", "0770", "0163", (("Caller", "Al"), ("Cell", "7")))
    assert "only kept as text: “Caller”, “Cell”" in batch.notices[0]


def test_a_later_list_corrects_what_it_gives_and_erases_nothing(described):
    described("file,time,from,to\na.wav,14:32,0770,0163\n")
    assert described("file,time\na.wav,14:33\n").done[0].exhibit.call == CallRecord("14:33", "0770", "0163")
    assert described("file,time,from,to\na.wav,,,0164\n").done[0].exhibit.call == CallRecord("14:33", "0770", "0164")


MOMENT = datetime(2026, 3, 9, 14, 32)


@pytest.mark.parametrize(
    ("day", "clock", "stored"),
    [
        (MOMENT, MOMENT, "2026-03-09 14:32:00"),
        (MOMENT.date(), MOMENT, "2026-03-09 14:32:00"),
        (MOMENT, time(14, 32), "2026-03-09 14:32:00"),
        (MOMENT, None, "2026-03-09 14:32:00"),
        ("09/03/2026 00:00", "14:32", "09/03/2026 14:32"),
        ("09/03/26 14:32", "09/03/26 14:32", "09/03/26 14:32"),
        ("9 March 2026", "2026-03-09T14:32:00Z", "2026-03-09T14:32:00Z"),
    ],
)
def test_the_day_and_the_time_are_each_given_once(described, day, clock, stored):
    assert described(sheet_of(["file", "date", "time"], ["a.wav", day, clock])).done[0].exhibit.call.time == stored


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2026-03-10,2026-03-09 14:32,", "on different days"),
        (",14:32,4.47701E+11", "rounded the number"),
        ("46090,14:32,", "serial number"),
    ],
)
def test_details_that_cannot_be_right_are_not_stored(described, row, cause):
    batch = described(f"file,date,time,from\na.wav,{row}\n")
    assert (batch.done[0].exhibit.call, cause in batch.failures[0].message) == (CallRecord(), True)


def test_a_telephone_number_keeps_its_zero_or_the_user_is_told(described):
    sheet = sheet_of(["file", "from", "to"], ["a.wav", 7700900123, 1632960218])
    sheet["B2"].number_format = "00000000000"
    batch = described(sheet)
    assert batch.done[0].exhibit.call.from_number == "07700900123"
    assert ["the column “to” as numbers" in notice for notice in batch.notices] == [True]
    call = described('file,from,to\na.wav,="07700900124",\'+441632960218\n').done[0].exhibit.call
    assert (call.from_number, call.to_number) == ("07700900124", "+441632960218")


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("gbk", "通话录音/王伟.wav"),
        ("cp866", "звонки/Иван.wav"),
        ("utf-8", "Zoë/王伟.wav"),
        ("cp437", "Anrufe/Müller.wav"),
        ("cp932", "通話記録/予定表.wav"),  # the second byte of 予 and of 表 is a backslash
    ],
)
def test_names_in_an_archive_that_does_not_state_their_encoding(workspace, case, tmp_path, encoding, name):
    raw, path = name.encode(encoding), tmp_path / "seized.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.write(record(tmp_path / "a.wav", BEN, turn_s=0.5), "#" * len(raw))
        archive.write(record(tmp_path / "b.wav", ANN, turn_s=0.5), "Éva.wav")
    path.write_bytes(path.read_bytes().replace(b"#" * len(raw), raw))
    batch = workspace.exhibits.add(case.id, [path])
    assert [one.exhibit.facts.name for one in batch.all_done()] == [name, "Éva.wav"]
    assert [name in notice for notice in batch.notices] == ([] if encoding == "utf-8" else [True])

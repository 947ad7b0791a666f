"""A sheet of call records inside the archive of calls."""

from zipfile import ZipFile

from engine.domain.workspace import CallRecord
from tests.support.pitch_system import BEN, record
from tests.support.reports import text

SHEET = "file,time,from,to\na.wav,2031-03-04 09:15,07700900123,01632960456\n"


def pack(tmp_path, **sheets):
    with ZipFile(tmp_path / "calls.zip", "w") as archive:
        archive.write(record(tmp_path / "a.wav", BEN, BEN), "march/a.wav")
        for name, rows in sheets.items():
            archive.writestr(f"march/{name}.csv", rows)
    return tmp_path / "calls.zip"


def test_the_sheet_in_an_archive_reaches_the_calls_and_the_report(voxcase, workspace, case, suspects, tmp_path):
    voxcase("import", pack(tmp_path, cdr=SHEET).name, "--case", case.title)
    (exhibit,) = workspace.exhibits.of_case(case.id)
    assert exhibit.call == CallRecord("2031-03-04 09:15", "07700900123", "01632960456")
    said = text(workspace.reports.preview(workspace.searches.run(case.id).id))
    assert "2031-03-04 09:15 From 07700900123 To 01632960456 Lead: Ben Birtle" in said


def test_no_sheet_is_chosen_from_two_or_by_unknown_headings(workspace, tmp_path):
    assert workspace.exhibits.records_within([pack(tmp_path, one=SHEET, two=SHEET)]) is None
    archive = pack(tmp_path, costs="item,price\ntea,2\n")
    assert workspace.exhibits.records_within([archive]) == archive / "march" / "costs.csv"
    assert workspace.exhibits.records_within([archive], recognised=True) is None

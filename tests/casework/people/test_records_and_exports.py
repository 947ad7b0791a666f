import csv

import pytest
from openpyxl import load_workbook

from engine.domain.errors import BadInput
from engine.domain.lists import RecordsLayout
from engine.domain.workspace import CallRecord
from tests.support.pitch_system import BEN, EVE


def test_records_with_any_headings_attach_alone_with_their_zone_and_every_column(workspace, heron, voxcase, tmp_path):
    (tmp_path / "cdr.csv").write_text(
        "Ref;When;Orig;Mast\nb1.wav;01/07/2026 14:32;0770;7\nb2.wav;25/10/2026 01:30;0770;8\n;02/07/2026 09:00;1;9\n"
    )
    columns = "--column", "file", "Ref", "--column", "time", "When", "--column", "from", "Orig"
    assert "no recording: 1" in voxcase("records", "Heron", "cdr.csv", *columns, "--zone", "Europe/London").stderr
    details = ("Time as written", "01/07/2026 14:32"), ("Mast", "7")
    assert workspace.exhibits.find("b1.wav").call == CallRecord(
        "2026-07-01 14:32:00+01:00", "0770", "020 7946 0000", details
    )
    assert workspace.exhibits.find("b2.wav").call.time == "2026-10-25 01:30:00"  # that hour came twice
    with pytest.raises(BadInput, match="nor is any other row's"):
        layout = RecordsLayout({"file": "Mast", "from": "Orig"})
        workspace.exhibits.add(heron.id, [], call_records=tmp_path / "cdr.csv", layout=layout)


def test_the_exports_have_the_lead_of_an_unlinked_voice_and_keep_text_as_text(workspace, heron, voxcase, tmp_path):
    heron.enrol("Ben Birtle", BEN)
    heron.enrol("=Eve()", EVE)
    voxcase("people", "export", "Heron", "chart.xlsx")
    rows = list(load_workbook(tmp_path / "chart.xlsx").active.iter_rows(min_row=2))
    assert {row[5].value for row in rows if row[6].value == "Lead"} == {"Ben Birtle", "=Eve()"}
    assert {row[5].data_type for row in rows} == {"s"}
    assert [row[2].value for row in rows if row[6].value == "Received"] == ["020 7946 0000"] * 5
    workspace.links.export(heron.id, tmp_path / "links.csv")
    with (tmp_path / "links.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["suspects"] for row in csv.DictReader(file) if row["voice"] == "V2"] == ["'=Eve() (lead)", ""]

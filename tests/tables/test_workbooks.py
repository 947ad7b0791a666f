import tracemalloc
from datetime import date, datetime, time

import pytest
from openpyxl import Workbook
from openpyxl.styles import Font

from engine.domain.lists import HiddenRows, ListHasHiddenRows
from engine.tables import grids
from engine.tables.reading import read_table


@pytest.fixture
def sheet():
    sheet = Workbook().active
    sheet.append(["name", "value"])
    return sheet


def read(sheet, folder, hidden_rows=None):
    sheet.parent.save(folder / "list.xlsx")
    return read_table(folder / "list.xlsx", ["name", "value"], hidden_rows=hidden_rows)


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (7700900123, "00000000000", "07700900123"),
        (7700900123, "00000\\ 000000", "07700 900123"),
        (7700900123, "0##########", "07700900123"),
        (7700900123, '"0"#', "07700900123"),
        (447700900123, "\\+0", "+447700900123"),
        (447700900123, "0.00E+00", "447700900123"),
        (42, '"S-"0000', "S-0042"),
        (1234, "#,##0", "1234"),
        (1.75, "0", "1.75"),
        (-3, "000", "-3"),
        (date(2031, 2, 1), "mm-dd-yy", "2031-02-01"),
        (datetime(2031, 2, 1), "dd/mm/yyyy hh:mm", "2031-02-01 00:00:00"),
        (datetime(2031, 2, 1, 14, 32), "dd/mm/yyyy", "2031-02-01 14:32:00"),
        (time(14, 32), "hh:mm", "14:32:00"),
    ],
)
def test_a_cell_keeps_the_zeros_that_it_shows_and_loses_no_digit(sheet, tmp_path, value, number_format, shown):
    sheet.append(["Ann", value])
    sheet["B2"].number_format = number_format
    assert read(sheet, tmp_path)[0]["value"] == shown


def test_formatting_or_a_remark_in_the_last_column_costs_no_memory(sheet, tmp_path, monkeypatch):
    monkeypatch.setattr(grids, "LIMIT_MB", 1)  # reading a file reserves this much
    for line in range(2, 502):
        sheet.cell(line, 1, "Ann")
        sheet.cell(line, 16384, "remark" if line % 2 else None).font = Font(bold=True)
    sheet.parent.save(tmp_path / "wide.xlsx")
    tracemalloc.start()
    try:
        rows = read_table(tmp_path / "wide.xlsx", ["name", "value"])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(rows) == 500
    assert peak < 500 * 16384, "padded rows would take eight bytes for each cell"
    assert "column 16384, which has no name" in rows.notices[0]


def test_a_cell_that_is_merged_down_fills_its_rows(sheet, tmp_path):
    for row in (["Ann", "a"], [None, "b"], ["Bob", "c"]):
        sheet.append(row)
    sheet.merge_cells("A2:A3")
    assert [row["name"] for row in read(sheet, tmp_path)] == ["Ann", "Ann", "Bob"]


def test_hidden_rows_are_shown_until_the_user_says_what_to_do_with_them(sheet, tmp_path):
    for row in (["Ann", "a"], ["Bob", "b"], ["Cy", "c"]):
        sheet.append(row)
    sheet.row_dimensions[3].hidden = sheet.row_dimensions[9].hidden = True
    with pytest.raises(ListHasHiddenRows, match=r"hidden rows \(row 3: Bob, b\)"):
        read(sheet, tmp_path)
    assert [row["name"] for row in read(sheet, tmp_path, HiddenRows.INCLUDE)] == ["Ann", "Bob", "Cy"]
    rows = read(sheet, tmp_path, HiddenRows.SKIP)
    assert [row["name"] for row in rows] == ["Ann", "Cy"]
    assert "hidden rows were left out, 1 in all" in rows.notices[0]

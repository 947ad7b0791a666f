"""Workbooks as people leave them."""

from openpyxl import Workbook


def with_hidden_row(path, *rows):
    """The last row is hidden."""
    sheet = Workbook().active
    for row in rows:
        sheet.append(row)
    sheet.row_dimensions[len(rows)].hidden = True
    sheet.parent.save(path)
    return path

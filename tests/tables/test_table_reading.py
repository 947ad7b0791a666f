import pytest
from openpyxl import Workbook

from engine.domain.errors import BadInput
from engine.tables import grids
from engine.tables.reading import read_table, spelt_alike

PEOPLE = [("Okafor, Zoë", "a.wav", "F"), ("王伟", "b;1.wav", "")]


def read(path):
    return read_table(path, ["name", "file"], ["sex"])


def people(path):
    return [(row["name"], row["file"], row["sex"]) for row in read(path)]


def saved(folder, content, name="list.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def workbook(folder, **sheets):
    book = Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(folder / "list.XLSX")
    return folder / "list.XLSX"


@pytest.mark.parametrize(
    "text",
    [
        'name,file,sex\n"Okafor, Zoë",a.wav,F\n王伟,b;1.wav,',
        '\ufeffName;FILE;Sex\r\nOkafor, Zoë;a.wav;F\r\n王伟;"b;1.wav";\r\n',
        "name\tfile\tsex\rOkafor, Zoë\ta.wav\tF\r王伟\tb;1.wav\t\r",
        '"Heron" suspects; May, June\n\nname,file,sex\n,,\n"Okafor, Zoë",a.wav,F\n  \n王伟,b;1.wav,\n,,\n',
        'sex , notes, file, name,,\nF, "two\nlines", a.wav\u00a0, "Okafor, Zoë",,\n,,b;1.wav,王伟\n',
    ],
    ids=["commas", "Excel with semicolons", "tabs", "title and empty rows", "spaces and other columns"],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, text):
    assert people(saved(tmp_path, text)) == PEOPLE


def test_a_workbook_is_read_from_the_sheet_that_holds_the_list(tmp_path):
    rows = [["Suspects"], [], [None, "Name", "File", "Sex"], [None, *PEOPLE[0]], [], [None, *PEOPLE[1][:2]]]
    path = workbook(tmp_path, Cover=[["Operation Heron"]], People=[*rows, [None, 1042, "c.wav"]])
    assert people(path) == [*PEOPLE, ("1042", "c.wav", "")]
    assert [row.line for row in read(path)] == [4, 6, 7]


def test_two_sheets_with_a_list_are_refused(tmp_path):
    rows = [["name", "file"], ["Ann", "a.wav"]]
    with pytest.raises(BadInput, match="“New”, “Old” each hold a list"):
        read(workbook(tmp_path, Old=rows, New=rows))


def test_lines_are_counted_as_an_editor_counts_them(tmp_path):
    rows = read(saved(tmp_path, 'Title\nname,file,notes\n\nAnn,a.wav,"two\nlines"\nBob,b.wav,\n'))
    assert [(row.line, row["sex"]) for row in rows] == [(4, ""), (6, "")]


def test_paths_start_from_the_lists_folder_with_either_slash(tmp_path):
    elsewhere = tmp_path.parent / "c.wav"
    *rows, empty = read(saved(tmp_path, f"name,file\nAnn,audio\\a.wav\nBob,audio/b.wav\nCy,{elsewhere}\nDi,\n"))
    assert [row.path("file") for row in rows] == [tmp_path / "audio/a.wav", tmp_path / "audio/b.wav", elsewhere]
    with pytest.raises(BadInput, match="line 5: the column “file” is empty"):
        empty.path("file")


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_one_required_column_is_enough_to_find_the_separator(tmp_path, separator):
    path = saved(tmp_path, f"file{separator}time\na.wav{separator}noon\n")
    assert [(row["file"], row["time"]) for row in read_table(path, ["file"], ["time"])] == [("a.wav", "noon")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header was found"),
        ("Ann,a.wav\n", "no header was found"),
        ("Title\nname;recording\n", "header on line 2 lacks “file”"),
        ("name,file,File\n", "line 1 names the column “file” more than once"),
        ("name,file,sex\nOkafor, Zoë,a.wav,\n", "line 2 has 4"),
        ("name,file,\nOkafor, Zoë,a.wav\n", "line 2 has 3"),
        ("name,file,sex\nAnn,a.wav,F\nb.wav,M\n", "line 3 has 2"),
        ('name,file\nAnn,"a.wav\nBob,b.wav\n', "line 2 has a stray or unclosed quotation mark"),
        ("name,file\nAnn,a.wav\nFile,Name\nb.wav,Bob\n", "line 3 is a second header"),
        ("name,file\nAnn,a.wav\nÉva,b.wav\n".encode("cp1252"), "line 3 is not UTF-8"),
        ("name,file\n".encode("utf-16"), "line 1 is not UTF-8"),
    ],
)
def test_what_could_be_misread_is_refused_with_its_line(tmp_path, content, cause):
    with pytest.raises(BadInput, match=rf"list\.csv: .*{cause}"):
        read(saved(tmp_path, content))


def test_a_missing_or_damaged_file_is_named(tmp_path):
    with pytest.raises(BadInput, match=r"gone\.csv: the list cannot be read"):
        read(tmp_path / "gone.csv")
    cut_short = workbook(tmp_path, People=[["name", "file"]]).read_bytes()[:-200]
    with pytest.raises(BadInput, match=r"cut\.xlsx: this is not an XLSX workbook"):
        read(saved(tmp_path, cut_short, "cut.xlsx"))


def test_the_size_limit_holds_for_text_and_for_a_workbook_once_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(grids, "LIMIT_MB", 1)
    packed = workbook(tmp_path, People=[["name", "file"], *([f"{n}" + "x" * 30_000, "a.wav"] for n in range(40))])
    assert packed.stat().st_size < 100_000
    for path in (packed, saved(tmp_path, "name,file\n" + "Ann,a.wav\n" * 100_000)):
        with pytest.raises(BadInput, match="more than 1 MB"):
            read(path)


def test_one_label_in_several_spellings_takes_the_first(tmp_path):
    names = ["Zoë\N{NO-BREAK SPACE}Okafor", "zoë  okafor", "Zoe\N{COMBINING DIAERESIS} Okafor", "Zoe Okafor"]
    rows = read(saved(tmp_path, "name,file\n" + "".join(f"{name},A.wav\n" for name in names)))
    assert [row["name"] for row in spelt_alike(rows, "name", "sex")] == ["Zoë Okafor"] * 3 + ["Zoe Okafor"]

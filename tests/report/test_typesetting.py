import os
import re
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
import reportlab
from fontTools.ttLib import TTFont
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.pdfgen.canvas import Canvas

from engine.domain.errors import BadInput
from engine.report.fonts import MissingFont, font_with, fonts_folder, shape
from engine.report.layout import BODY
from engine.report.lead import render_lead_report
from engine.report.text import check_printable, draw_line, printable, width_of, wrap
from tests.support.reports import NOON, lead_report, pages, reader, refused, stranger, text, voice

NAMES = [
    "रवि शर्मा",
    "লক্ষ্মী চৌধুরী",
    "ਗੁਰਪ੍ਰੀਤ ਸਿੰਘ",
    "કિશોર પટેલ",
    "ପ୍ରିୟା ଦାସ",
    "கோபால் ஸ்ரீ",
    "శ్రీనివాస్",
    "ಕೃಷ್ಣ ಮೂರ್ತಿ",
    "കൃഷ്ണൻ നായർ",
    "ශ්\u200dරියානි පෙරේරා",
    "สมศักดิ์ น้ำทิพย์",
    "ສົມສັກ ແກ້ວ",
    "សុខ ស្រីពៅ",
    "ကျော်စွာ မြင့်",
    "བསྟན་འཛིན",
    "김민준 똠방",
    "山田さくら",
    "ተስፋዬ ገብሬ",
    "דָּוִד כהן",
    "Արամ",
    "გიორგი",
    "މުޙައްމަދު",
    "ܝܘܚܢܢ",
    "ߛߎߟߊߡߊߣߊ",
    "ⵎⴰⵙⵙⵉ",
    "ᠪᠠᠲᠤ",
    "ᐃᓄᒃ",
    "ᏍᏏᏉᏯ",
    "ᱥᱚᱨᱮᱱ",
    "ꯇꯣꯝꯕꯥ",
    "𞤀𞤤𞤭",
    "𐴀𐴝𐴓𐴞",
    "ꆈꌠ",
]
LONG = "Hubert Blaine Wolfeschlegelsteinhausenbergerdorff " * 5


def naming(name):
    return render_lead_report(lead_report(refused(), examiner=name))


def drawn(pdf):
    """Each page's pieces of text with their places, leaving out the running heads."""
    for page in reader(pdf).pages:
        pieces = []

        def visit(words, matrix, text_matrix, font, size, pieces=pieces):
            if words.strip():
                pieces.append((words.strip(), matrix[5] + text_matrix[5], size))

        page.extract_text(visitor_text=visit)
        yield pieces[4:]


@pytest.fixture(scope="module")
def long_pdf():
    voices = [voice("x" * 250, (LONG, 3, 0.001)), *(refused(f"call {number}.wav") for number in range(99))]
    return render_lead_report(lead_report(*voices, case=LONG))


@pytest.mark.parametrize(
    "name",
    ["Nguyễn Łukasz", "Дмитрий Щукин", "Γιώργος Ψαρράς", "王伟", "a ≥ b → ∞", '<b>A &amp; <img src="x"/> $lr \\('],
)
def test_a_name_comes_back_as_it_was_typed(name):
    assert name in pages(naming(name))[0]


def test_arabic_letters_join_and_run_from_the_right():
    glyphs, _ = shape(font_with("م", False), "محمد", right_to_left=True)
    assert [unicodedata.name(code).removeprefix("ARABIC LETTER ") for code, _, _ in glyphs] == [
        "DAL FINAL FORM",
        "MEEM MEDIAL FORM",
        "HAH MEDIAL FORM",
        "MEEM INITIAL FORM",
    ]


@pytest.mark.parametrize(("name", "from_the_left"), [("محمد علي", "يلعدمحم"), ("مُحمد", "دمحُم"), ("عمر 12", "12رمع")])
def test_arabic_words_marks_and_numbers_are_drawn_in_order(name, from_the_left):
    canvas = Canvas(None)
    draw_line(canvas, name, BODY, 100, 100)
    page, shown = reader(canvas.getpdfdata()).pages[0], []
    fonts = page["/Resources"]["/Font"]
    for operands, operator in page.get_contents().operations:
        if operator == b"Tf":
            font = fonts[operands[0]]
        elif operator == b"Tj":
            codes = dict(re.findall(r"<(\w\w)> <(\w{4})>", font["/ToUnicode"].get_data().decode()))
            shown += [chr(int(codes[f"{byte:02X}"], 16)) for byte in operands[0].original_bytes]
    assert unicodedata.normalize("NFKC", "".join(shown)).replace(" ", "") == from_the_left


def test_control_characters_can_neither_hide_nor_reorder_a_name():
    assert "callvaw.exe[U+0007][U+DC80]" in pages(naming("call\u202evaw.exe\a\udc80"))[0]


@pytest.mark.parametrize("name", NAMES)
def test_a_name_in_any_living_script_is_drawn_with_its_own_glyphs(name):
    check_printable(name)
    canvas = Canvas(None)
    draw_line(canvas, printable(name), BODY, 100, 100)
    assert not re.search(r"U\+|\\000", canvas.getCurrentPageContent())  # a code, or the box


def test_every_korean_syllable_has_an_outline():
    font = TTFont(font_with("김", False).path)
    glyphs = font.getBestCmap()
    assert all(font["glyf"][glyphs[code]].numberOfContours for code in range(0xAC00, 0xD7A4))


def test_a_vowel_sign_is_drawn_before_its_consonant_and_copied_after_it():
    glyphs, _ = shape(font_with("व", False), "वि", right_to_left=False)
    assert glyphs[-1][0] == "व"
    contents = b"".join(page.get_contents().get_data() for page in reader(naming("रवि")).pages)
    assert b"/ActualText <FEFF09300935093f>" in contents


def test_a_candidate_who_is_no_lead_does_not_block_the_report():
    assert "김민준" in text(render_lead_report(lead_report(voice(others=("रवि शर्मा", "김민준", "📞")), non_leads=True)))


@pytest.mark.parametrize(
    ("name", "shown"),
    [("call 📞", "call [U+1F4DE]"), ("王\U00020bb7", "[U+20BB7]"), ("A\uf000", "A[U+F000]"), ("A\u3164", "A[U+3164]")],
    ids=["emoji", "rare", "private, though DejaVu has a glyph there", "blank in the font"],
)
def test_a_character_that_no_font_draws_is_shown_as_its_code(name, shown):
    assert shown in pages(naming(name))[0]


def test_checking_a_text_names_the_font_to_install():
    with pytest.raises(MissingFont, match=f"call 📞.*Install Noto Emoji.*{re.escape(str(fonts_folder()))}"):
        check_printable("call 📞")


@pytest.mark.parametrize("syllable", ["क्ष्मी", "เพ็", "น้ำ", "ស្រី"])
def test_a_long_word_never_breaks_inside_a_syllable(syllable):
    lines = wrap(syllable * 40, BODY, 70)
    assert len(lines) > 1
    assert [line.replace(syllable, "") for line in lines] == [""] * len(lines)


def test_a_font_in_the_fonts_folder_is_used():
    assert "[U+1B05]" in pages(naming("ᬅ"))[0]
    font = TTFont(Path(reportlab.__file__).parent / "fonts" / "Vera.ttf")
    font["cmap"].tables = [font["cmap"].getcmap(3, 1)]
    font["cmap"].tables[0].cmap[ord("ᬅ")] = "U"
    fonts_folder().mkdir(parents=True)
    font.save(fonts_folder() / "ours.ttf")
    assert b"Vera" in naming("ᬅ")


def test_a_broken_font_is_named():
    fonts_folder().mkdir(parents=True)
    (fonts_folder() / "broken.ttf").write_bytes(b"\0\1\0\0 not a font")
    with pytest.raises(BadInput, match=r"broken\.ttf"):
        naming("ᬅ")


@pytest.mark.parametrize("words", [LONG, "x" * 300, "很长的名字，" * 30, "عبد الرحمن " * 30])
def test_wrapping_loses_nothing_and_overruns_nothing(words):
    lines = wrap(words, BODY, 90)
    assert "".join(lines).replace(" ", "") == words.replace(" ", "")
    assert max(width_of(line, BODY) for line in lines) <= 90
    assert not any(line.startswith("，") for line in lines)


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(
    st.text(st.characters(max_codepoint=0x30FF) | st.sampled_from(" ()1«مح\u064f\u200c\u200d\u2067（，"), max_size=25)
)
def test_any_text_is_drawn_with_no_box(words):
    canvas = Canvas(None)
    lines = wrap(words, BODY, 60)
    for line in lines:
        draw_line(canvas, line, BODY, 100, 100)
    assert "".join(lines).replace(" ", "") == printable(words).replace(" ", "")
    assert "\\000" not in canvas.getCurrentPageContent()  # the code of the box


def test_every_font_is_embedded_and_nothing_is_a_picture():
    for page in reader(render_lead_report(lead_report(voice(others=("王伟", "محمد"))))).pages:
        assert not page.images
        assert all(
            "/FontFile2" in font.get_object()["/FontDescriptor"] for font in page["/Resources"]["/Font"].values()
        )


def test_pages_are_numbered_and_table_headers_repeat(long_pdf):
    said = pages(long_pdf)
    assert all(f"Page {number} of {len(said)}" in page for number, page in enumerate(said, 1))
    with_exhibits = [page for page in said if "Imported 2026" in page]
    assert len(with_exhibits) > 5
    assert all("Mark File and SHA-256 Format Length" in page for page in with_exhibits)


def test_no_heading_ends_a_page_and_nothing_runs_off_it(long_pdf):
    for pieces in drawn(long_pdf):
        assert pieces[-1][2] < 10
        assert all(56 <= y <= 790 for _, y, _ in pieces)


def test_bookmarks_and_contents_point_to_the_headings():
    pdf = render_lead_report(lead_report(voice(), stranger(), non_leads=True))
    document = reader(pdf)
    marks = [mark for item in document.outline for mark in (item if isinstance(item, list) else [item])]
    assert len(marks) == 8
    for mark in marks:
        title, index = " ".join(mark.title.split()), document.get_destination_page_number(mark)
        assert title in pages(pdf)[index]
        assert f"{title} {index + 1} " in text(pdf)


def test_the_file_has_the_reports_own_date():
    assert reader(naming("A")).metadata.creation_date == NOON


def test_the_bytes_are_the_same_in_other_threads_and_another_process():
    report = lead_report(voice(others=("王伟", "مُحَمَّد")))
    naming("عبد الله 李娜")  # what was printed before must not matter
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(render_lead_report, [report, replace(report)])
    script = (
        "import sys; from tests.support.reports import *; from engine.report.lead import *; "
        f"sys.stdout.buffer.write(render_lead_report(lead_report(voice(others={('王伟', 'مُحَمَّد')!a}))))"
    )
    environment = os.environ | {"TZ": "Asia/Tokyo", "PYTHONHASHSEED": "5"}
    root = Path(__file__).parents[2]
    other = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True, env=environment, cwd=root)
    assert first == second == other.stdout

import pytest

from engine.casework.intake.phone_numbers import distinct_lines, same_number

ONE_LINE = [
    ["+44 7700 900123", "+44 (0)7700 900123", "07700 900123", "0044 7700 900123", "447700900123", "7700900123"],
    ["+1 202-555-0142", "(202) 555 0142", "1 202 555 0142", "001 202 555 0142"],
    ["+39 06 6982 0000", "06 6982 0000", "0039 06 6982 0000"],
    ["+7 912 000-11-22", "8 (912) 000-11-22"],
    ["Withheld", "withheld"],
    ["101", "1 0 1"],
]


@pytest.mark.parametrize("forms", ONE_LINE)
def test_every_way_of_writing_a_number_is_that_number_and_no_other(forms):
    assert [(first, second) for first in forms for second in forms if not same_number(first, second)] == []
    others = [other for line in ONE_LINE if line is not forms for other in line]
    assert [(first, other) for first in forms for other in others if same_number(first, other)] == []


@pytest.mark.parametrize("other", ["900123", "07700 900124", "+33 7700 900123", "+44 7700 9001234", "", "-", "0"])
def test_a_number_that_only_looks_alike_is_another(other):
    assert not same_number("+44 7700 900123", other)


def test_lines_are_counted_by_their_country_and_number():
    written = ["+44 7700 900123", "+44 (0)7700-900123", "07700900123", "+7 770 090 01 23"]
    assert distinct_lines(written) == ["+447700900123", "+77700900123"]

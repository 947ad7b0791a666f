"""Dates as people type them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime

_CLOCK = re.compile(r"(?:^|[ ,]+|(?<=\d)T)\d{1,2}:\d\d.*")
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?) ?[日.]?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4})")
_MONTH_IN_WORDS = re.compile(r"(?=.*[^\W\d]{3})(?=.*\b\d{4}\b).{8,40}")

DAY_FIRST, MONTH_FIRST = "day first", "month first"


def without_clock(text: str) -> str:
    """Returns the part of a timestamp that gives the day. A time alone leaves nothing."""
    return _CLOCK.sub("", text)


def readings(text: str) -> dict[str, date]:
    """Returns the dates that the text can mean, by the order that each assumes.

    The key is empty where none is assumed.
    """
    text, found = without_clock(text), {}
    if match := _YEAR_LAST.fullmatch(text):
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        orders = {DAY_FIRST: (second, first), MONTH_FIRST: (first, second)}
        if first == second or (match[2] == "." and second <= 12):  # nobody who writes dots puts the month first
            orders = {"": orders[DAY_FIRST]}
        for order, (month, day) in orders.items():
            with suppress(ValueError):
                found[order] = date(year, month, day)
        return found
    with suppress(ValueError, OverflowError):
        if match := _YEAR_FIRST.fullmatch(text):
            return {"": date(*map(int, match.groups()))}
        return {"": _in_words(text) if _MONTH_IN_WORDS.fullmatch(text) else date.fromisoformat(text)}
    return {}


def order_of(texts: Iterable[str]) -> str:
    """Returns the order that a column's dates prove, as 31/12/2031 does.

    It is empty where they prove neither or both.
    """
    proved = {order for text in set(texts) if len(found := readings(text)) == 1 for order in found} - {""}
    return proved.pop() if len(proved) == 1 else ""


def _in_words(text: str) -> date:
    """dateutil fills what is missing from a default, so two defaults show whether anything is."""
    from dateutil.parser import parse

    first, second = (parse(text, default=datetime(year, year, year), ignoretz=True).date() for year in (1, 3))
    if first != second:
        raise ValueError(text)
    return first

"""Dates as people and spreadsheets write them, and the periods that they fall in."""

import datetime
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from confusion._base.calendar import period_start
from confusion._base.errors import InputError
from confusion._base.spelling import MISSING_WORDS, NULL_WORDS
from confusion._base.text import quoted
from confusion._options.evaluation_reading import EvaluationReading
from confusion.frames._grouping.part import Part
from confusion.frames._sources.roles import Role, Use

_TIME = Role(Use.TIME)
_UNKNOWN_CENTURY = 4  # a leap year that no data has
_REMEDY = "Write the dates like 2026-03-14."
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAY = re.compile(r"\A(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)(?:[-/.](\d\d?))?|(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)")
_DAY_THEN_NAME = re.compile(r"(\d\d?)(?:st|nd|rd|th|\.)?[-/ ]+([a-z]{3,})\.?[-/, ]+(\d{4}|\d\d)")
_NAME_THEN_DAY = re.compile(r"([a-z]{3,})\.?[-/ ]+(\d\d?)(?:st|nd|rd|th)?[-/, ]+(\d{4}|\d\d)")


def periods_of(
    parts: Sequence[Part], reading: EvaluationReading
) -> list[dict[str | None, str | None]]:
    """For each table, the start of each value's period."""
    dated = [_dates(part, reading) for part in parts]
    column = parts[0].query.names[_TIME]
    _refuse_both_orders({text: ways for found in dated for text, ways in found.items()}, column)
    periods: list[dict[str | None, str | None]] = []
    for part, found in zip(parts, dated, strict=True):
        # Files may come from different countries, so none settles the order for another.
        order = _order(found, f"{part.name}: in the column {quoted(column)}")
        starts = {text: str(period_start(found[text][order], reading.every)) for text in found}
        periods.append({text: starts.get(text) for text in part.records.columns["time"].present()})
    return periods


def _dates(part: Part, reading: EvaluationReading) -> dict[str, Mapping[str, datetime.date]]:
    lacking = {"", "nat", *MISSING_WORDS, *map(str.casefold, (*NULL_WORDS, *reading.null))}
    found: dict[str, Mapping[str, datetime.date]] = {}
    for text in part.records.columns["time"].present():
        if not text or text.casefold() in lacking:
            continue
        found[text] = _readings(text.casefold())
        if not found[text].keys() - {"year"}:
            fault = "which is no date that we can read"
        elif any(date.year == _UNKNOWN_CENTURY for date in _usual(found[text])):
            fault = "whose century could be this one or the last"
        else:
            continue
        raise InputError(
            f"{part.locate(_TIME, [text])}: the column {quoted(part.query.names[_TIME])} holds "
            f"{quoted(text)}, {fault}. Write it like 2026-03-14; turn a count of seconds or days "
            "into a date first."
        )
    return found


def _usual(ways: Mapping[str, datetime.date]) -> list[datetime.date]:
    return [date for order, date in ways.items() if order != "year"]


def _year(digits: str) -> int:
    """Two digits are of the 1900s from 69 on, as in POSIX. Excel starts those earlier."""
    year = int(digits)
    if len(digits) > 2:
        return year
    if year >= 69:
        return 1900 + year
    return 2000 + year if year < 50 else _UNKNOWN_CENTURY


def _readings(text: str) -> dict[str, datetime.date]:
    """The date, if the day comes before the month, and if it comes after."""
    text = _WEEKDAY.sub("", text)
    ways: dict[str, tuple[str, ...]] = {}
    if found := _YEAR_LAST.fullmatch(text):
        first, second, year = found.groups()
        ways = {"day": (year, second, first), "month": (year, first, second)}
        ways |= {"year": (first, second, year)} if len(first) == len(year) else {}
    elif found := _YEAR_FIRST.fullmatch(text):
        ways = dict.fromkeys(("day", "month"), (*filter(None, found.groups()), "1")[:3])
    elif found := _DAY_THEN_NAME.fullmatch(text) or _NAME_THEN_DAY.fullmatch(text):
        day, name = sorted(found.groups()[:2], key=str.isalpha)
        month = next((i for i, m in enumerate(_MONTHS.split(), 1) if m.startswith(name)), 0)
        ways = dict.fromkeys(("day", "month"), (found[3], str(month), day))
    dates = {}
    for order, (year, *rest) in ways.items():
        with suppress(ValueError):
            dates[order] = datetime.date(_year(year), *map(int, rest))
    return dates


def _first_against(order: str, found: Mapping[str, Mapping[str, datetime.date]]) -> str | None:
    """A value that cannot be read in this order."""
    return min((text for text, ways in found.items() if order not in ways), default=None)


def _refuse_both_orders(found: Mapping[str, Mapping[str, datetime.date]], column: str) -> None:
    month_first, day_first = _first_against("day", found), _first_against("month", found)
    if month_first and day_first:
        raise InputError(
            f"The column {quoted(column)} has the month first in {quoted(month_first)}, and the "
            f"day first in {quoted(day_first)}. {_REMEDY}"
        )


def _order(found: Mapping[str, Mapping[str, datetime.date]], where: str) -> str:
    """Whether the day or the month comes first."""
    month_first, day_first = _first_against("day", found), _first_against("month", found)
    doubtful = [text for text, ways in found.items() if ways.get("day") != ways.get("month")]
    if doubtful and not (month_first or day_first):
        raise InputError(
            f"{where}, {quoted(min(doubtful))} could have the day or the month first, and no other "
            f"date there settles it. {_REMEDY}"
        )
    order = "month" if month_first else "day"
    if found and all("year" in ways for ways in found.values()):
        year_first, year_last = (
            [ways[each] for ways in found.values()] for each in ("year", order)
        )
        is_as_close = max(year_first) - min(year_first) <= max(year_last) - min(year_last)
        if is_as_close and year_first != year_last:
            raise InputError(
                f"{where}, {quoted(min(found))} could have the year first or last. {_REMEDY}"
            )
    return order

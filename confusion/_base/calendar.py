"""Days, weeks and months: where a period starts, and which periods a series lacks."""

import datetime
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Literal, TypeAlias

from confusion._base.text import listing, plural

Every: TypeAlias = Literal["day", "week", "month"]


def period_start(date: datetime.date, every: Every) -> datetime.date:
    """The first day of the period that holds `date`. A week starts on Monday."""
    if every == "week":
        return date - datetime.timedelta(date.weekday())
    return date.replace(day=1) if every == "month" else date


def _period_number(date: datetime.date, every: Every) -> int:
    """A number for the period that holds `date`. Consecutive periods have consecutive numbers."""
    if every == "month":
        return 12 * date.year + date.month - 1
    return (date.toordinal() - 1) // 7 if every == "week" else date.toordinal()


def _first_day_of(number: int, every: Every) -> datetime.date:
    if every == "month":
        return datetime.date(number // 12, number % 12 + 1, 1)
    return datetime.date.fromordinal(7 * number + 1 if every == "week" else number)


def cadence(dates: Collection[datetime.date]) -> Every:
    """How often a job with runs on these dates appears to run."""
    month_ends = all((date + datetime.timedelta(1)).day == 1 for date in dates)
    if month_ends or len({date.day for date in dates}) == 1:
        return "month"
    return "week" if len({date.weekday() for date in dates}) == 1 else "day"


def missing_periods(
    dates: Collection[datetime.date], span: Sequence[datetime.date], every: Every
) -> str:
    """In words, the periods of a span of dates that hold none of `dates`. Empty if there are none.

    >>> days = [datetime.date(2026, 3, day) for day in (1, 3, 7)]
    >>> missing_periods(days, days, "day")
    '4 days: 2026-03-02 and 2026-03-04 to 2026-03-06'
    """
    present = sorted({_period_number(date, every) for date in dates})
    edges = [_period_number(min(span), every) - 1, *present, _period_number(max(span), every) + 1]
    gaps = [(low + 1, high - 1) for low, high in pairwise(edges) if high - low > 1]
    if not gaps:
        return ""
    ranges = (span_of_dates([_first_day_of(number, every) for number in gap]) for gap in gaps)
    count = sum(last - first + 1 for first, last in gaps)
    return f"{plural(count, every)}: {listing(ranges, most=10)}"


def span_of_dates(dates: Sequence[datetime.date]) -> str:
    """Sorted dates as "FIRST to LAST", or as one date if those two are the same."""
    if not dates:
        return ""
    first, last = str(dates[0]), str(dates[-1])
    return first if first == last else f"{first} to {last}"

"""{date} and {date-9}, which stand for the date of a run and for nine days before it."""

import datetime
import re

from confusion._base.errors import InputError
from confusion._base.text import quoted

_PLACEHOLDER = re.compile(r"\{date\s*(?:([+-])\s*([0-9]{1,4}))?\}")
_MISTYPED = re.compile(r"\{date\s*[+-][^{}]*\}")


def has_date(text: str) -> bool:
    return bool(_PLACEHOLDER.search(text))


def with_date(text: str, date: datetime.date) -> str:
    """The text with a date in place of each placeholder. Other braces stay as they are.

    >>> with_date("{date-9}/{date}.csv", datetime.date(2026, 3, 5))
    '2026-02-24/2026-03-05.csv'
    """

    def shifted(placeholder: re.Match[str]) -> str:
        sign, days = placeholder.groups("0")
        return str(date + datetime.timedelta(days=-int(days) if sign == "-" else int(days)))

    dated = _PLACEHOLDER.sub(shifted, text)
    if mistyped := _MISTYPED.search(dated):
        raise InputError(f"Cannot read {quoted(mistyped[0])}. Write whole days, as in {{date-9}}.")
    return dated

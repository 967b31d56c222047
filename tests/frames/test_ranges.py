"""`where` with <, <=, > and >=, and with {date-9}."""

import datetime

import duckdb
import polars as pl
import pytest

from confusion import frames
from tests.helpers import refused

ROWS = """actual,predicted,n,day,income
1,1,9,2026-03-01 23:59:59,>50K
1,0,10,2026-03-02T00:00:00,<=50K
0,0,10.5,2026-03-02 18:00:00,<=50K
0,1,,2026-03-03,>50K
"""


@pytest.mark.parametrize(
    ("where", "counted"),
    [
        ("n>9", 2),  # as text, 10 would come before 9
        ("n<=10", 2),
        (["n>=9", "n<10.5"], 2),
        ("day<=2026-03-02", 3),  # all of that day
        ("day>2026-03-02", 1),
        ("day>=2026-03-02 12:00", 2),
        ("income=>50K", 2),
        ("income!=<=50K", 2),
        ("day>={date-9}", 3),
    ],
)
def test_ranges(file, where, counted):
    assert frames.evaluate(file(ROWS), where=where, as_of="2026-03-11").rows.counted == counted


def test_typed_dates_in_an_engine():
    days = [datetime.datetime(2026, 3, day, 8) for day in (1, 2, 3)]
    frame = pl.DataFrame({"actual": [0, 1, 1], "predicted": [0, 1, 0], "day": days})
    for source in (frame, duckdb.from_arrow(frame.to_arrow())):
        assert frames.evaluate(source, where="day<=2026-03-02").rows.counted == 2


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("n>ten", "neither a number nor a date"),
        ("income>3", "not a plain number"),
        ("n>2026-03-01", "not a date"),
        ("n>", "Cannot read --where"),
        ("day>={date-9d}", "whole days"),
    ],
)
def test_what_cannot_be_compared_is_refused(file, where, cause):
    with refused(cause):
        frames.evaluate(file(ROWS), where=where)

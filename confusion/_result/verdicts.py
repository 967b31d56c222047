"""The records of rules, and of this run among the previous ones."""

import datetime
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from confusion._result.records import Where
from confusion._stats.estimate import Estimate
from confusion._stats.support import Support

Verdict: TypeAlias = Literal["pass", "fail", "undetermined"]
Limit: TypeAlias = Literal["at_least", "at_most", "max_gap", "min_ratio", "max_drop"]
InputLimit: TypeAlias = Literal["min_rows", "max_excluded", "fresh"]
INPUT_LIMITS = get_args(InputLimit)
Decide: TypeAlias = Literal["value", "significant", "proven"]


@dataclass(frozen=True, kw_only=True)
class Check(Where):
    """One limit held against one place.

    `estimate` is the metric there, or the gap or ratio between groups. For `max_drop`, `drop` is
    how much worse it is than `baseline`. The interval that decided is the one that is given.
    """

    kind: Limit | InputLimit
    limit: float
    decide: Decide
    status: Verdict
    estimate: Estimate
    support: Support
    baseline: Estimate | None = None
    drop: Estimate | None = None
    since: datetime.date | None = None  # if it fails: the first run that it did, since it passed
    text: str


@dataclass(frozen=True, kw_only=True)
class NotJudged(Where):
    """A place with too few rows for its rule."""

    estimate: Estimate
    support: Support


@dataclass(frozen=True, kw_only=True)
class RuleResult:
    """A rule in words, with its checks. `note` says what it was compared with."""

    metric: str | None  # None for a rule on the input alone
    text: str
    status: Verdict
    checks: tuple[Check, ...]
    not_judged: tuple[NotJudged, ...] = ()
    note: str = ""


@dataclass(frozen=True)
class Point:
    """One run of a job."""

    date: datetime.date
    estimate: Estimate
    failed: bool


@dataclass(frozen=True, kw_only=True)
class Series(Where):
    """One metric over the recent runs, this one last."""

    metric: str
    points: tuple[Point, ...]


@dataclass(frozen=True)
class Change:
    """This run less the pooled baseline runs, with the interval corrected for the metrics shown."""

    metric: str
    baseline: Estimate
    difference: Estimate


@dataclass(frozen=True, kw_only=True)
class Trend:
    """This run among the earlier ones."""

    baseline_dates: tuple[datetime.date, ...]
    changes: tuple[Change, ...]
    series: tuple[Series, ...]

"""The records of rules, and of this run among the previous ones."""

import datetime
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from confusion._result.class_mix import ClassMix
from confusion._result.records import Where
from confusion._stats.estimate import Estimate
from confusion._stats.support import Support

Verdict: TypeAlias = Literal["pass", "fail", "undetermined"]
RuleStatus: TypeAlias = Literal["pass", "fail", "undetermined", "warn"]
Severity: TypeAlias = Literal["fail", "warn"]
Limit: TypeAlias = Literal["at_least", "at_most", "max_gap", "min_ratio", "max_drop"]
InputLimit: TypeAlias = Literal["min_rows", "max_excluded", "fresh"]
INPUT_LIMITS = get_args(InputLimit)
Against: TypeAlias = Literal["history", "pin", "baseline"]
Decide: TypeAlias = Literal["value", "significant", "proven"]


@dataclass(frozen=True, kw_only=True)
class Check(Where):
    """One limit held against one place.

    `estimate` is the metric there, or the gap or ratio between groups. For `max_drop`, `drop` is
    how much worse it is than `baseline`. The interval that decided is the one that is given.
    `variation` is the day-to-day standard deviation that it allows for, once that can be measured.
    """

    kind: Limit | InputLimit
    limit: float
    decide: Decide
    against: Against | None = None
    status: Verdict
    estimate: Estimate
    support: Support
    baseline: Estimate | None = None
    drop: Estimate | None = None
    variation: float | None = None
    since: datetime.date | None = None  # if it fails: the first run that it did, since it passed
    text: str


@dataclass(frozen=True, kw_only=True)
class NotJudged(Where):
    """A place with too few rows for its rule."""

    estimate: Estimate
    support: Support


@dataclass(frozen=True, kw_only=True)
class RuleResult:
    """A rule in words, with its checks. `note` says what it was compared with.

    Its status is "warn" where checks did not pass, but the rule is not to fail the run for that.
    """

    metric: str | None  # None for a rule on the input alone
    text: str
    status: RuleStatus
    checks: tuple[Check, ...]
    not_judged: tuple[NotJudged, ...] = ()
    note: str = ""
    name: str | None = None
    severity: Severity = "fail"

    @property
    def verdict(self) -> Verdict:
        """What it means for the run."""
        return "pass" if self.status == "warn" else self.status

    @property
    def title(self) -> str:
        """Its name or, if it has none, its text."""
        return self.name or self.text.removesuffix(".")

    def status_of(self, check: Check) -> RuleStatus:
        """A check's status as readers see it: nothing fails under a rule that does not."""
        return "warn" if self.verdict == "pass" and check.status != "pass" else check.status


@dataclass(frozen=True)
class Point:
    """One run of a job. It `failed` if a check of its series' own metric and place did."""

    date: datetime.date
    estimate: Estimate
    failed: bool


@dataclass(frozen=True, kw_only=True)
class Series(Where):
    """One metric over the recent runs, this one last, and the range that is `usual` for it."""

    metric: str
    points: tuple[Point, ...]
    usual: tuple[float, float] | None = None


@dataclass(frozen=True)
class Change:
    """This run less the previous runs, with the interval corrected for the metrics shown.

    `now` and `baseline` are over the same classes. Earlier releases did not store `now`.
    """

    metric: str
    baseline: Estimate
    difference: Estimate
    now: Estimate | None = None
    mix: ClassMix | None = None


@dataclass(frozen=True, kw_only=True)
class Trend:
    """This run among the earlier ones. `note` says what the changes' intervals allow for."""

    baseline_dates: tuple[datetime.date, ...]
    changes: tuple[Change, ...]
    series: tuple[Series, ...]
    note: str = ""
    rough: bool = False  # whether there were too few runs to measure day-to-day variation

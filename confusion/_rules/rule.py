"""A rule as a typed value."""

import datetime
import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Literal, get_args

from confusion._base.errors import InputError
from confusion._base.labels import Label
from confusion._base.text import listing
from confusion._metrics.catalogue import resolve
from confusion._metrics.needs import BY_LABEL
from confusion._metrics.rates import scoring_rate
from confusion._metrics.types import Metric
from confusion._options.option import as_tuple, check_choices
from confusion._options.settings import as_date
from confusion._result.verdicts import INPUT_LIMITS, Against, Decide, Limit, Severity

WINDOW = 7  # how many previous runs max_drop pools, unless the rule says otherwise
_OF_ALERTS = {"name", "severity", "consecutive"}


@dataclass(frozen=True, kw_only=True)
class Rule:
    """A limit on a metric or on the input. The fields are a job's `[[rule]]` keys.

    `label` is the key `class`. `min_rows`, `max_excluded` and `fresh` need no metric.

    >>> rule = Rule(metric="recall", each="class", at_least=0.5)
    """

    metric: Metric | str | None = None
    at_least: float | None = None
    at_most: float | None = None
    max_gap: float | None = None
    min_ratio: float | None = None
    max_drop: float | None = None
    each: Literal["class", "group"] | None = None
    label: Label | None = None
    by: Sequence[str] = ()
    min_count: int | None = None
    decide: Decide | None = None
    against: Literal["history", "baseline"] = "history"
    window: int = WINDOW
    accept: datetime.date | None = None
    pin: str | None = None
    min_rows: int | None = None
    max_excluded: float | None = None
    fresh: bool = False
    name: str | None = None
    severity: Severity = "fail"
    consecutive: int = 1

    def __post_init__(self) -> None:
        check_choices(self)
        object.__setattr__(self, "by", as_tuple(self.by))
        object.__setattr__(self, "accept", self.accept and as_date(self.accept))
        self._check_alert()
        self._check_input()
        if self.metric is None:
            return
        object.__setattr__(self, "metric", resolve(self.metric))
        self._check_limits()
        self._check_scope()
        self._check_baseline()

    @property
    def resolved_metric(self) -> Metric:
        assert self.metric is not None
        return resolve(self.metric)

    @property
    def limits(self) -> dict[Limit, float]:
        """The limits that are set on the metric, by kind."""
        all_limits = {kind: getattr(self, kind) for kind in get_args(Limit)}
        return {kind: float(limit) for kind, limit in all_limits.items() if limit is not None}

    @property
    def between_groups(self) -> bool:
        return self.max_gap is not None or self.min_ratio is not None

    @property
    def compared_with(self) -> Against:
        return "pin" if self.pin is not None else self.against

    @property
    def looks_back(self) -> bool:
        """Whether it compares with previous runs, or with a pinned one."""
        return self.max_drop is not None and self.against == "history"

    def decision_method(self, kind: Limit) -> Decide:
        return self.decide or ("significant" if kind == "max_drop" else "value")

    def _check_alert(self) -> None:
        if self.consecutive < 1 or self.consecutive % 1:
            raise InputError(
                f"consecutive is a number of runs, one or more, not {self.consecutive}."
            )
        if self.name is not None and not self.name.strip():
            raise InputError("A rule's name cannot be empty. Leave the key out, or give a name.")

    def _check_input(self) -> None:
        if self.min_rows is not None and (self.min_rows < 0 or self.min_rows % 1):
            raise InputError(f"min_rows is a number of rows, not {self.min_rows}.")
        if self.max_excluded is not None and not 0 <= self.max_excluded <= 1:
            raise InputError(
                f"max_excluded is a share, such as 0.1 for 10%, not {self.max_excluded}."
            )
        keys_set = {key.name for key in fields(self) if getattr(self, key.name) != key.default}
        keys_set -= _OF_ALERTS
        is_only_about_input = bool(keys_set) and keys_set.issubset(INPUT_LIMITS)
        if self.metric is None and not is_only_about_input:
            raise InputError(
                'A rule needs a metric, such as metric = "recall", unless it has only '
                f"{listing(INPUT_LIMITS)}."
            )

    def _check_limits(self) -> None:
        metric = self.resolved_metric
        if not self.limits:
            raise InputError(f"The rule on {metric.name} needs one of {listing(get_args(Limit))}.")
        width = (0, metric.range[1] - metric.range[0])
        ranges = {"max_gap": width, "max_drop": width, "min_ratio": (0, 1)}
        for kind, limit in self.limits.items():
            low, high = ranges.get(kind, metric.range)
            if not (math.isfinite(limit) and low <= limit <= high):
                raise InputError(
                    f"{kind} for {metric.name} lies from {low:g} to {high:g}, so it cannot be "
                    f"{limit:g}. Write a percentage as a share: 0.8 for 80%."
                )

    def _check_scope(self) -> None:
        if self.each == "class" and self.label is not None:
            raise InputError('A rule is for each = "class" or for one class, not both.')
        metric = self.resolved_metric
        is_by_class = self.each == "class" or self.label is not None
        can_be_by_class = not metric.inner and (metric.of_one_class or "matrix" in metric.reads)
        if is_by_class and not can_be_by_class:
            raise InputError(f"{metric.name} cannot be taken class by class.")
        if metric == scoring_rate and self.max_drop is not None and self.each != "group":
            raise InputError(
                "Each run is cut at its own median, so the scoring_rate of all rows does not move. "
                'Add each = "group", or give a threshold and watch selection_rate.'
            )
        if self.by and not (self.each == "group" or self.between_groups):
            raise InputError('by chooses the groups of a rule with each = "group" or a gap.')
        if self.min_count is not None and self.min_count < 0:
            raise InputError(f"min_count is a number of rows, not {self.min_count}.")

    def _check_baseline(self) -> None:
        if self.window < 1:
            raise InputError(f"window is a number of runs, one or more, not {self.window}.")
        is_set = {
            "window": self.window != WINDOW,
            "pin": self.pin is not None,
            "against": self.against != "history",
        }
        ways = [name for name in is_set if is_set[name]]
        if ways and self.max_drop is None:
            raise InputError(
                f"{ways[0]} says what max_drop compares with, and there is no max_drop."
            )
        if self.accept and ways and not is_set["window"]:  # accept goes with a window alone
            ways.append("accept")
        if len(ways) > 1:
            raise InputError(
                f"max_drop compares with one thing, but this rule has {listing(ways)}."
            )
        if self.against == "baseline" and set(BY_LABEL).isdisjoint(self.resolved_metric.reads):
            raise InputError(
                f"A baseline model has no scores, and so no {self.resolved_metric.name}."
            )

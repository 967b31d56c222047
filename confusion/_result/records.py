"""The parts of an evaluation. Their fields are the keys of the stored result."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from confusion._base.frozen import FrozenMap
from confusion._base.labels import Label
from confusion._base.sums import Number
from confusion._counts.counts import Counts
from confusion._counts.groups import Key
from confusion._metrics.types import Better, Metric
from confusion._result.sample import Sample
from confusion._stats.estimate import Estimate

Estimates: TypeAlias = FrozenMap[str, Estimate]
Criterion: TypeAlias = Literal["accuracy", "cost"]  # what makes one model better than another
_ERRORS_BY_METRIC = {
    "recall": "misses",
    "false_negative_rate": "misses",
    "specificity": "false alarms",
    "false_positive_rate": "false alarms",
    "accuracy": "errors",
    "error_rate": "errors",
}


@dataclass(frozen=True, kw_only=True)
class Slice(Sample):
    """The counts and metrics of all rows, or of the group with this `key` in the columns `by`."""

    by: tuple[str, ...] = ()
    key: Key = ()
    metrics: Estimates


@dataclass(frozen=True)
class ClassResult:
    """One class against the rest."""

    label: Label
    counts: Counts
    metrics: Estimates


@dataclass(frozen=True)
class Finding:
    """A claim that the counts support. `text` opens with its `headline`.

    `also` has the kinds of the other findings on the same problem, which were merged into it.
    """

    kind: str
    headline: str
    text: str
    also: tuple[str, ...] = ()


class Problem(NamedTuple):
    """One type of error being too common in one place. Several analyses may each see it."""

    errors: str  # "misses", "false alarms" or "errors"
    by: tuple[str, ...] = ()
    key: Key = ()

    @staticmethod
    def of(metric: str, by: tuple[str, ...] = (), key: Key = ()) -> "Problem | None":
        errors = _ERRORS_BY_METRIC.get(metric)
        return Problem(errors, by, key) if errors else None


@dataclass(frozen=True, kw_only=True)
class Sighting(Finding):
    """A finding on a problem. `in_brief` is what it adds to another finding on that problem."""

    problem: Problem | None
    in_brief: str
    is_a_change: bool = False  # whether it says that the problem is new


def sighting(
    base: Finding, problem: Problem | None, in_brief: str, *, is_a_change: bool = False
) -> Sighting:
    return Sighting(**vars(base), problem=problem, in_brief=in_brief, is_a_change=is_a_change)


def finding(kind: str, headline: str, detail: str) -> Finding:
    return Finding(kind, headline, f"{headline} {detail}")


@dataclass(frozen=True)
class Definition:
    """What a metric meant when it was used, so that a report needs only the stored result."""

    title: str
    meaning: str
    formula: str
    better: Better
    percent: bool

    @staticmethod
    def of(metric: Metric) -> "Definition":
        return Definition(
            metric.title, metric.meaning, metric.formula, metric.better, metric.percent
        )


@dataclass(frozen=True, kw_only=True)
class Where:
    """A place in the results: all rows or a group, and all classes or one."""

    by: tuple[str, ...] = ()
    key: Key = ()
    label: Label | None = None


@dataclass(frozen=True, kw_only=True)
class Regression(Where):
    """Rows on which the model does worse than the baseline. The p-value is Holm-adjusted."""

    total: Number
    only_predicted_right: Number
    only_baseline_right: Number
    p_value: float


@dataclass(frozen=True)
class Clusters:
    """The number of clusters, and the factor by which they multiply the variance of accuracy.

    `design_effect` is None where accuracy has no variance.
    """

    count: int
    design_effect: float | None = None


@dataclass(frozen=True, kw_only=True)
class PairedTable:
    """Which of two models is right on the rows of one `metric`, with McNemar's exact p-value."""

    metric: str
    both_right: Number
    only_predicted_right: Number
    only_baseline_right: Number
    both_wrong: Number
    p_value: float


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """The model against a baseline model. `winner` is None where there is no clear difference.

    The counts and their p-values are None where the baseline has scores and no predictions.
    """

    only_predicted_right: Number | None = None
    only_baseline_right: Number | None = None
    p_value: float | None = None
    chi_squared_p_value: float | None = None
    winner: Literal["predicted", "baseline"] | None = None
    decided_by: Criterion = "accuracy"
    baseline_metrics: Estimates = FrozenMap()
    differences: Estimates = FrozenMap()
    regressions: tuple[Regression, ...] = ()
    paired_tables: tuple[PairedTable, ...] = ()
    roc_auc_p_value: float | None = None


@dataclass(frozen=True)
class Lead:
    """A class that one model finds more often `than` these others, after correction."""

    label: Label
    than: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Ranked:
    """One of several models, and those that it is shown to beat, after correction."""

    name: str
    metrics: Estimates
    beats: tuple[str, ...]
    better_on: tuple[Lead, ...]
    ranked_by: Criterion = "accuracy"


@dataclass(frozen=True, kw_only=True)
class Choice:
    """The threshold that is best for `metric`, among those that keep what `keep` asks."""

    metric: str
    keep: FrozenMap[str, float]
    threshold: float | None


@dataclass(frozen=True, kw_only=True)
class Band:
    """The rows with a score from `low` to `high`, and the `rate` of positives among them.

    `lift` is that rate over the rate in all rows. `found` is the share of all positives that are in
    this band or a riskier one. Without positives, both are None.
    """

    low: float
    high: float
    rows: Number
    positives: Number
    rate: Estimate
    lift: float | None
    found: float | None


@dataclass(frozen=True, kw_only=True)
class ScoreSummary:
    """The scores over all thresholds. `threshold` is None where a column gave the predictions."""

    roc_auc: Estimate
    average_precision: Estimate
    threshold: float | None
    cheapest_threshold: float | None
    choices: tuple[Choice, ...]
    exact: bool
    bands: tuple[Band, ...] = ()

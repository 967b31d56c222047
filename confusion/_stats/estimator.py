"""The one maker of intervals and tests."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from confusion._base.errors import InputError, suggestion
from confusion._base.labels import Label
from confusion._base.numeric import Floats, np
from confusion._counts.cells import Cells
from confusion._counts.class_rankings import Rankings
from confusion._counts.confidence import Confidence
from confusion._counts.counts import Counts
from confusion._counts.labelsets import PairedSets
from confusion._counts.matrix import Matrix
from confusion._counts.paired import Paired, Triple
from confusion._counts.ranked_rows import Ranking
from confusion._counts.score_pairs import ScorePairs
from confusion._counts.scores import Scores
from confusion._metrics.accuracy import accuracy, commonest, no_information_rate
from confusion._metrics.arithmetic import is_proportion
from confusion._metrics.composite import lacks_truth
from confusion._metrics.curves import roc_auc
from confusion._metrics.multilabel import hamming_loss
from confusion._metrics.overlap import f1, jaccard
from confusion._metrics.probabilities import brier
from confusion._metrics.types import Form, Metric, Subject
from confusion._stats import dirichlet
from confusion._stats.auc_intervals import average_ends, ranking_ends
from confusion._stats.binomial import at_least, clopper_pearson, wilson
from confusion._stats.calibration import (
    calibration_ends,
    calibration_slope,
    error_if_calibrated,
    observed_to_expected,
)
from confusion._stats.class_calibration import OffBin, bins_that_are_off
from confusion._stats.contrast import subtract
from confusion._stats.delong import delong_test
from confusion._stats.estimate import (
    Ends,
    Estimate,
    all_bounded,
    check_level,
)
from confusion._stats.few_cells import FewCells
from confusion._stats.homogeneity import homogeneity
from confusion._stats.labelsets import average_over_labels, difference_over_labels
from confusion._stats.means import mean_ends
from confusion._stats.paired import Discordant, McNemarMethod, difference_ends
from confusion._stats.proportions import (
    cluster_effects,
    effective_size,
    measured_design_effect,
    membership,
    sides_of,
    sides_of_matrices,
    with_a_heavy_row,
)
from confusion._stats.search import fisher
from confusion._stats.subjects import Subjects, has_many_classes
from confusion._stats.support import support
from confusion._stats.variation import Readings

Method: TypeAlias = Literal["wilson", "clopper-pearson"]
_ONE_STANDARD_ERROR = math.erf(1 / math.sqrt(2))
_PROPORTION_METHODS = {"wilson": wilson, "clopper-pearson": clopper_pearson}


@dataclass(frozen=True)
class Estimator:
    """How sure to be. The sampling design (weights, clusters) comes with the counts themselves."""

    level: float = 0.95
    method: Method = "wilson"
    compares: bool = False  # whether the subjects of a batch are set against each other

    def __post_init__(self) -> None:
        check_level(self.level)
        if self.method not in _PROPORTION_METHODS:
            near = suggestion(self.method, _PROPORTION_METHODS)
            raise InputError(f"There is no method {self.method!r}. {near}")

    def among(self, comparisons: float) -> "Estimator":
        """For claims: intervals that all hold together, by Bonferroni's correction.

        Proportions get the exact interval, since Wilson's is too short far into the tails.
        """
        level = min(1 - (1 - self.level) / max(comparisons, 1), 1 - 1e-15)
        return Estimator(level, "clopper-pearson", compares=True)

    def for_alarms(self, one_sided_tests: float) -> "Estimator":
        """For tests that run every night, where one false alarm in twenty would be too many.

        Together they get a quarter of the usual chance of error.
        """
        return self.among(2 * one_sided_tests)

    def rejects(self, p_value: float) -> bool:
        return p_value < 1 - self.level

    def estimate(self, metric: Metric, subject: Subject) -> Estimate:
        return self.estimates(metric, Subjects([subject]))[0]

    def estimates(self, metric: Metric, batch: Subjects) -> list[Estimate]:
        if any(lacks_truth(metric, each) for each in batch.subjects[:1]):
            return [Estimate(reason="there is no truth to compare with")] * len(batch.subjects)
        metric, batch = batch.narrowed(metric)
        values = batch.values(metric)
        undefined = [i for i, value in enumerate(values) if value != value]
        found: list[Any] = [None] * len(values)
        if len(undefined) < len(values):
            _require_rows(batch)
            with np.errstate(all="ignore"):
                for places, ends in self._ends(metric, batch, values):
                    estimates = all_bounded([values[i] for i in places], ends, metric.range)
                    for i, estimate in zip(places, estimates, strict=True):
                        found[i] = estimate
        for i in undefined:
            found[i] = Estimate(reason=metric.why_undefined(batch.subjects[i]))
        return found

    def _ends(
        self, metric: Metric, batch: Subjects, values: Sequence[float]
    ) -> Iterator[tuple[Sequence[int], Ends]]:
        """The method for each kind of metric and subject, with the places that it covers."""
        every = range(len(values))
        defined = [i for i in every if not math.isnan(values[i])]
        if one_at_a_time := _METHODS_BY_FORM.get(metric.form):
            pairs = [
                one_at_a_time(metric, batch.subjects[i], values[i], self.level) for i in defined
            ]
            low, high = np.array(pairs).T
            yield defined, Ends(low, high, _method_name(metric))
        elif batch.holds == "label sets":
            for i in defined:
                yield [i], average_over_labels(metric, batch.subjects[i], self.level)
        elif batch.holds == "four counts":
            yield every, self._of_counts(metric, batch.few_cells)
        elif any(map(is_proportion, values)):
            yield every, self._of_proportions(sides_of_matrices(metric, batch.subjects, values))
        else:
            for places, part in batch.by_width:
                yield places, self._of_matrices(metric, part)

    def _of_matrices(self, metric: Metric, batch: Subjects) -> Ends:
        """Of matrices that are alike in whether no class occurs, at most two, or more."""
        first = batch.subjects[0]
        if has_many_classes(first):
            return batch.jackknife(self.level).ends(metric, "jackknife")
        if first.total:
            return self._of_two_classes(metric, batch.few_cells, batch.subjects)
        unknown = np.full(len(batch.subjects), np.nan)
        return Ends(unknown, unknown, "dirichlet")

    def _of_counts(self, metric: Metric, cells: FewCells) -> Ends:
        if metric == f1:  # F1 = 2J / (1 + J), and J is a proportion
            low, high, method, _ = self._of_counts(jaccard, cells)
            return Ends(2 * low / (1 + low), 2 * high / (1 + high), f"{method}-jaccard")
        if (sides := membership(metric)) is None:
            return self._of_two_classes(metric, cells)
        mixed = with_a_heavy_row(cells, sides)
        if cells.weights.all():
            return self._of_proportions(mixed)
        unseen = sides.sum(axis=0)[:, None] * (cells.weights == 0) * cells.units
        return self._of_proportions(mixed, unseen.max(axis=0))

    def _of_proportions(self, sides: FewCells, heaviest_unseen: Floats | float = 0) -> Ends:
        effects, wholes = cluster_effects(sides, self.level), sides.weights.sum(axis=0)
        if self.compares and sides.blocks:  # a group that lacks bad clusters may just be lucky
            effects = np.maximum(effects, np.nansum(effects * wholes) / wholes.sum())
        size = effective_size(sides, heaviest_unseen) / effects
        part = np.minimum(sides.weights[0] * (size / wholes), size)
        return Ends(*_PROPORTION_METHODS[self.method](part, size, self.level), self.method)

    def _of_two_classes(
        self, metric: Metric, cells: FewCells, matrices: Sequence[Matrix] = ()
    ) -> Ends:
        statistic = dirichlet.statistic_of(metric, cells, matrices)
        return Ends(*dirichlet.ends(cells, statistic, self.level), "dirichlet")

    def change(self, metric: Metric, new: Subject, old: Subject) -> Estimate:
        """The metric of some rows less that of other rows."""
        return subtract(self.estimate(metric, new), self.estimate(metric, old))

    def readings(self, metric: Metric, subjects: Sequence[Subject]) -> Readings:
        """The metric of each day, with its rows and its sampling variance.

        The variance is read from an interval of one standard error, so it follows the design.
        Where that is withheld it is 0, which takes all of the days' spread for real variation.
        """
        estimates = Estimator(_ONE_STANDARD_ERROR).estimates(metric, Subjects(subjects))
        errors = np.array([(estimate.high - estimate.low) / 2 for estimate in estimates])
        return Readings(
            values=np.array([estimate.value for estimate in estimates]),
            rows=np.array([support(metric, subject).rows for subject in subjects], float),
            variances=np.where(np.isfinite(errors), errors, 0) ** 2,
            limits=metric.range,
        )

    def difference(
        self, metric: Metric, paired: Paired | PairedSets, label: Label | None = None
    ) -> Estimate:
        """The model's metric less the baseline's; that of one class, if there is a `label`."""
        if metric.named_class:
            inner, named = metric.named_class
            return self.difference(inner, paired, paired.classes.find(named))
        values = []
        for name, matrix in (("model", paired.predicted), ("baseline", paired.baseline)):
            subject: Subject = matrix if label is None else matrix.against_rest(label)
            values.append(metric.value_of(subject))
            if math.isnan(values[-1]):
                return Estimate(reason=f"for the {name}, {metric.why_undefined(subject)}")
        span = metric.range[1] - metric.range[0]
        with np.errstate(all="ignore"):
            ends = _DIFFERENCES[type(paired)](metric, paired, label, self.level)
        return all_bounded([values[0] - values[1]], ends, (-span, span))[0]

    def mcnemar(self, cells: Cells[Triple], method: McNemarMethod = "exact") -> float:
        """The two-sided p-value for "the two models are right equally often"."""
        with np.errstate(all="ignore"):
            return Discordant.in_accuracy(cells, self.level).p_value(method)

    def auc_difference(self, new: Scores, old: Scores, pairs: ScorePairs) -> tuple[Estimate, float]:
        """The model's ROC AUC less the baseline's, and DeLong's two-sided p-value for it."""
        with np.errstate(all="ignore"):
            return delong_test(new, old, pairs, self.level)

    def exceeds(self, metric: Metric, one: Any, other: Any) -> bool:
        """Whether a proportion is higher for some rows than for others, by Fisher's exact test.

        A side may lack the few bad clusters by chance, and then look as if its rows were
        independent. So neither is worth more than its share of both together.
        """
        sides: list[Any] = [metric.value_of(each) for each in (one, other)]
        sizes = [self.worth(metric, each) for each in (one, other)]
        if one.tallies.blocks:
            each = self.worth(metric, one.merge([one, other])) / (sides[0].whole + sides[1].whole)
            sizes = [min(size, each * side.whole) for size, side in zip(sizes, sides, strict=True)]
        return self.rejects(fisher(sides[0] * sizes[0], sizes[0], sides[1] * sizes[1], sizes[1]))

    def worth(self, metric: Metric, subject: Counts | Matrix) -> float:
        """How many independent rows without weights would pin a proportion down as well."""
        with np.errstate(all="ignore"):
            sides = sides_of(metric, subject)
            return float((effective_size(sides) / cluster_effects(sides, self.level))[0])

    def majority_test(self, matrix: Matrix) -> float:
        """The one-sided p-value for "accuracy is no more than the no-information rate"."""
        if math.isnan(right := accuracy.value_of(matrix)):
            return math.nan
        _require_rows(Subjects([matrix]))
        size = self.worth(accuracy, matrix)
        return at_least(right * size, size, no_information_rate(matrix))

    def are_alike(
        self, one: Mapping[Label, float], other: Mapping[Label, float], design: Matrix
    ) -> float:
        """The p-value for "both have the same mix of classes", with rows like those of `design`."""
        return homogeneity(one, other, self.worth(accuracy, design) / design.total)

    def beats_guessing(self, matrix: Matrix) -> float:
        """McNemar's test against always guessing the commonest class, or 1 if that does better."""
        if not matrix.total:
            return math.nan
        _require_rows(Subjects([matrix]))
        guess = commonest(matrix)
        return self.is_ahead(matrix.tallies.regroup(lambda pair: (*pair, guess)))

    def is_ahead(self, cells: Cells[Triple]) -> float:
        """McNemar's p-value if the model is right more often than the baseline, and else 1."""
        with np.errstate(all="ignore"):
            discordant = Discordant.in_accuracy(cells, self.level)
        return discordant.p_value() if discordant.share > 0.5 else 1.0

    def calibration_line(
        self, ranking: Ranking, confidence: Confidence, label: Label
    ) -> tuple[Estimate, Estimate]:
        """For one of two classes: the calibration slope, and observed over expected."""
        with np.errstate(all="ignore"):
            return (
                calibration_slope(ranking, confidence, label, self.level),
                observed_to_expected(ranking, confidence, label, self.level),
            )

    def class_bins(self, rankings: Rankings, among: float) -> list[OffBin]:
        """Where a class's probability is off. This test is one `among` so many."""
        with np.errstate(all="ignore"):
            return list(bins_that_are_off(rankings, self.level, self.among(among).level))

    def error_if_calibrated(self, confidence: Confidence) -> float:
        with np.errstate(all="ignore"):
            return error_if_calibrated(confidence, self.level)

    def design_effect(self, metric: Metric, subject: Counts | Matrix) -> float | None:
        """How many times the variance of a proportion its clusters give, if that is measurable."""
        sides = sides_of(metric, subject)
        return measured_design_effect(sides) if sides.blocks else None


def _of_a_row_mean(metric: Metric, subject: Any, _: float, level: float) -> tuple[float, float]:
    classes = len(subject.classes.labels)
    limits = (0, 1) if metric == brier and classes == 2 else metric.range  # it is halved there
    step = 1 / classes if metric == hamming_loss else None
    return mean_ends(metric.mean_of(subject), limits, step, level)


# Each takes the metric, one subject, its value and the level, and gives the interval's ends.
_METHODS_BY_FORM: Mapping[Form, Callable[[Metric, Any, float, float], tuple[float, float]]] = {
    "row mean": _of_a_row_mean,
    "calibration": lambda _, subject, value, level: calibration_ends(subject, value, level),
    "ranking": lambda m, subject, value, level: ranking_ends(m, subject.ranking, value, level),
    "ranking average": average_ends,
}
_DIFFERENCES: Mapping[type, Callable[..., Ends]] = {
    Paired: difference_ends,
    PairedSets: difference_over_labels,
}


def _method_name(metric: Metric) -> str:
    if metric.form == "ranking":
        return "delong" if metric == roc_auc else "influence"
    names = {"row mean": "score", "calibration": "binned", "ranking average": "influence-average"}
    return names[metric.form]


def _require_rows(batch: Subjects) -> None:
    if not batch.rows_are_known:
        raise InputError(
            "These counts are not whole, and do not say how many rows lie behind them, so they "
            "have no interval. Count the rows with weights= instead."
        )

"""The one maker of intervals and tests."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

from confusion._base.errors import InputError, suggestion
from confusion._base.labels import Label
from confusion._base.numeric import Floats, Ints, np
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
from confusion._metrics.composite import lacks_truth
from confusion._metrics.types import Metric, Subject
from confusion._stats.binomial import at_least
from confusion._stats.calibration import (
    error_if_calibrated,
)
from confusion._stats.class_calibration import OffBin, bins_that_are_off
from confusion._stats.contrast import subtract
from confusion._stats.delong import delong_test
from confusion._stats.estimate import Ends, Estimate, all_bounded, check_level
from confusion._stats.few_cells import FewCells
from confusion._stats.homogeneity import homogeneity
from confusion._stats.intervals import PROPORTION_METHODS, Intervals
from confusion._stats.labelsets import difference_over_labels
from confusion._stats.paired import Discordant, McNemarMethod, difference_ends
from confusion._stats.proportions import (
    cluster_effects,
    effective_size,
    measured_design_effect,
    sides_of,
)
from confusion._stats.sampled import (
    sampled_difference,
    sampled_estimate,
    sampled_mcnemar,
    strata_of,
)
from confusion._stats.score_intervals import effect_on_mean
from confusion._stats.search import fisher
from confusion._stats.subjects import Subjects
from confusion._stats.support import support
from confusion._stats.variation import Readings

Method: TypeAlias = Literal["wilson", "clopper-pearson"]
_ONE_STANDARD_ERROR = math.erf(1 / math.sqrt(2))  # as a level: 68%
_DIFFERENCES: Mapping[type, Callable[..., Ends]] = {
    Paired: difference_ends,
    PairedSets: difference_over_labels,
}


@dataclass(frozen=True)
class Estimator:
    """Makes intervals and tests at one confidence level.

    The sampling design (weights, clusters, strata) comes with the counts themselves.
    """

    level: float = 0.95
    method: Method = "wilson"  # for proportions
    compares: bool = False  # whether the subjects of a batch are set against each other

    # For a labelled sample: whether an interval is about all that the model meets, as a test has
    # to be, and not only about the population that the sample was drawn from.
    beyond_these_rows: bool = False

    def __post_init__(self) -> None:
        check_level(self.level)
        if self.method not in PROPORTION_METHODS:
            near = suggestion(self.method, PROPORTION_METHODS)
            raise InputError(f"There is no method {self.method!r}. {near}")

    def corrected_for(self, comparisons: float) -> "Estimator":
        """An estimator for so many intervals that must all hold, by Bonferroni's correction.

        Proportions get the exact interval, since Wilson's is too short far into the tails.
        """
        level = min(1 - (1 - self.level) / max(comparisons, 1), 1 - 1e-15)
        return Estimator(level, "clopper-pearson", compares=True, beyond_these_rows=True)

    def for_alarms(self, one_sided_tests: float) -> "Estimator":
        """For tests that run every night, where one false alarm in twenty would be too many.

        Together they get a quarter of the usual chance of error. That share is ours, and
        benchmarks/nights.py simulates it.
        """
        return self.corrected_for(2 * one_sided_tests)

    def rejects(self, p_value: float) -> bool:
        return p_value < 1 - self.level

    def estimate(self, metric: Metric, subject: Subject) -> Estimate:
        return self.estimates(metric, Subjects([subject]))[0]

    def estimates(self, metric: Metric, batch: Subjects) -> list[Estimate]:
        """The metric of each subject with its interval, or with the reason that it has no value."""
        if batch.subjects and lacks_truth(metric, batch.subjects[0]):
            return [Estimate(reason="there is no truth to compare with")] * len(batch.subjects)
        metric, batch = batch.narrowed(metric)
        if any(map(strata_of, batch.subjects)):
            with np.errstate(all="ignore"):
                return [
                    sampled_estimate(
                        metric, subject, self.level, beyond_these_rows=self.beyond_these_rows
                    )
                    for subject in batch.subjects
                ]
        values = batch.values(metric)
        undefined = [i for i, value in enumerate(values) if math.isnan(value)]
        estimates: list[Any] = [None] * len(values)
        if len(undefined) < len(values):
            _require_rows(batch)
            intervals = Intervals(self.level, self.method, self.compares)
            with np.errstate(all="ignore"):
                for places, ends in intervals.ends(metric, batch, values):
                    at_places = all_bounded([values[i] for i in places], ends, metric.range)
                    for i, estimate in zip(places, at_places, strict=True):
                        estimates[i] = estimate
        for i in undefined:
            estimates[i] = Estimate(reason=metric.why_undefined(batch.subjects[i]))
        return estimates

    def change(self, metric: Metric, new: Subject, old: Subject) -> Estimate:
        """The metric of some rows less that of other rows."""
        estimator = replace(self, beyond_these_rows=True)
        return subtract(estimator.estimate(metric, new), estimator.estimate(metric, old))

    def readings(self, metric: Metric, subjects: Sequence[Subject]) -> Readings:
        """The metric of each day, with its rows and its sampling variance.

        The variance is read from an interval of one standard error, so it follows the design.
        Where that is withheld it is 0, which takes all of the days' spread for real variation.
        """
        estimator = Estimator(_ONE_STANDARD_ERROR, beyond_these_rows=True)
        estimates = estimator.estimates(metric, Subjects(subjects))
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
        of_model, of_baseline = values
        bottom, top = metric.range
        span = top - bottom
        with np.errstate(all="ignore"):
            if isinstance(paired, Paired) and paired.tallies.strata:
                return sampled_difference(metric, paired, label, self.level)
            ends = _DIFFERENCES[type(paired)](metric, paired, label, self.level)
        return all_bounded([of_model - of_baseline], ends, (-span, span))[0]

    def mcnemar(self, cells: Cells[Triple], method: McNemarMethod = "exact") -> float:
        """The two-sided p-value for "the two models are right equally often"."""
        with np.errstate(all="ignore"):
            if cells.strata:
                return sampled_mcnemar(cells.strata)
            return Discordant.in_accuracy(cells, self.level).p_value(method)

    def auc_difference(self, new: Scores, old: Scores, pairs: ScorePairs) -> tuple[Estimate, float]:
        """The model's ROC AUC less the baseline's, and DeLong's two-sided p-value for it."""
        with np.errstate(all="ignore"):
            return delong_test(new, old, pairs, self.level)

    def exceeds(self, metric: Metric, first: Any, second: Any) -> bool:
        """Whether a proportion is higher in the first rows than in the second, by Fisher's test.

        A side may lack the few bad clusters by chance, and then look as if its rows were
        independent. So neither is worth more than its share of both together.
        """
        if strata_of(first):
            return self.change(metric, first, second).low > 0
        first_rate: Any = metric.value_of(first)
        second_rate: Any = metric.value_of(second)
        first_size, second_size = (
            self.effective_rows(metric, first),
            self.effective_rows(metric, second),
        )
        if first.tallies.blocks:
            pooled_size = self.effective_rows(metric, first.merge([first, second]))
            size_per_weight = pooled_size / (first_rate.whole + second_rate.whole)
            first_size = min(first_size, size_per_weight * first_rate.whole)
            second_size = min(second_size, size_per_weight * second_rate.whole)
        p_value = fisher(
            first_rate * first_size, first_size, second_rate * second_size, second_size
        )
        return self.rejects(p_value)

    def effective_rows(self, metric: Metric, subject: Counts | Matrix) -> float:
        """How many independent rows without weights would pin a proportion down as well."""
        with np.errstate(all="ignore"):
            sides = sides_of(metric, subject)
            return float((effective_size(sides) / cluster_effects(sides, self.level))[0])

    def majority_test(self, matrix: Matrix) -> float:
        """The one-sided p-value for "accuracy is no more than the no-information rate"."""
        if matrix.tallies.strata:
            return self.guessing_p_value(matrix)
        share_right = accuracy.value_of(matrix)
        if math.isnan(share_right):
            return math.nan
        _require_rows(Subjects([matrix]))
        size = self.effective_rows(accuracy, matrix)
        return at_least(share_right * size, size, no_information_rate(matrix))

    def homogeneity_p_value(
        self, first: Mapping[Label, float], second: Mapping[Label, float], design: Matrix
    ) -> float:
        """The p-value for "both have the same mix of classes", with rows like those of `design`."""
        return homogeneity(first, second, self.effective_rows(accuracy, design) / design.total)

    def guessing_p_value(self, matrix: Matrix) -> float:
        """McNemar's test against always guessing the commonest class, or 1 if that does better."""
        if not matrix.total:
            return math.nan
        _require_rows(Subjects([matrix]))
        guess = commonest(matrix)
        return self.lead_p_value(matrix.tallies.regroup(lambda pair: (*pair, guess)))

    def lead_p_value(self, cells: Cells[Triple]) -> float:
        """McNemar's p-value if the model is right more often than the baseline, and else 1."""
        with np.errstate(all="ignore"):
            discordant = Discordant.in_accuracy(cells, self.level)
        return self.mcnemar(cells) if discordant.share > 0.5 else 1.0

    def band_rates(self, ranking: Ranking, starts: Ints) -> list[Estimate]:
        """The share of positives in each band. `starts` are places in `ranking.scores`."""
        weights = np.add.reduceat(ranking.weights, starts, axis=1)
        squares = np.add.reduceat(ranking.squares, starts, axis=1)
        rates = weights[0] / weights.sum(axis=0)

        def residuals(scores: Floats) -> Floats:
            bands = np.maximum(np.searchsorted(ranking.scores[starts], scores, "right") - 1, 0)
            return np.array([1 - rates[bands], -rates[bands]])

        with np.errstate(all="ignore"):
            sizes = effective_size(FewCells(weights, squares, None, (True, True)))
            sizes = sizes / effect_on_mean(ranking, residuals, self.level)
            low, high = PROPORTION_METHODS[self.method](rates * sizes, sizes, self.level)
        return all_bounded(rates.tolist(), Ends(low, high, self.method), (0, 1))

    def class_bins(self, rankings: Rankings, among: float) -> list[OffBin]:
        """The bins in which a class's probability is off, as one test `among` so many."""
        with np.errstate(all="ignore"):
            return list(bins_that_are_off(rankings, self.level, self.corrected_for(among).level))

    def error_if_calibrated(self, confidence: Confidence) -> float:
        with np.errstate(all="ignore"):
            return error_if_calibrated(confidence, self.level)

    def design_effect(self, metric: Metric, subject: Counts | Matrix) -> float | None:
        """A proportion's variance with its clusters over that without; None if not measurable."""
        sides = sides_of(metric, subject)
        return measured_design_effect(sides) if sides.blocks else None


def _require_rows(batch: Subjects) -> None:
    if not batch.rows_are_known:
        raise InputError(
            "These counts are not whole, and do not say how many rows lie behind them, so they "
            "have no interval. Count the rows with weights= instead."
        )

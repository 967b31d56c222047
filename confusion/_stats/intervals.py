"""Which method makes the interval, for each kind of metric and of subject."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from confusion._base.numeric import Floats, np
from confusion._counts.matrix import Matrix
from confusion._metrics.arithmetic import is_proportion
from confusion._metrics.curves import average_precision, roc_auc
from confusion._metrics.multilabel import hamming_loss
from confusion._metrics.overlap import f1, jaccard
from confusion._metrics.probabilities import brier
from confusion._metrics.types import Metric
from confusion._stats import dirichlet
from confusion._stats.auc_intervals import average_ends
from confusion._stats.binomial import clopper_pearson, wilson
from confusion._stats.calibration import calibration_ends
from confusion._stats.estimate import Ends, no_ends
from confusion._stats.few_cells import FewCells
from confusion._stats.labelsets import average_over_labels
from confusion._stats.means import mean_ends
from confusion._stats.proportions import (
    cluster_effects,
    effective_size,
    membership,
    sides_of_matrices,
    with_a_heavy_row,
)
from confusion._stats.score_intervals import ends_of_scores, method_of
from confusion._stats.subjects import Subjects, has_many_classes

PROPORTION_METHODS = {"wilson": wilson, "clopper-pearson": clopper_pearson}
# The forms of metric whose intervals are made for one subject at a time, and their methods' names.
_METHOD_BY_FORM = {
    "row mean": "score",
    "calibration": "binned",
    "ranking": "influence",
    "ranking average": "influence-average",
}


class Intervals(NamedTuple):
    """Makes the ends of intervals, with the settings of an `Estimator`."""

    level: float
    proportion_method: str
    compares: bool

    def ends(
        self, metric: Metric, batch: Subjects, values: Sequence[float]
    ) -> Iterator[tuple[Sequence[int], Ends]]:
        """Some places in the batch and their intervals, until each defined value has one."""
        everywhere = range(len(values))
        defined = [i for i in everywhere if not math.isnan(values[i])]
        if metric.form == "ranking average" and metric.inner not in (roc_auc, average_precision):
            for i in defined:
                yield [i], no_ends("influence-average", "no method is known for this average")
        elif metric.form in _METHOD_BY_FORM:
            pairs = [self._of_one_subject(metric, batch.subjects[i], values[i]) for i in defined]
            low, high = np.array(pairs).T
            method = method_of(metric) if metric.form == "ranking" else _METHOD_BY_FORM[metric.form]
            yield defined, Ends(low, high, method)
        elif batch.holds == "label sets":
            for i in defined:
                yield [i], average_over_labels(metric, batch.subjects[i], self.level)
        elif batch.holds == "four counts":
            yield everywhere, self._of_counts(metric, batch.few_cells)
        elif any(map(is_proportion, values)):
            sides = sides_of_matrices(metric, batch.subjects, values)
            yield everywhere, self._of_proportions(sides)
        else:
            for places, part in batch.by_class_count:
                yield places, self._of_matrices(metric, part)

    def _of_one_subject(self, metric: Metric, subject: Any, value: float) -> tuple[float, float]:
        if metric.form == "calibration":
            return calibration_ends(subject, value, self.level)
        if metric.form == "ranking":
            return ends_of_scores(metric, subject, value, self.level)
        if metric.form == "ranking average":
            return average_ends(metric, subject, value, self.level)
        return self._of_a_row_mean(metric, subject)

    def _of_a_row_mean(self, metric: Metric, subject: Any) -> tuple[float, float]:
        class_count = len(subject.classes.labels)
        limits = metric.range
        if metric == brier and class_count == 2:  # it is then the error of one class alone
            limits = (0, 1)
        step = 1 / class_count if metric == hamming_loss else None
        return mean_ends(metric.mean_of(subject), limits, step, self.level)

    def _of_matrices(self, metric: Metric, batch: Subjects) -> Ends:
        """The batch is a part of `Subjects.by_class_count`, so its first matrix speaks for all."""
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
        members = membership(metric)
        if members is None:
            return self._of_two_classes(metric, cells)
        sides = with_a_heavy_row(cells, members)
        if cells.weights.all():
            return self._of_proportions(sides)
        in_denominator = members.sum(axis=0)[:, None]
        unseen_row_weights = in_denominator * (cells.weights == 0) * cells.row_weights
        return self._of_proportions(sides, unseen_row_weights.max(axis=0))

    def _of_proportions(self, sides: FewCells, heaviest_unseen: Floats | float = 0) -> Ends:
        wholes = sides.weights.sum(axis=0)
        effects = cluster_effects(sides, self.level)
        if self.compares and sides.blocks:  # a group that lacks bad clusters may just be lucky
            mean_effect = np.nansum(effects * wholes) / wholes.sum()
            effects = np.maximum(effects, mean_effect)
        size = effective_size(sides, heaviest_unseen) / effects
        part = np.minimum(sides.weights[0] * (size / wholes), size)
        low, high = PROPORTION_METHODS[self.proportion_method](part, size, self.level)
        return Ends(low, high, self.proportion_method)

    def _of_two_classes(
        self, metric: Metric, cells: FewCells, matrices: Sequence[Matrix] = ()
    ) -> Ends:
        statistic = dirichlet.statistic_of(metric, cells, matrices)
        low, high = dirichlet.ends(cells, statistic, self.level)
        return Ends(low, high, "dirichlet")

"""Intervals over several labels a row, where the row is the unit and its labels go together.

The methods are ours. benchmarks/multilabel.py simulates their coverage and their false alarms.
"""

import math
from dataclasses import replace
from typing import Any

from confusion._base.labels import Label
from confusion._base.numeric import np
from confusion._base.sums import summed
from confusion._counts.cells import Cells
from confusion._counts.counts import Counts, unchecked
from confusion._counts.labelsets import BASELINE, PREDICTED, LabelSets, PairedSets
from confusion._counts.matrix import YES_OR_NO, Matrix
from confusion._counts.mean import Mean
from confusion._counts.paired import Paired
from confusion._metrics.accuracy import accuracy
from confusion._metrics.arithmetic import uses_negatives
from confusion._metrics.averages import micro
from confusion._metrics.composite import value_of_row
from confusion._metrics.multilabel import subset_accuracy
from confusion._metrics.types import Metric
from confusion._stats.estimate import Ends, no_ends, z_for
from confusion._stats.few_cells import FewCells
from confusion._stats.jackknife import Jackknife
from confusion._stats.leave_one_out import LeaveOneOut, Units
from confusion._stats.means import cluster_effect
from confusion._stats.paired import (
    Discordant,
    difference_by_jackknife,
    difference_ends,
    held_to_sign_test,
)

_STEP = 1e-6  # of a finite difference, as a share of the rows
# The most by which a macro average's covariance within rows is multiplied.
_MOST_FOR_RARE_LABELS = 1.6  # chosen by benchmarks/multilabel.py
_UNEVEN = "the labels are known in different rows"


class _LabelJackknife(Jackknife):
    """A jackknife whose units are single labels of rows.

    Leaving out a label leaves its row behind, as a true negative. That makes a statistic drift as
    if there were more rows. The drift is no bias, and a block that is left out takes its rows with
    it, so the drift is taken off both.
    """

    def __init__(
        self, entries: Matrix | Paired, rows: Cells[Any], known_rows: float, level: float
    ) -> None:
        """`known_rows` is the weight of the rows in which a label is known, on average."""
        super().__init__([entries], level)  # type: ignore[arg-type]
        self._known_rows = known_rows
        blocks = entries.tallies.blocks
        if rows.blocks and blocks:
            by_block = summed(
                (block % 2**blocks.bits, weight)
                for (_, block), weight in rows.blocks.weights.items()
            )
            weights = np.array([by_block.get(block, 0) for block in blocks.places])
            self._block_shares = weights / rows.total().weight

    def leave_out(self, metric: Metric, units: Units) -> LeaveOneOut:
        result = super().leave_out(_among_rows(metric, self._known_rows), units)
        fewer_rows = self._known_rows / (1 + _STEP)
        with_fewer_rows = super().leave_out(_among_rows(metric, fewer_rows), units)
        drift = (with_fewer_rows.value - result.value) / _STEP
        falls = result.falls
        if units is self.cells.blocks:
            falls = falls - drift * self._block_shares
        return result._replace(falls=falls, bias=result.bias - drift)


def average_over_labels(metric: Metric, sets: LabelSets, level: float) -> Ends:
    """The interval of a micro, macro or weighted average over the labels."""
    if not sets.outcomes.weights or not metric.sums_classes:
        return Ends(np.array([np.nan]), np.array([np.nan]), "jackknife")
    if _is_too_uneven(metric, sets):
        return no_ends("jackknife", _UNEVEN)
    jackknife = _LabelJackknife(sets.as_matrix, sets.tallies, _known_rows(sets), level)
    return jackknife.ends(metric, "jackknife", _covariance_within_rows(metric, sets, jackknife))


def _covariance_within_rows(metric: Metric, sets: LabelSets, jackknife: Jackknife) -> float:
    """The variance that the jackknife misses, by taking the labels of one row as independent.

    The counts say how many tp, fp and fn each row has, but not of which labels. So each of the
    three gets its typical slope, and the variance by rows is set against that by single labels.
    """
    cells = jackknife.cells
    is_actual, is_predicted = cells.is_class[cells.slots]
    outcomes = (is_actual & is_predicted, ~is_actual & is_predicted, is_actual & ~is_predicted)
    weighted_slopes = jackknife.slopes(metric) * cells.squares * cells.real
    squares = np.array([cells.squares @ (outcome & cells.real) for outcome in outcomes])
    slope_sums = np.array([weighted_slopes @ outcome for outcome in outcomes])
    typical_slopes = np.nan_to_num(slope_sums / squares)

    of_rows = Mean.of(sets.tallies, lambda sizes: float(typical_slopes @ sizes))
    variance_by_rows = of_rows.variance * of_rows.weight**2
    squares_by_labels = squares @ typical_slopes**2
    mean_slope = of_rows.total / (cells.weights @ cells.real)
    variance_by_labels = squares_by_labels - (cells.squares @ cells.real) * mean_slope**2
    covariance = variance_by_rows - variance_by_labels

    if metric.plain_mean and covariance > 0:
        # The typical slope is exact for labels of one size. Otherwise the mean leans on the rare
        # ones, which go together more than the typical label does.
        exact_squares = (weighted_slopes**2 / cells.squares) @ cells.real
        unevenness = np.nan_to_num(exact_squares / squares_by_labels)
        covariance *= float(np.clip(unevenness, 1, _MOST_FOR_RARE_LABELS))
    return float(covariance)


def _known_rows(sets: LabelSets) -> float:
    """The weight of the rows in which a label is known, on average over the labels."""
    return sets.total - sets.unknown.total().weight / max(len(sets.labels), 1)


def _is_too_uneven(metric: Metric, sets: LabelSets) -> bool:
    """Whether the metric needs each label's own number of rows, and those numbers differ.

    The jackknife gives all labels the same rows, which a micro average does not mind.
    """
    return bool(sets.unknown.weights) and metric.maker is not micro and uses_negatives(metric.term)


def _among_rows(metric: Metric, rows: float) -> Metric:
    """The metric with each label's true negatives taken as the rest of so many `rows`.

    In the jackknife's matrix they would be the other labels' entries.
    """

    def term(c: Counts) -> tuple[float, ...]:
        return metric.term(unchecked(c.tp, c.fp, c.fn, np.maximum(rows - c.tp - c.fp - c.fn, 1e-9)))

    return replace(metric, term=term)


def difference_over_labels(
    metric: Metric, paired: PairedSets, label: Label | None, level: float
) -> Ends:
    """The interval of the model's metric less the baseline's; of one `label`, if there is one."""
    if label is not None:
        cells = paired.by_class.get(label)
        if not cells:  # every row is a true negative of both models
            cells = paired.tallies.regroup(lambda _: (False, False, False))
        return difference_ends(metric, Paired(YES_OR_NO, cells), True, level)
    if metric == subset_accuracy:
        return difference_ends(accuracy, paired.of_rows, None, level)
    if metric.form == "row mean":
        return _difference_of_row_means(metric, paired, level)
    if _is_too_uneven(metric, paired.predicted):
        return no_ends("paired-jackknife", _UNEVEN)
    entries = paired.as_paired
    if not entries.tallies.blocks:
        entries = Paired(entries.classes, _inflated(entries.tallies, _effect_of_rows(paired)))
    jackknife = _LabelJackknife(entries, paired.tallies, _known_rows(paired.predicted), level)
    return difference_by_jackknife(metric, jackknife, level)


def _effect_of_rows(paired: PairedSets) -> float:
    """The design effect of rows, as clusters of the labels on which the models differ."""
    keys = sorted(paired.tallies.weights)  # the model's tp, fp and fn, and then the baseline's
    _, _, squares_by_key = paired.tallies.layers
    squares = np.array([squares_by_key[key] for key in keys], float)
    errors_saved = np.array(keys, float) @ [0, -1, -1, 0, 1, 1]
    errors_saved -= squares @ errors_saved / squares.sum()

    def models_differ(key: tuple[Label, int]) -> bool:
        _, marks = key
        return bool(marks & PREDICTED) != bool(marks & BASELINE)

    if_independent = paired.marks.total(models_differ).squares
    return max(float(squares @ errors_saved**2) / (if_independent or math.inf), 1)


def _inflated(cells: Cells[Any], effect: float) -> Cells[Any]:
    """The same cells with `effect` times the variance."""
    weights, rows, squares = cells.layers
    return Cells(weights, rows, {key: square * effect for key, square in squares.items()})


def _difference_of_row_means(metric: Metric, paired: PairedSets, level: float) -> Ends:
    """A normal interval, from each row's part in the model's mean less that in the baseline's."""
    model_mean, baseline_mean = metric.mean_of(paired.predicted), metric.mean_of(paired.baseline)
    total = paired.predicted.total

    def linearised(mean: Mean, sizes: tuple[int, ...]) -> float:
        """A row's value, scaled so that a mean that skips some rows becomes one over all."""
        value = value_of_row(metric, paired.predicted.row_counts(sizes))
        if value is None:
            return mean.value
        return mean.value + (value - mean.value) * total / mean.weight

    def gain(key: tuple[int, ...]) -> float:
        return linearised(model_mean, key[:3]) - linearised(baseline_mean, key[3:])

    mean_gain = Mean.of(paired.tallies, gain)
    keys = sorted(paired.tallies.weights)
    gains = np.array([gain(key) if key[:3] != key[3:] else 0.0 for key in keys])

    # One made-up row has the largest gain that was seen or, if there was none, that of one label.
    made_up_gain = np.abs(gains).max(initial=0) or 1 / max(len(paired.classes.labels), 1)
    variance = mean_gain.variance + (made_up_gain * mean_gain.squares / total**2) ** 2
    reach = z_for(level) * np.sqrt([variance * cluster_effect(mean_gain, level)])
    ends = Ends(mean_gain.value - reach, mean_gain.value + reach, "paired-rows")
    discordant = Discordant.of(FewCells.of_cells(paired.tallies, keys), gains, level)
    return held_to_sign_test(ends, discordant, level)

"""Intervals over several labels a row, where the row is the unit and its labels go together."""

import math
from dataclasses import replace
from typing import Any

from confusion._base.labels import Label
from confusion._base.numeric import Floats, np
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
from confusion._stats.class_sums import LeaveOneOut
from confusion._stats.estimate import Ends, withheld, z_for
from confusion._stats.few_cells import FewCells
from confusion._stats.jackknife import Jackknife
from confusion._stats.many_cells import Units
from confusion._stats.means import cluster_effect
from confusion._stats.paired import Discordant, difference_ends, of_many_classes, within_evidence

_STEP = 1e-6
_MOST_FOR_RARE_LABELS = 1.6  # chosen by benchmarks/multilabel.py


class _OverLabels(Jackknife):
    """Its units are the labels of rows. Leaving one out leaves its row, as a true negative.

    That makes a statistic drift, which is no bias, and which leaving out a block would not.
    """

    def __init__(
        self, entries: Matrix | Paired, rows: Cells[Any], known: float, level: float
    ) -> None:
        """`known` is the weight of the rows in which a label is known, on average."""
        super().__init__([entries], level)  # type: ignore[arg-type]
        self._total, whole = known, rows.total().weight
        if rows.blocks and (blocks := entries.tallies.blocks):
            own = summed((b % 2**blocks.bits, n) for (_, b), n in rows.blocks.weights.items())
            self._shares = np.array([own.get(block, 0) for block in blocks.places]) / whole

    def leave_out(self, metric: Metric, units: Units) -> LeaveOneOut:
        left, with_fewer_rows = (
            Jackknife.leave_out(self, _among_rows(metric, self._total / more), units)
            for more in (1, 1 + _STEP)
        )
        drift = (with_fewer_rows.value - left.value) / _STEP
        falls = left.falls - drift * self._shares if units is self.cells.blocks else left.falls
        return left._replace(falls=falls, bias=left.bias - drift)


def average_over_labels(metric: Metric, sets: LabelSets, level: float) -> Ends:
    """The jackknife takes each label of a row as a unit. What they share is then added."""
    if not sets.outcomes.weights or not metric.sums_classes:
        return Ends(np.array([np.nan]), np.array([np.nan]), "jackknife")
    if _is_too_uneven(metric, sets):
        return _without_interval("jackknife")
    jackknife = _OverLabels(sets.as_matrix, sets.tallies, _known_rows(sets), level)
    cells = jackknife.cells
    actual, predicted = cells.is_class[cells.slots]
    gains = jackknife.slopes(metric) * cells.squares * cells.real
    sides = (actual & predicted, ~actual & predicted, actual & ~predicted)
    typical = np.nan_to_num(
        [gains @ side / (cells.squares @ (side & cells.real)) for side in sides]
    )
    of_rows = Mean.of(sets.tallies, lambda sizes: float(typical @ sizes))
    apart = np.array([cells.squares @ (side & cells.real) for side in sides]) @ typical**2
    drift = (cells.squares @ cells.real) * (of_rows.total / (cells.weights @ cells.real)) ** 2
    shared = of_rows.variance * of_rows.weight**2 - (apart - drift)  # the jackknife's is centred
    if metric.plain_mean and shared > 0:
        # The typical weight is exact for labels of one size. Otherwise the mean leans on the rare
        # ones, which go together more than the typical label does.
        exact = (gains**2 / cells.squares) @ cells.real
        shared *= float(np.clip(np.nan_to_num(exact / apart), 1, _MOST_FOR_RARE_LABELS))
    return jackknife.ends(metric, "jackknife", float(shared))


def _known_rows(sets: LabelSets) -> float:
    return sets.total - sets.unknown.total().weight / max(len(sets.labels), 1)


def _is_too_uneven(metric: Metric, sets: LabelSets) -> bool:
    """The jackknife gives all labels the same rows, which a micro average does not mind."""
    is_pooled = bool(metric.recipe and metric.recipe[0] is micro)
    return bool(sets.unknown.weights) and not is_pooled and uses_negatives(metric.term)


def _without_interval(method: str) -> Ends:
    reason = "the labels are known in different rows"
    return Ends(np.zeros(1), np.zeros(1), method, {0: withheld(reason)})


def _among_rows(metric: Metric, rows: float) -> Metric:
    """A label's true negatives are the other rows, and not the other labels' entries."""

    def term(c: Counts) -> tuple[float, ...]:
        return metric.term(unchecked(c.tp, c.fp, c.fn, np.maximum(rows - c.tp - c.fp - c.fn, 1e-9)))

    return replace(metric, term=term)


def _arrays(cells: Cells[Any]) -> tuple[Floats, Floats]:
    keys = sorted(cells.weights)
    return np.array(keys, float), np.array([cells.layers[2][key] for key in keys], float)


def difference_over_labels(
    metric: Metric, paired: PairedSets, label: Label | None, level: float
) -> Ends:
    if label is not None:
        own = paired.by_class.get(label) or paired.tallies.regroup(lambda _: (False,) * 3)
        return difference_ends(metric, Paired(YES_OR_NO, own), True, level)
    if metric == subset_accuracy:
        return difference_ends(accuracy, paired.of_rows, None, level)
    if metric.form == "row mean":
        return _of_rows(metric, paired, level)
    if _is_too_uneven(metric, paired.predicted):
        return _without_interval("paired-jackknife")
    entries = paired.as_paired
    if not entries.tallies.blocks:
        entries = Paired(entries.classes, _fewer(entries.tallies, _shared_by_rows(paired)))
    jackknife = _OverLabels(entries, paired.tallies, _known_rows(paired.predicted), level)
    return of_many_classes(metric, jackknife, level)


def _shared_by_rows(paired: PairedSets) -> float:
    """How many of the labels on which the models differ are worth one that stands alone."""
    sizes, squares = _arrays(paired.tallies)
    lead = sizes @ [0, -1, -1, 0, 1, 1]
    lead -= squares @ lead / squares.sum()
    differ = paired.marks.total(lambda key: bool(key[1] & PREDICTED) != bool(key[1] & BASELINE))
    return max(float(squares @ lead**2) / (differ.squares or math.inf), 1)


def _fewer(cells: Cells[Any], effect: float) -> Cells[Any]:
    weights, rows, squares = cells.layers
    return Cells(weights, rows, {key: n * effect for key, n in squares.items()})


def _of_rows(metric: Metric, paired: PairedSets, level: float) -> Ends:
    """Of each row's pull on the model's mean, less its pull on the baseline's."""
    models = [(each, metric.mean_of(each)) for each in (paired.predicted, paired.baseline)]
    total = paired.predicted.total

    def gain(key: tuple[int, ...]) -> float:
        values = (value_of_row(metric, models[0][0].row_counts(key[at : at + 3])) for at in (0, 3))
        new, old = (
            mean.value + (0 if x is None else (x - mean.value) * total / mean.weight)
            for x, (_, mean) in zip(values, models, strict=True)
        )
        return new - old

    mean, keys = Mean.of(paired.tallies, gain), sorted(paired.tallies.weights)
    gains = np.array([gain(key) * (key[:3] != key[3:]) for key in keys])
    one_more = np.abs(gains).max(initial=0) or 1 / max(len(paired.classes.labels), 1)
    variance = mean.variance + (one_more * mean.squares / total**2) ** 2
    reach = z_for(level) * np.sqrt([variance * cluster_effect(mean, level)])
    ends = Ends(mean.value - reach, mean.value + reach, "paired-rows")
    return within_evidence(
        ends, Discordant.of(FewCells.of_cells(paired.tallies, keys), gains, level), level
    )

"""Intervals over several labels a row, where the row is the unit and its labels go together."""

import math
from dataclasses import replace
from typing import Any

from confusion._base.labels import Label
from confusion._base.numeric import Floats, np
from confusion._counts.cells import Cells
from confusion._counts.counts import Counts, unchecked
from confusion._counts.labelsets import BASELINE, PREDICTED, LabelSets, PairedSets
from confusion._counts.matrix import YES_OR_NO
from confusion._counts.mean import Mean
from confusion._counts.paired import Paired
from confusion._metrics.accuracy import accuracy
from confusion._metrics.more_types import RowsMetric
from confusion._metrics.multilabel import subset_accuracy
from confusion._metrics.types import Metric, SumMetric
from confusion._stats.estimate import Ends, z_for
from confusion._stats.few_cells import FewCells
from confusion._stats.jackknife import Jackknife
from confusion._stats.means import cluster_effect
from confusion._stats.paired import Discordant, difference_ends, of_many_classes, within_evidence


def average_over_labels(metric: Metric, sets: LabelSets, level: float) -> Ends:
    """The jackknife takes each label of a row as a unit. What they share is then added."""
    if not sets._outcomes.weights or not isinstance(metric, SumMetric):
        return Ends(np.array([np.nan]), np.array([np.nan]), "jackknife")
    jackknife, among_rows = Jackknife([sets.as_matrix], level), _among_rows(metric, sets.total)
    cells = jackknife.cells
    actual, predicted = cells.is_class[cells.slots]
    gains = jackknife.slopes(among_rows) * cells.squares * cells.real
    sides = (actual & predicted, ~actual & predicted, actual & ~predicted)
    typical = np.nan_to_num(
        [gains @ side / (cells.squares @ (side & cells.real)) for side in sides]
    )
    sizes, squares = _arrays(sets._cells)
    shared = squares @ ((sizes @ typical) ** 2 - sizes @ typical**2)
    return jackknife.ends(among_rows, "jackknife", float(shared))


def _among_rows(metric: SumMetric, rows: float) -> SumMetric:
    """A label's true negatives are the other rows, and not the other labels' entries."""

    def term(c: Counts) -> tuple[float, ...]:
        return metric._term(
            unchecked(c.tp, c.fp, c.fn, np.maximum(rows - c.tp - c.fp - c.fn, 1e-9))
        )

    return replace(metric, _term=term)


def _arrays(cells: Cells[Any]) -> tuple[Floats, Floats]:
    keys = sorted(cells.weights)
    return np.array(keys, float), np.array([cells.layers[2][key] for key in keys], float)


def difference_over_labels(
    metric: Metric, paired: PairedSets, label: Label | None, level: float
) -> Ends:
    if label is not None:
        own = paired._by_class.get(label) or paired._cells.regroup(lambda _: (False,) * 3)
        return difference_ends(metric, Paired(YES_OR_NO, own), True, level)
    if metric == subset_accuracy:
        return difference_ends(accuracy, paired._of_rows, None, level)
    if isinstance(metric, RowsMetric):
        return _of_rows(metric, paired, level)
    assert isinstance(metric, SumMetric)
    entries = paired.as_paired
    if not entries._cells.blocks:
        entries = Paired(entries._classes, _fewer(entries._cells, _shared_by_rows(paired)))
    return of_many_classes(_among_rows(metric, paired.predicted.total), entries, level)


def _shared_by_rows(paired: PairedSets) -> float:
    """How many of the labels on which the models differ are worth one that stands alone."""
    sizes, squares = _arrays(paired._cells)
    lead = sizes @ [0, -1, -1, 0, 1, 1]
    lead -= squares @ lead / squares.sum()
    differ = paired._marks.total(lambda key: bool(key[1] & PREDICTED) != bool(key[1] & BASELINE))
    return max(float(squares @ lead**2) / (differ.squares or math.inf), 1)


def _fewer(cells: Cells[Any], effect: float) -> Cells[Any]:
    weights, rows, squares = cells.layers
    return Cells(weights, rows, {key: n * effect for key, n in squares.items()})


def _of_rows(metric: RowsMetric, paired: PairedSets, level: float) -> Ends:
    """Of each row's pull on the model's mean, less its pull on the baseline's."""
    models = [(each, metric._mean(each)) for each in (paired.predicted, paired.baseline)]
    total = paired.predicted.total

    def gain(key: tuple[int, ...]) -> float:
        values = (metric._of_row(models[0][0].row_counts(key[at : at + 3])) for at in (0, 3))
        new, old = (
            mean.value + (0 if x is None else (x - mean.value) * total / mean.weight)
            for x, (_, mean) in zip(values, models, strict=True)
        )
        return new - old

    mean, keys = Mean.of(paired._cells, gain), sorted(paired._cells.weights)
    gains = np.array([gain(key) * (key[:3] != key[3:]) for key in keys])
    one_more = np.abs(gains).max(initial=0) or 1 / max(len(paired._classes.labels), 1)
    variance = mean.variance + (one_more * mean.squares / total**2) ** 2
    reach = z_for(level) * np.sqrt([variance * cluster_effect(mean, level)])
    ends = Ends(mean.value - reach, mean.value + reach, "paired-rows")
    return within_evidence(
        ends, Discordant.of(FewCells.of_cells(paired._cells, keys), gains, level), level
    )

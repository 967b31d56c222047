"""Metrics of rows that have several labels. Each is a function of one row's four counts."""

from confusion._counts.counts import Counts
from confusion._metrics.arithmetic import ratio
from confusion._metrics.composite import RowsMetric
from confusion._metrics.define import UNIT, kind_metric
from confusion._metrics.needs import LABEL_SETS


@kind_metric(RowsMetric, LABEL_SETS, "row mean",
             formula="rows with no label missed or wrong / n", better="higher",
             range=UNIT, percent=True, aliases=("exact_match",))  # fmt: skip
def subset_accuracy(row: Counts, /) -> float:
    """The share of rows whose whole set of labels is right."""
    return row.fp + row.fn == 0


@kind_metric(RowsMetric, LABEL_SETS, "row mean",
             formula="(fp + fn of all labels) / (n · labels)", better="lower",
             range=UNIT, percent=True, undefined_when="there are no rows or labels")  # fmt: skip
def hamming_loss(row: Counts, /) -> float:
    """The share of all yes-or-no decisions, one for each label of each row, that is wrong."""
    return ratio(row.fp + row.fn, row.total)

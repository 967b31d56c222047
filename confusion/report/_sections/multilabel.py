"""Each label's four counts, how many labels rows have, and how well each label is ranked."""

from collections.abc import Iterator

from confusion._base.sums import add_up
from confusion._base.text import amount, fixed
from confusion._counts.labelsets import LabelSets, Sizes
from confusion._counts.mean import Mean
from confusion._features.classes.confusions import worst_first
from confusion._result.evaluation import Evaluation
from confusion.report._sections.class_aucs import rankings_table
from confusion.report._sections.matrix import shade
from confusion.report._table import Cell, Column, RowLimits, Table, count_cell

_MOST_IN_A_ROW = 5  # labels, past which rows are counted together


def multilabel_tables(ev: Evaluation, limits: RowLimits) -> list[Table]:
    if not ev.rows.counted:
        return []
    shown = worst_first(ev.classes)[: limits.classes]
    left_out = limits.left_out(len(shown), len(ev.classes), "labels")
    rows = [
        [Cell(ev.phrases.name(result.label)), *map(count_cell, result.counts.as_tuple)]
        for result in shown
    ]
    titles = {"TP": "found", "FP": "false alarms", "FN": "missed", "TN": "correctly left off"}
    columns = [
        Column("Label", "name", 2),
        *(Column(title, sub=sub) for title, sub in titles.items()),
    ]
    return [
        Table(columns, rows, "Each label's counts, worst first", notes=left_out),
        _sizes_table(ev, ev.overall.kinds["labelsets"]),
        *rankings_table(ev, limits),
    ]


def _actual_size(sizes: Sizes) -> int:
    tp, _, fn = sizes
    return tp + fn


def _predicted_size(sizes: Sizes) -> int:
    tp, fp, _ = sizes
    return tp + fp


def _capped_sizes(sizes: Sizes) -> tuple[int, int]:
    return min(_actual_size(sizes), _MOST_IN_A_ROW), min(_predicted_size(sizes), _MOST_IN_A_ROW)


def _sizes_table(ev: Evaluation, sets: LabelSets) -> Table:
    """The rows by how many labels they have, and how many they are given."""
    cells = sets.tallies.regroup(_capped_sizes).weights
    largest = max(size for pair in cells for size in pair)
    sizes = range(largest + 1)
    names = [f"{size} or more" if size == _MOST_IN_A_ROW else str(size) for size in sizes]

    def row(actual: int) -> Iterator[Cell]:
        counts = [cells.get((actual, predicted), 0) for predicted in sizes]
        total = add_up(counts)
        yield Cell(names[actual])
        for predicted, count in enumerate(counts):
            yield Cell(amount(count), tone=shade(count / (total or 1), right=actual == predicted))
        yield Cell(amount(total))

    mean_actual = fixed(Mean.of(sets.tallies, _actual_size).value, 2)
    mean_predicted = fixed(Mean.of(sets.tallies, _predicted_size).value, 2)
    lead = (
        f"A row has {mean_actual} labels on average, and is given {mean_predicted}. "
        f"There is no actual label in {ev.phrases.rows(sets.unlabelled.weight)}. A row can have "
        "the right number of labels, and still the wrong ones."
    )
    columns = [Column("Actual ↓ predicted →", "name", 2), *map(Column, names), Column("total")]
    return Table(columns, [list(row(size)) for size in sizes], "Number of labels in a row", [lead])

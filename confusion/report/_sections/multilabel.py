"""Each label's four counts, how many labels rows have, and each label against the baseline."""

from collections.abc import Iterator

from confusion._base.sums import add_up
from confusion._base.text import amount, decimal
from confusion._counts.labelsets import LabelSets
from confusion._counts.mean import Mean
from confusion._features.classes.confusions import worst_first
from confusion._result.evaluation import Evaluation
from confusion.report._sections.class_aucs import rankings_table
from confusion.report._sections.matrix import shade
from confusion.report._table import Cell, Column, RowLimits, Table, count_cell

_MOST_IN_A_ROW = 5  # labels, past which rows are counted together


def multilabel_tables(ev: Evaluation, room: RowLimits) -> list[Table]:
    if not ev.rows.counted:
        return []
    shown = worst_first(ev.classes)[: room.classes]
    left_out = room.left_out(len(shown), len(ev.classes), "labels")
    rows = [[Cell(ev.phrases.name(c.label)), *map(count_cell, c.counts.as_tuple)] for c in shown]
    titles = {"TP": "found", "FP": "false alarms", "FN": "missed", "TN": "cleared"}
    columns = [Column("Label", "name", 2), *(Column(t, sub=sub) for t, sub in titles.items())]
    return [
        Table(columns, rows, "Each label's counts, worst first", notes=left_out),
        _sizes(ev, ev.overall.kinds["labelsets"]),
        *rankings_table(ev, room),
    ]


def _sizes(ev: Evaluation, sets: LabelSets) -> Table:
    actual, predicted = (
        Mean.of(sets.tallies, lambda sizes, i=i: sizes[0] + sizes[i]).value  # type: ignore[misc]
        for i in (2, 1)
    )
    cells = sets.tallies.regroup(
        lambda k: (min(k[0] + k[2], _MOST_IN_A_ROW), min(k[0] + k[1], _MOST_IN_A_ROW))
    ).weights
    sizes = range(max(map(max, cells)) + 1)
    names = [str(n) + (" or more" if n == _MOST_IN_A_ROW else "") for n in sizes]

    def row(a: int) -> Iterator[Cell]:
        counts = [cells.get((a, p), 0) for p in sizes]
        yield Cell(names[a])
        for p, n in enumerate(counts):
            yield Cell(amount(n), tone=shade(n / (add_up(counts) or 1), right=a == p))
        yield Cell(amount(add_up(counts)))

    lead = (
        f"A row has {decimal(actual, 2)} labels on average, and is given {decimal(predicted, 2)}. "
        f"Without any actual label: {ev.phrases.rows(sets.unlabelled.weight)}. The right number "
        "of labels need not be the right labels."
    )
    columns = [Column("Actual ↓ predicted →", "name", 2), *map(Column, names), Column("total")]
    return Table(columns, [list(row(a)) for a in sizes], "Labels a row", [lead])

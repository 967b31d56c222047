"""Each class's AUC beside its F-score."""

import math
from collections.abc import Iterator

from confusion._metrics.curves import roc_auc
from confusion._result.evaluation import Evaluation
from confusion._result.records import ClassResult
from confusion.report._table import (
    Cell,
    Column,
    RowLimits,
    Table,
    dot_cell,
    metric_cells,
    value_cell,
)


def rankings_table(ev: Evaluation, limits: RowLimits) -> Iterator[Table]:
    if ev.scores or not ev.classes or not ev.overall.has(["rankings"]):
        return

    shown = sorted(ev.classes, key=_auc_with_undefined_last)[: limits.classes]
    names = ("average_precision", "f1")
    rows = [
        [
            Cell(ev.phrases.name(result.label)),
            value_cell(result.metrics["roc_auc"], roc_auc, interval=True),
            dot_cell(result.metrics["roc_auc"], roc_auc, line=0.5),
            *metric_cells(ev, result.metrics, names),
        ]
        for result in shown
    ]
    columns = [Column("Class", "name", 1.8), Column("ROC AUC"), Column("", "chart", 1, "0 to 1")]
    yield Table(
        [*columns, *(Column(ev.definitions[name].title) for name in names)],
        rows,
        "How well each class is ranked, worst first",
        ["High AUC with low F1 means that a class is ranked well, but needs another threshold."],
        limits.left_out(len(shown), len(ev.classes), "classes"),
    )


def _auc_with_undefined_last(result: ClassResult) -> float:
    auc = result.metrics["roc_auc"]
    return auc.value if auc.defined else math.inf

"""Each class's AUC beside its F-score."""

from collections.abc import Iterator

from confusion._metrics.curves import roc_auc
from confusion._result.evaluation import Evaluation
from confusion._result.records import ClassResult
from confusion.report._table import Cell, Column, RowLimits, Table, dot_cell, value_cell


def rankings_table(ev: Evaluation, room: RowLimits) -> Iterator[Table]:
    if ev.scores or not ev.classes or not ev.overall.has(["rankings"]):
        return

    def worst(each: ClassResult) -> float:
        auc = each.metrics["roc_auc"]
        return auc.value if auc.defined else 2  # after all the others

    shown, define = sorted(ev.classes, key=worst)[: room.classes], ev.definitions
    names = ("average_precision", "f1")
    rows = [
        [
            Cell(ev.phrases.name(each.label)),
            value_cell(each.metrics["roc_auc"], roc_auc, interval=True),
            dot_cell(each.metrics["roc_auc"], roc_auc, line=0.5),
            *(value_cell(each.metrics[name], define[name], interval=True) for name in names),
        ]
        for each in shown
    ]
    columns = [Column("Class", "name", 1.8), Column("ROC AUC"), Column("", "chart", 1, "0 to 1")]
    yield Table(
        [*columns, *(Column(define[name].title) for name in names)],
        rows,
        "How well each class is ranked, worst first",
        ["A class with a high AUC and a low F1 is ranked well, and cut in the wrong place."],
        room.left_out(len(shown), len(ev.classes), "classes"),
    )

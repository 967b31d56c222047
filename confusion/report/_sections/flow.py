"""The flow of rows from read to counted, by actual class."""

from collections.abc import Mapping

from confusion._base.labels import Label
from confusion._base.sums import add_up, summed
from confusion._base.text import amount, clipped
from confusion._metrics.arithmetic import actual_positives
from confusion._result.evaluation import Evaluation
from confusion.report._table import Cell, Column, RowLimits, Table

_MOST_CLASSES = 5


def flow_tables(ev: Evaluation, room: RowLimits) -> list[Table]:
    if not ev.rows.excluded:
        return []
    has_classes = ev.overall.has(["matrix"])
    counted = {c.label: actual_positives(c.counts.unweighted) for c in ev.classes * has_classes}
    gone = summed(pair for each in ev.rows.excluded for pair in each.by_actual)
    most = sorted(counted, key=lambda k: (k != ev.positive, -gone.get(k, 0)))[:_MOST_CLASSES]
    shown = [label for label in counted if label in most]
    titles = [clipped(ev.phrases.name(label), 24) for label in shown]
    if len(counted) > len(shown):
        titles.append("Other classes")
    if has_classes and add_up([*counted.values(), *gone.values()]) < ev.rows.read:
        titles.append("Not known")

    def row(step: str, rows: float, known: Mapping[Label, float]) -> list[Cell]:
        own = [known.get(label, 0) for label in shown]
        if len(counted) > len(shown):
            own.append(sum(known.values()) - sum(own))
        parts = [rows, *own, rows - sum(known.values())][: 1 + len(titles)]
        return [Cell(step), *(Cell(amount(n)) for n in parts)]

    rows = [
        row("Read", ev.rows.read, summed([*counted.items(), *gone.items()])),
        *(row(f"Left out: {e.reason}", e.rows, dict(e.by_actual)) for e in ev.rows.excluded),
        row("Counted", ev.rows.counted, counted),
    ]
    columns = [
        Column("Rows", "name", 3.5),
        Column("All"),
        *(Column(t, sub="actual") for t in titles),
    ]
    note = "A row that could be left out for several reasons is under one of them."
    return [Table(columns, rows, notes=[note] if len(ev.rows.excluded) > 1 else [])]

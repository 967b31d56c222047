"""The flow of rows from read to counted, by actual class."""

from collections.abc import Mapping

from confusion._base.labels import Label
from confusion._base.sums import add_up, summed
from confusion._base.text import amount
from confusion._metrics.arithmetic import actual_positives
from confusion._result.evaluation import Evaluation
from confusion.report._table import Cell, Column, RowLimits, Table

_MOST_CLASSES = 5


def flow_tables(ev: Evaluation, limits: RowLimits) -> list[Table]:
    if not ev.rows.lost:
        return []
    has_classes = ev.overall.has(["matrix"])
    counted: dict[Label, float] = {}
    if has_classes:
        counted = {
            result.label: actual_positives(result.counts.unweighted) for result in ev.classes
        }
    left_out = summed(pair for excluded in ev.rows.excluded for pair in excluded.by_actual)
    shown = _classes_to_show(ev, counted, left_out)
    has_others = len(counted) > len(shown)
    has_unknown = has_classes and add_up([*counted.values(), *left_out.values()]) < ev.rows.read

    def row(step: str, total: float, by_class: Mapping[Label, float]) -> list[Cell]:
        counts = [by_class.get(label, 0) for label in shown]
        if has_others:
            counts.append(sum(by_class.values()) - sum(counts))
        if has_unknown:
            counts.append(total - sum(by_class.values()))
        return [Cell(step), *(Cell(amount(count)) for count in (total, *counts))]

    rows = [row("Read", ev.rows.read, summed([*counted.items(), *left_out.items()]))]
    for excluded in ev.rows.excluded:
        rows.append(row(f"Left out: {excluded.reason}", excluded.rows, dict(excluded.by_actual)))
    rows.append(row("Counted", ev.rows.counted, counted))

    titles = [ev.phrases.name(label) for label in shown]
    if has_others:
        titles.append("Other classes")
    if has_unknown:
        titles.append("Not known")
    columns = [
        Column("Rows", "name", 3.5),
        Column("All"),
        *(Column(title, sub="actual") for title in titles),
    ]
    note = "A row that could be left out for several reasons is under one of them."
    return [Table(columns, rows, notes=[note] if len(ev.rows.excluded) > 1 else [])]


def _classes_to_show(
    ev: Evaluation, counted: Mapping[Label, float], left_out: Mapping[Label, float]
) -> list[Label]:
    """The positive class and those that lost the most rows, in the order of `counted`."""
    ranked = sorted(counted, key=lambda label: (label != ev.positive, -left_out.get(label, 0)))
    chosen = ranked[:_MOST_CLASSES]
    return [label for label in counted if label in chosen]

"""Metrics before and now, for another model or for earlier runs."""

import math

from confusion._base.text import UNDEFINED
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import NO_INTERVAL, points
from confusion._result.records import Definition
from confusion._result.summary import both_names, level_text
from confusion._stats.estimate import Estimate
from confusion.report._table import Cell, Column, Table, dot_cell, round_up, value_cell


def difference_table(
    ev: Evaluation,
    shown: dict[str, tuple[Estimate, Estimate, Estimate]],
    titles: tuple[str, str],
    lead: str,
    note: str,
) -> Table:
    """For each metric: before, now, and the difference on a scale that they all share."""
    ends = [abs(end) for *_, d in shown.values() for end in (d.low, d.high) if math.isfinite(end)]
    reach = round_up(max((end for end in ends if end <= 2), default=1))
    rows = []
    for name, (before, now, difference) in shown.items():
        define = ev.definitions[name]
        word = _direction(difference, define)
        tone = "muted" if word.startswith("not") else ""
        if word == "worse":
            tone = "bad"
        value, low, high = (
            points(v, define, signed=True)
            for v in (difference.value, difference.low, difference.high)
        )
        rows.append(
            [
                Cell(both_names(ev, name)),
                value_cell(before, define),
                value_cell(now, define),
                Cell(
                    value + (" points" if define.percent else ""),
                    NO_INTERVAL if difference.reason else f"{low} to {high}",
                    tone=tone,
                )
                if difference.defined
                else Cell(UNDEFINED, tone="muted"),
                dot_cell(difference, define, line=0, ends=(-reach, reach), tone=tone),
                Cell(word if difference.defined else "", tone=tone),
            ]
        )
    columns = [
        Column("Metric", "name", 1.8),
        *map(Column, titles),
        Column("Difference", weight=1.5, sub=f"{level_text(ev)} interval"),
        Column("", "chart", 1.2, "against none"),
        Column("Verdict", "text"),
    ]
    return Table(columns, rows, lead=[lead], notes=[f"The dashed line is no difference. {note}"])


def _direction(difference: Estimate, define: Definition) -> str:
    if difference.reason:
        return "not tested"
    if not difference.excludes_zero:
        return "not clear"
    way = "higher" if difference.low > 0 else "lower"
    return way if define.better is None else "better" if way == define.better else "worse"

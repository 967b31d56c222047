"""Metrics before and now, for another model or for earlier runs."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from confusion._base.text import UNDEFINED
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import NO_INTERVAL, points
from confusion._result.records import Definition
from confusion._result.summary import both_names, level_text
from confusion._stats.estimate import Estimate
from confusion.report._table import Cell, Column, Table, dot_cell, round_up, value_cell

_TONE_OF_VERDICT = {"not tested": "muted", "no clear change": "muted", "worse": "bad"}


class MetricChange(NamedTuple):
    before: Estimate
    now: Estimate
    difference: Estimate


def difference_table(
    ev: Evaluation,
    changes: Mapping[str, MetricChange],
    titles: tuple[str, str],
    lead: str,
    note: str,
) -> Table:
    """A row for each metric, with the differences drawn on one axis.

    `titles` head the columns of `before` and `now`.
    """
    reach = _axis_reach(change.difference for change in changes.values())
    rows = []
    for name, change in changes.items():
        definition = ev.definitions[name]
        verdict = _verdict(change.difference, definition)
        tone = _TONE_OF_VERDICT.get(verdict, "")
        rows.append(
            [
                Cell(both_names(ev, name)),
                value_cell(change.before, definition),
                value_cell(change.now, definition),
                _difference_cell(change.difference, definition, tone),
                dot_cell(change.difference, definition, line=0, ends=(-reach, reach), tone=tone),
                Cell(verdict if change.difference.defined else "", tone=tone),
            ]
        )
    columns = [
        Column("Metric", "name", 1.8),
        *map(Column, titles),
        Column("Difference", weight=1.5, sub=f"{level_text(ev)} interval"),
        Column("", "chart", 1.2, "change"),
        Column("Verdict", "text", 1.25, decides=True),
    ]
    return Table(
        columns, rows, lead=[lead], notes=[f"The dashed line marks a difference of zero. {note}"]
    )


def _axis_reach(differences: Iterable[Estimate]) -> float:
    """How far the axis runs on each side of zero.

    Ends beyond 2 are left out, so that an unbounded metric does not flatten the others.
    """
    ends = [abs(end) for difference in differences for end in (difference.low, difference.high)]
    return round_up(max((end for end in ends if math.isfinite(end) and end <= 2), default=1))


def _difference_cell(difference: Estimate, definition: Definition, tone: str) -> Cell:
    if not difference.defined:
        return Cell(UNDEFINED, tone="muted")
    text = points(difference.value, definition, signed=True)
    if definition.percent:
        text += " points"
    if difference.reason:
        return Cell(text, NO_INTERVAL, tone=tone)
    low = points(difference.low, definition, signed=True)
    high = points(difference.high, definition, signed=True)
    return Cell(text, f"{low} to {high}", tone=tone)


def _verdict(difference: Estimate, definition: Definition) -> str:
    if difference.reason:
        return "not tested"
    if not difference.excludes_zero:
        return "no clear change"
    direction = "higher" if difference.low > 0 else "lower"
    if definition.better is None:
        return direction
    return "better" if direction == definition.better else "worse"

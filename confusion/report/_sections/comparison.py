"""The model against its baseline."""

import math

from confusion._base.text import UNDEFINED, amount, p_value, printable
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import NO_INTERVAL, capital, points
from confusion._result.records import Definition
from confusion._result.summary import level_text
from confusion._stats.estimate import Estimate
from confusion.report._sections.classes import rows_title
from confusion.report._table import (
    Cell,
    Column,
    RowLimits,
    Table,
    count_cell,
    dot_cell,
    round_up,
    value_cell,
)

_MIRRORS = ("error_rate", "false_positive_rate", "false_negative_rate")  # each is one less another


def comparison_tables(ev: Evaluation, room: RowLimits) -> list[Table]:
    if not (found := ev.comparison):
        return []
    verdict = {
        "predicted": "the model is right more often",
        "baseline": "the baseline is right more often",
        None: "there is no clear difference",
    }[found.winner]
    baseline = (
        f"the baseline ({printable(ev.reading.baseline)})"
        if ev.reading.baseline
        else "the baseline"
    )
    lead = (
        f"Only the model is right on {ev._phrases.rows(found.only_predicted_right)}, and only "
        f"{baseline} on {amount(found.only_baseline_right)}. By McNemar's exact test, {verdict} "
        f"({p_value(found.p_value)}; by chi-squared, {p_value(found.chi_squared_p_value)})."
    )
    shown = {
        name: (found.baseline_metrics[name], ev.metrics[name], difference)
        for name, difference in found.differences.items()
        if name not in _MIRRORS and (ev.positive is None or not name.startswith("macro"))
    }
    note = "Each interval stands alone, and that of accuracy is McNemar's test."
    tables = [difference_table(ev, shown, ("Baseline", "Model"), lead, note)]
    if not found.regressions:
        return tables
    rows = [
        [
            Cell(capital(ev._phrases.where(each))),
            *map(count_cell, (each.total, each.only_baseline_right, each.only_predicted_right)),
            Cell(p_value(each.p_value)),
        ]
        for each in found.regressions[: room.groups]
    ]
    titles = (rows_title(ev), "Now wrong", "Now right", "After correction")
    worse = Table(
        [Column("Where", "name", 3), *map(Column, titles)],
        rows,
        "Where it got worse",
        notes=room.left_out(len(rows), len(found.regressions), "places"),
    )
    return [*tables, worse]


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
        tone = "bad" if word == "worse" else "" if word != "not clear" else "muted"
        value, low, high = (
            points(v, define, signed=True)
            for v in (difference.value, difference.low, difference.high)
        )
        rows.append(
            [
                Cell(define.title),
                value_cell(before, define),
                value_cell(now, define),
                Cell(
                    value + " points" * define.percent,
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
        Column("", "chart", 1.2),
        Column("", "text"),
    ]
    return Table(columns, rows, lead=[lead], notes=[f"The dashed line is no difference. {note}"])


def _direction(difference: Estimate, define: Definition) -> str:
    if not difference._excludes_zero:
        return "not clear"
    way = "higher" if difference.low > 0 else "lower"
    return way if define.better is None else "better" if way == define.better else "worse"

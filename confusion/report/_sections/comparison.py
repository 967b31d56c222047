"""The model against its baseline."""

import math
from collections.abc import Iterator

from confusion._base.text import UNDEFINED, amount, decimal, p_value, printable
from confusion._counts.matrix import YES_OR_NO
from confusion._counts.paired import Paired
from confusion._features.classes.confusions import worst_first
from confusion._metrics.overlap import f1
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import NO_INTERVAL, capital, points
from confusion._result.records import Definition
from confusion._result.summary import level_text
from confusion._stats.estimate import Estimate
from confusion._stats.paired import McNemarMethod
from confusion.report._sections.classes import rows_title
from confusion.report._table import (
    Cell,
    Column,
    RowLimits,
    Table,
    count_cell,
    dot_cell,
    round_up,
    sort_key,
    value_cell,
)

_TESTS: tuple[McNemarMethod, ...] = ("exact", "chi-squared")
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
        if (difference.defined or f"{name[:-1]}, undefined='skip')" not in found.differences)
        and name not in _MIRRORS
        and (ev.positive is None or not name.startswith("macro"))
    }
    tested = "subset accuracy" if ev._multilabel else "accuracy"
    note = f"Each interval stands alone, and that of {tested} is McNemar's test."
    tables = [difference_table(ev, shown, ("Baseline", "Model"), lead, note), *_by_label(ev, room)]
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


def _by_label(ev: Evaluation, room: RowLimits) -> Iterator[Table]:
    """For several labels a row, each of which is a question of its own."""
    if not (both := ev.overall._counts.get("paired_sets")):
        return
    estimator, rows = ev.settings._estimator, []
    occurring = [each for each in worst_first(ev.classes) if each.label in both._by_class]
    for each in occurring[: room.classes]:
        own = Paired(YES_OR_NO, both._by_class[each.label])
        scores = (f1(model._counts(True)) for model in (own.baseline, own.predicted))
        tests = (estimator.mcnemar(own._cells, method) for method in _TESTS)
        rows.append(
            [
                Cell(ev._phrases.name(each.label)),
                *(Cell(decimal(score), sort=sort_key(score)) for score in scores),
                *map(count_cell, (own.only_baseline_right, own.only_predicted_right)),
                *(Cell(decimal(p), sort=sort_key(p)) for p in tests),
            ]
        )
    titles = ("Baseline's F1", "Model's F1", "Now wrong", "Now right", "Exact p", "Chi-squared p")
    note = "These p-values are of McNemar's test, and are not corrected for the number of labels."
    yield Table(
        [Column("Label", "name", 1.6), *map(Column, titles)],
        rows,
        "Label by label",
        notes=[note, *room.left_out(len(rows), len(occurring), "labels")],
    )

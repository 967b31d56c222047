"""The model against its baseline."""

from collections.abc import Iterator

from confusion._base.sums import add_up
from confusion._base.text import amount, decimal, p_value, percent, printable
from confusion._counts.matrix import YES_OR_NO
from confusion._counts.paired import Paired
from confusion._features.classes.confusions import worst_first
from confusion._features.models.findings import before_and_now
from confusion._metrics.overlap import f1
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import capital
from confusion._result.records import Comparison
from confusion._stats.paired import McNemarMethod
from confusion.report._sections.confusions import rows_title
from confusion.report._sections.differences import difference_table
from confusion.report._table import (
    Cell,
    Column,
    RowLimits,
    Table,
    count_cell,
    sort_key,
)

_TESTS: tuple[McNemarMethod, ...] = ("exact", "chi-squared")
_MIRRORS = ("error_rate", "false_positive_rate", "false_negative_rate")  # each is one less another


def comparison_tables(ev: Evaluation, room: RowLimits) -> list[Table]:
    if not (found := ev.comparison):
        return []
    shown = {
        name: (found.baseline_metrics[name], ev.metrics[name], difference)
        for name, difference in found.differences.items()
        if (difference.defined or f"{name[:-1]}, undefined='skip')" not in found.differences)
        and name not in _MIRRORS
        and (ev.positive is None or not name.startswith("macro"))
    }
    note = "Each interval stands alone"
    if found.p_value is not None:
        tested = ev.row_type.accuracy_name
        note += f", and that of {tested} is McNemar's test"
    lead = " ".join(_leads(ev, found))
    return [
        difference_table(ev, shown, ("Baseline", "Model"), lead, f"{note}."),
        *_paired_tables(ev, found),
        *_by_label(ev, room),
        *_worse(ev, found, room),
    ]


def _leads(ev: Evaluation, found: Comparison) -> Iterator[str]:
    def baseline(column: str | None) -> str:
        return "the baseline" + (f" ({printable(column)})" if column else "")

    verdict = {
        "predicted": "the model is right more often",
        "baseline": "the baseline is right more often",
        None: "there is no clear difference",
    }[found.winner]
    if found.p_value is not None and found.chi_squared_p_value is not None:
        yield (
            f"Only the model is right on {ev.phrases.rows(found.only_predicted_right or 0)}, and "
            f"only {baseline(ev.reading.baseline)} on {amount(found.only_baseline_right or 0)}. By "
            f"McNemar's exact test, {verdict} ({p_value(found.p_value)}; by chi-squared, "
            f"{p_value(found.chi_squared_p_value)})."
        )
    if ev.reading.baseline_score:
        p = found.roc_auc_p_value
        why = found.differences["roc_auc"].reason if "roc_auc" in found.differences else "no rows"
        test = f", with no test: {why}" if p is None else f" by DeLong's paired test ({p_value(p)})"
        yield f"ROC AUC is compared with that of {baseline(ev.reading.baseline_score)}{test}."


def _paired_tables(ev: Evaluation, found: Comparison) -> Iterator[Table]:
    """What a study of two diagnostic tests reports: one table for each side of the truth."""
    for each in found.paired_tables:
        cells = [
            [each.both_right, each.only_predicted_right],
            [each.only_baseline_right, each.both_wrong],
        ]
        lines = [[*line, add_up(line)] for line in cells]
        lines.append([add_up(column) for column in zip(*lines, strict=True)])
        title, side = (
            ("Sensitivity", "positive") if each.metric == "recall" else ("Specificity", "negative")
        )
        names = ("Model right", "Model wrong", "Total")
        yield Table(
            [
                Column(f"{side.title()} rows", "name"),
                *map(Column, ("Baseline right", "Baseline wrong", "Total")),
            ],
            [
                [Cell(name), *(Cell(amount(n)) for n in line)]
                for name, line in zip(names, lines, strict=True)
            ],
            f"{title}, row by row",
            notes=[f"McNemar's exact test, taken alone: {p_value(each.p_value)}."],
        )


def _worse(ev: Evaluation, found: Comparison, room: RowLimits) -> Iterator[Table]:
    rows = []
    for each in found.regressions[: room.groups]:
        title, before, now = before_and_now(ev, each)
        rows.append(
            [
                Cell(capital(ev.phrases.where(each)), title),
                count_cell(each.total),
                Cell(percent(before), sort=sort_key(before)),
                Cell(percent(now), sort=sort_key(now), tone="bad"),
                *map(count_cell, (each.only_baseline_right, each.only_predicted_right)),
                Cell(p_value(each.p_value)),
            ]
        )
    titles = (rows_title(ev), "Baseline", "Model", "Now wrong", "Now right", "After correction")
    if rows:
        yield Table(
            [Column("Where", "name", 3), *map(Column, titles)],
            rows,
            "Where it got worse",
            notes=room.left_out(len(rows), len(found.regressions), "places"),
        )


def _by_label(ev: Evaluation, room: RowLimits) -> Iterator[Table]:
    """For several labels a row, each of which is a question of its own."""
    if not (both := ev.overall.kinds.get("paired_sets")):
        return
    estimator, rows = ev.settings.estimator, []
    occurring = [each for each in worst_first(ev.classes) if each.label in both.by_class]
    for each in occurring[: room.classes]:
        own = Paired(YES_OR_NO, both.by_class[each.label])
        scores = (f1(model.against_rest(True)) for model in (own.baseline, own.predicted))
        tests = (estimator.mcnemar(own.tallies, method) for method in _TESTS)
        rows.append(
            [
                Cell(ev.phrases.name(each.label)),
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

"""The model against its baseline."""

from collections.abc import Iterator

from confusion._base.sums import add_up
from confusion._base.text import amount, decimal, p_value, percent, printable
from confusion._counts.matrix import YES_OR_NO
from confusion._counts.paired import Paired
from confusion._features.classes.confusions import worst_first
from confusion._features.models.findings import before_and_now, disagreements
from confusion._metrics.overlap import f1
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import capital, quote
from confusion._result.records import Comparison, PairedTable
from confusion._result.summary import repeats_another
from confusion._stats.paired import McNemarMethod
from confusion.report._sections.confusions import rows_title
from confusion.report._sections.differences import MetricChange, difference_table
from confusion.report._table import (
    Cell,
    Column,
    RowLimits,
    Table,
    count_cell,
    sort_key,
)

_MCNEMAR_METHODS: tuple[McNemarMethod, ...] = ("exact", "chi-squared")
_DISAGREEMENTS = ("Only baseline right", "Only model right")
# Each is one minus another metric in the table, so its row would say nothing new.
_COMPLEMENTS = ("error_rate", "false_positive_rate", "false_negative_rate")


def comparison_tables(ev: Evaluation, limits: RowLimits) -> list[Table]:
    comparison = ev.comparison
    if not comparison:
        return []
    changes = {
        name: MetricChange(comparison.baseline_metrics[name], ev.metrics[name], difference)
        for name, difference in comparison.differences.items()
        if _is_worth_a_row(ev, comparison, name)
    }
    note = "The intervals are not adjusted for the number of metrics"
    lead = " ".join(_test_sentences(ev, comparison))
    return [
        difference_table(ev, changes, ("Baseline model", "Model"), lead, f"{note}."),
        *map(_paired_table, comparison.paired_tables),
        *_by_label_table(ev, limits),
        *_regressions_table(ev, comparison, limits),
    ]


def _is_worth_a_row(ev: Evaluation, comparison: Comparison, name: str) -> bool:
    if name in _COMPLEMENTS or repeats_another(ev, name):
        return False
    if ev.positive is not None and name.startswith("macro"):
        return False
    # An undefined average gives way to its variant that skips the undefined classes.
    skipping_variant = f"{name[:-1]}, undefined='skip')"
    return comparison.differences[name].defined or skipping_variant not in comparison.differences


def _test_sentences(ev: Evaluation, comparison: Comparison) -> Iterator[str]:
    def baseline(column: str | None) -> str:
        return f"the baseline model ({printable(column)})" if column else "the baseline model"

    if comparison.p_value is not None and comparison.chi_squared_p_value is not None:
        if ev.reading.baseline:
            yield f"The baseline model is the column {quote(ev.reading.baseline)}."
        yield (
            f"{disagreements(ev, comparison)}. For {ev.row_type.accuracy_name}, McNemar's exact "
            f"test gives {p_value(comparison.p_value)} (chi-squared: "
            f"{p_value(comparison.chi_squared_p_value)})."
        )
        if comparison.decided_by == "cost":
            yield "Errors have costs here, so expected cost decides which model is better."
    if ev.reading.baseline_score:
        if comparison.roc_auc_p_value is not None:
            test = f" by DeLong's paired test ({p_value(comparison.roc_auc_p_value)})"
        elif "roc_auc" in comparison.differences:
            test = f", with no test: {comparison.differences['roc_auc'].reason}"
        else:
            test = ", with no test: no rows"
        yield f"ROC AUC is compared with that of {baseline(ev.reading.baseline_score)}{test}."


def _paired_table(paired: PairedTable) -> Table:
    """Which model is right on the positive rows, or on the negative ones, with totals.

    A study of two diagnostic tests reports both of these tables.
    """

    def with_total(baseline_right: float, baseline_wrong: float) -> list[float]:
        return [baseline_right, baseline_wrong, add_up([baseline_right, baseline_wrong])]

    model_right = with_total(paired.both_right, paired.only_predicted_right)
    model_wrong = with_total(paired.only_baseline_right, paired.both_wrong)
    totals = [add_up(column) for column in zip(model_right, model_wrong, strict=True)]
    lines = {"Model right": model_right, "Model wrong": model_wrong, "Total": totals}
    rows = [
        [Cell(name), *(Cell(amount(count)) for count in counts)] for name, counts in lines.items()
    ]
    is_recall = paired.metric == "recall"
    columns = [
        Column("Positive rows" if is_recall else "Negative rows", "name"),
        *map(Column, ("Baseline right", "Baseline wrong", "Total")),
    ]
    title = f"{'Sensitivity' if is_recall else 'Specificity'}: which model is right"
    note = (
        "McNemar's exact test on these rows, not adjusted for other tests: "
        f"{p_value(paired.p_value)}."
    )
    return Table(columns, rows, title, notes=[note])


def _regressions_table(
    ev: Evaluation, comparison: Comparison, limits: RowLimits
) -> Iterator[Table]:
    rows = []
    for regression in comparison.regressions[: limits.groups]:
        title, before, now = before_and_now(ev, regression)
        rows.append(
            [
                Cell(capital(ev.phrases.where(regression)), title),
                count_cell(regression.total),
                Cell(percent(before), sort=sort_key(before)),
                Cell(percent(now), sort=sort_key(now), tone="bad"),
                count_cell(regression.only_baseline_right),
                count_cell(regression.only_predicted_right),
                Cell(p_value(regression.p_value)),
            ]
        )
    titles = (rows_title(ev), "Baseline", "Model", *_DISAGREEMENTS, "Adjusted p-value")
    if rows:
        yield Table(
            [Column("Where", "name", 3), *map(Column, titles)],
            rows,
            "Where the model is right less often than the baseline model",
            notes=limits.left_out(len(rows), len(comparison.regressions), "classes and groups"),
        )


def _by_label_table(ev: Evaluation, limits: RowLimits) -> Iterator[Table]:
    """Where rows have several labels: the two models compared on each label alone."""
    paired_sets = ev.overall.kinds.get("paired_sets")
    if not paired_sets:
        return
    estimator = ev.settings.estimator
    occurring = [
        result.label for result in worst_first(ev.classes) if result.label in paired_sets.by_class
    ]
    rows = []
    for label in occurring[: limits.classes]:
        paired = Paired(YES_OR_NO, paired_sets.by_class[label])
        f1_scores = [f1(model.against_rest(True)) for model in (paired.baseline, paired.predicted)]
        p_values = [estimator.mcnemar(paired.tallies, method) for method in _MCNEMAR_METHODS]
        rows.append(
            [
                Cell(ev.phrases.name(label)),
                *(Cell(decimal(score), sort=sort_key(score)) for score in f1_scores),
                count_cell(paired.only_baseline_right),
                count_cell(paired.only_predicted_right),
                *(Cell(decimal(p), sort=sort_key(p)) for p in p_values),
            ]
        )
    titles = ("Baseline's F1", "Model's F1", *_DISAGREEMENTS, "Exact p", "Chi-squared p")
    note = "These p-values are of McNemar's test, and are not corrected for the number of labels."
    yield Table(
        [Column("Label", "name", 1.6), *map(Column, titles)],
        rows,
        "Label by label",
        notes=[note, *limits.left_out(len(rows), len(occurring), "labels")],
    )

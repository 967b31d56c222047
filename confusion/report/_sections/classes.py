"""Error and F-score by class: the heart of the report."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from confusion._base.labels import Label
from confusion._base.text import amount, clipped, listing, percent
from confusion._counts.row_type import RowType
from confusion._features.classes.confusions import (
    taken_for,
    worst_first,
)
from confusion._metrics.arithmetic import actual_positives
from confusion._metrics.diagnostic import AT_PREVALENCE
from confusion._result.evaluation import Evaluation
from confusion._result.records import ClassResult
from confusion._result.summary import level_text
from confusion._stats.estimate import Estimate
from confusion.report._sections.confusions import commonest_confusions, confusions_by_class
from confusion.report._table import (
    Bar,
    Cell,
    Column,
    RowLimits,
    Table,
    dot_cell,
    metric_cells,
    value_cell,
)

_RATE_WIDTHS = {"precision": 1.2, "recall": 1.15, "specificity": 1.35}
_IN_MAIN_TABLE = (*_RATE_WIDTHS, "f1", "false_positive_rate", "false_negative_rate")
_IN_OTHER_SECTIONS = ("roc_auc", "average_precision")
_METRICS_A_TABLE = 5
_MOST_DRAWN = 2000  # classes, past which drawings would be most of a page that is slow to open


def class_tables(ev: Evaluation, limits: RowLimits) -> list[Table]:
    if not (ev.rows.counted and ev.classes):
        return []
    shown = worst_first(ev.classes)[: limits.classes]
    already_shown = (*_IN_MAIN_TABLE, *_IN_OTHER_SECTIONS)
    extras = [name for name in shown[0].metrics if name not in already_shown]
    if ev.positive is not None:  # then the diagnostic section has these
        extras = [name for name in extras if not name.startswith(AT_PREVALENCE)]
    beside_f1 = [name for name in extras if name.startswith("fbeta")][:1]
    extras = [name for name in extras if name not in beside_f1]
    tables = [_main_table(ev, shown, beside_f1, limits)]
    for start in range(0, len(extras), _METRICS_A_TABLE):
        tables.append(_extras_table(ev, shown, extras[start : start + _METRICS_A_TABLE]))
    return [*tables, *commonest_confusions(ev, limits)]


def _name_cell(ev: Evaluation, label: Label) -> Cell:
    is_positive = label == ev.positive and len(ev.labels) > 1
    return Cell(ev.phrases.name(label), "positive class" if is_positive else "")


def _main_table(
    ev: Evaluation, shown: Sequence[ClassResult], beside_f1: Sequence[str], limits: RowLimits
) -> Table:
    """`shown` is the classes, worst first. `beside_f1` names metrics to add after F1."""
    definitions = ev.definitions
    mistaken_for = taken_for(ev.overall.labelled.mistakes, {result.label for result in shown})
    details = confusions_by_class(ev) if limits.on_screen and len(ev.labels) > 2 else {}
    worst_miss_rate = shown[0].metrics["false_negative_rate"].value
    has_charts = len(shown) <= _MOST_DRAWN

    def row(result: ClassResult) -> list[Cell]:
        missed, f1 = result.metrics["false_negative_rate"], result.metrics["f1"]
        tone = "bad" if missed.value == worst_miss_rate and worst_miss_rate > 0 else ""
        counts = f"{amount(result.counts.fn)} of {amount(actual_positives(result.counts))}"
        cells = [
            replace(_name_cell(ev, result.label), details=details.get(result.label, ())),
            replace(value_cell(missed, definitions["false_negative_rate"]), sub=counts, tone=tone),
        ]
        if has_charts:
            cells.append(_bar_cell(missed, tone))
        cells += [value_cell(result.metrics[name], definitions[name]) for name in _RATE_WIDTHS]
        cells.append(value_cell(f1, definitions["f1"], interval=True))
        if has_charts:
            cells.append(dot_cell(f1, definitions["f1"], tone=tone))
        cells += metric_cells(ev, result.metrics, beside_f1)
        cells.append(_taken_for_cell(ev, mistaken_for.get(result.label, [])))
        return cells

    columns = _main_columns(ev, shown, beside_f1)
    if not has_charts:
        columns = [column for column in columns if column.kind != "chart"]
    notes = [
        *limits.left_out(len(shown), len(ev.classes), "classes"),
        *_undefined_notes(ev, shown),
        *_full_name_notes(ev, shown),
    ]
    lead = _terms_explained(ev, shown[0])
    return Table(columns, list(map(row, shown)), lead=[lead], notes=notes)


def _main_columns(
    ev: Evaluation, shown: Sequence[ClassResult], beside_f1: Sequence[str]
) -> list[Column]:
    has_short_names = all(len(ev.phrases.name(result.label)) <= 10 for result in shown)
    last_title = "Given instead" if ev.row_type is RowType.SEVERAL_LABELS else "Mostly taken for"
    return [
        Column(ev.row_type.class_noun.title(), "name", 1.25 if has_short_names else 2.1),
        Column("Missed", weight=1.4),
        Column("", "chart", 1.25, "0 to 100%"),
        *(Column(ev.definitions[name].title, weight=width) for name, width in _RATE_WIDTHS.items()),
        Column("F1", weight=1.5, sub=f"{level_text(ev)} interval"),
        Column("", "chart", 1.25, "0 to 1"),
        *(Column(ev.definitions[name].title, weight=1.5) for name in beside_f1),
        Column(last_title, "text", 1.8 if has_short_names else 2.1),
    ]


def _bar_cell(share: Estimate, tone: str) -> Cell:
    if not share.defined:
        return Cell(tone=tone)
    return Cell(bar=Bar(round(100 * share.value, 1), percent(share.value)), tone=tone)


def _taken_for_cell(ev: Evaluation, commonest: Sequence[tuple[Label, float]]) -> Cell:
    """`commonest` has a class's commonest wrong prediction and its count, and any that tie."""
    if not commonest:
        return Cell()
    label, count = commonest[0]
    tied = ", tied" if len(commonest) > 1 else ""
    return Cell(ev.phrases.name(label), amount(count) + tied)


def _terms_explained(ev: Evaluation, worst: ClassResult) -> str:
    """A paragraph that explains the table's terms, with the user's labels as the example."""
    example = worst.label if ev.positive is None else ev.positive
    name = ev.phrases.label(example)
    if ev.row_type is RowType.SEVERAL_LABELS:
        miss = f"leaves {name} off a row that has it"
        false_alarm = "gives it to one that does not"
    else:
        others = [label for label in ev.labels[:3] if label != example]
        other_name = ev.phrases.label(others[0]) if len(others) == 1 else "another class"
        miss = f"takes {name} for {other_name}"
        false_alarm = f"takes {other_name} for {name}"
    return (
        f"A miss (Type II error) {miss}; a false alarm (Type I error) {false_alarm}. "
        f"Recall (sensitivity) is the share of {name} that is found, precision the share of "
        "such predictions that is right, and specificity the share of the rest that is cleared. "
        "F1 is high only when both recall and precision are. The table does this for each class."
    )


def _undefined_notes(ev: Evaluation, shown: Sequence[ClassResult]) -> Iterator[str]:
    labels_by_cause: defaultdict[tuple[str, str | None], list[str]] = defaultdict(list)
    for result in shown:
        for name, estimate in result.metrics.items():
            if not estimate.defined and not name.startswith(("false_", *AT_PREVALENCE)):
                labels_by_cause[name, estimate.reason].append(ev.phrases.label(result.label))
    for (name, reason), labels in labels_by_cause.items():
        title = ev.definitions[name].title
        yield (
            f"{title} is undefined for {listing(labels, most=3)}: taken as the positive class, "
            f"{reason}."
        )


def _full_name_notes(ev: Evaluation, shown: Sequence[ClassResult]) -> list[str]:
    """The names that the table had to shorten."""
    full_names = (ev.phrases.in_full.get(result.label) for result in shown)
    return [clipped(name, 400) for name in full_names if name]


def _extras_table(ev: Evaluation, shown: Sequence[ClassResult], names: Sequence[str]) -> Table:
    columns = [Column("Class", "name", 1.5)]
    columns += [Column(ev.definitions[name].title) for name in names]
    rows = [
        [_name_cell(ev, result.label), *metric_cells(ev, result.metrics, names)] for result in shown
    ]
    return Table(columns, rows, title="More metrics by class")

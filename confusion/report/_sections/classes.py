"""Error and F-score by class: the heart of the report."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from confusion._base.labels import NO_CLASS, Label
from confusion._base.text import amount, clipped, listing
from confusion._counts.row_type import RowType
from confusion._features.classes.confusions import (
    rests_on_one_row,
    taken_for,
    worst_first,
)
from confusion._features.classes.findings import NOTABLE_MISSES
from confusion._metrics.arithmetic import actual_positives
from confusion._metrics.diagnostic import AT_PREVALENCE
from confusion._result.evaluation import Evaluation
from confusion._result.records import ClassResult
from confusion._result.summary import level_text
from confusion.report._sections.confusions import commonest_confusions, confusions_by_class
from confusion.report._table import (
    Cell,
    Column,
    RowLimits,
    Table,
    dot_cell,
    metric_cells,
    sort_key,
    value_cell,
)

_RATES = ("precision", "recall", "specificity", "f1")
_BARE_RATES = ("recall", "specificity")  # there is no room for an interval under every rate
_WIDTHS = {"recall": 1.0, "specificity": 1.5}
_IN_MAIN_TABLE = (*_RATES, "false_positive_rate", "false_negative_rate")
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


def _rates(ev: Evaluation) -> list[str]:
    """Matched objects have no specificity."""
    is_of_objects = ev.row_type is RowType.MATCHED_OBJECT
    return [name for name in _RATES if not (is_of_objects and name == "specificity")]


def _name_cell(ev: Evaluation, label: Label) -> Cell:
    is_positive = label == ev.positive and len(ev.labels) > 1
    return Cell(ev.phrases.name(label), "positive class" if is_positive else "")


def _is_a_test(ev: Evaluation) -> bool:
    """Whether the errors on one class are misses, and those on the other false alarms."""
    return ev.row_type.has_matrix and len(ev.labels) == 2 and ev.positive is not None


def _main_table(
    ev: Evaluation, shown: Sequence[ClassResult], beside_f1: Sequence[str], limits: RowLimits
) -> Table:
    """`shown` is the classes, worst first. `beside_f1` names metrics to add after F1."""
    mistakes = ev.overall.labelled.mistakes
    mistaken_for = taken_for(mistakes, {result.label for result in shown})
    details = confusions_by_class(ev) if limits.on_screen and len(ev.labels) > 2 else {}
    definition = ev.definitions["false_negative_rate"]
    worst_miss_rate = shown[0].metrics["false_negative_rate"].value
    has_charts = len(shown) <= _MOST_DRAWN

    def row(result: ClassResult) -> list[Cell]:
        missed = result.metrics["false_negative_rate"]
        tone = "bad" if missed.value == worst_miss_rate and missed.low > NOTABLE_MISSES else ""
        cells = [
            replace(_name_cell(ev, result.label), details=details.get(result.label, ())),
            replace(value_cell(missed, definition, interval=True), tone=tone),
            _errors_cell(ev, result),
        ]
        if has_charts:
            cells.append(dot_cell(missed, definition, tone=tone))
        cells += [
            value_cell(result.metrics[name], ev.definitions[name], interval=name not in _BARE_RATES)
            for name in (*_rates(ev), *beside_f1)
        ]
        if _names_confusions(ev):
            cells.append(_taken_for_cell(ev, result.label, mistaken_for.get(result.label, [])))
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


def _names_confusions(ev: Evaluation) -> bool:
    """Of two classes, each can only be taken for the other."""
    return len(ev.labels) > 2 or ev.row_type is not RowType.ONE_LABEL


def _errors_cell(ev: Evaluation, result: ClassResult) -> Cell:
    counts = f"{amount(result.counts.fn)} of {amount(actual_positives(result.counts))}"
    errors = ""
    if _is_a_test(ev) and NO_CLASS not in ev.matrix.by_class:
        errors = "misses" if result.label == ev.positive else "false alarms"
    return Cell(counts, errors, sort_key(result.counts.fn))


def _main_columns(
    ev: Evaluation, shown: Sequence[ClassResult], beside_f1: Sequence[str]
) -> list[Column]:
    has_short_names = all(len(ev.phrases.name(result.label)) <= 10 for result in shown)
    interval = f"{level_text(ev)} interval"
    columns = [
        Column(ev.row_type.class_noun.title(), "name", 1.25 if has_short_names else 1.9),
        Column("Error rate" if _is_a_test(ev) else "Missed", weight=1.75, sub=interval),
        Column("Count", weight=1.2 if _names_confusions(ev) else 1.7),
        Column("", "chart", 1.1, "0 to 100%"),
    ]
    for name in (*_rates(ev), *beside_f1):
        columns.append(Column(ev.definitions[name].title, weight=_WIDTHS.get(name, 1.75)))
    if _names_confusions(ev):
        title = "Mostly taken for" if ev.row_type.has_matrix else "Given instead"
        columns.append(Column(title, "text", 1.3 if has_short_names else 1.9))
    return columns


def _taken_for_cell(
    ev: Evaluation, actual: Label, commonest: Sequence[tuple[Label, float]]
) -> Cell:
    """A class's commonest wrong prediction. It is empty for a tie, or for a single row."""
    if len(commonest) != 1:
        return Cell()
    predicted, count = commonest[0]
    if rests_on_one_row(ev.overall.labelled.mistakes, actual, predicted):
        return Cell()
    return Cell(
        ev.phrases.name(predicted), amount(count) if ev.sampling else ev.phrases.rows(count)
    )


def _terms_explained(ev: Evaluation, worst: ClassResult) -> str:
    """A paragraph that explains the table's terms, with the user's labels as the example."""
    example = worst.label if ev.positive is None else ev.positive
    name = ev.phrases.label(example)
    if ev.row_type is RowType.MATCHED_OBJECT:
        return (
            f"Missed is the share of true {name} that the model does not find as such, and recall "
            "is "
            f"the rest. Precision is the share of predicted {name} that are right; the others are "
            f"spurious, or of another class. {ev.phrases.name(NO_CLASS)} stands for no object. F1 "
            "is "
            "high only when precision and recall both are. The same goes for each class."
        )
    if ev.row_type is RowType.SEVERAL_LABELS:
        miss = f"the row has {name}, and the model left it off"
        false_alarm = f"the model gave {name} to a row that does not have it"
    else:
        others = [label for label in ev.labels[:3] if label != example]
        other = ev.phrases.label(others[0]) if len(others) == 1 else "another class"
        miss = f"it was {name}, and the model said {other}"
        false_alarm = f"it was {other}, and the model said {name}"
    return (
        f"A miss (Type II error): {miss}. A false alarm (Type I error): {false_alarm}. Precision "
        f"is the share of predictions of {name} that are right. Recall (sensitivity) is the share "
        f"of actual {name} that the model finds. Specificity is the share of all other rows that "
        f"are correctly not called {name}. F1 is high only when precision and recall both are. "
        f"The same goes for each {ev.row_type.class_noun}."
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
            f"{title} is undefined for {listing(labels, most=3)}, because with that as the "
            f"positive class, {reason}."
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

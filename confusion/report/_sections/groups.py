"""Each breakdown: its tables of gaps, and then each group's counts and matrices."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from confusion._base.labels import Label
from confusion._base.text import (
    amount,
    clipped,
    percent,
    plural,
)
from confusion._counts.groups import Key, key_text
from confusion._counts.row_type import RowType
from confusion._features.classes.confusions import worst_first
from confusion._metrics.arithmetic import actual_positives
from confusion._metrics.catalogue import lookup
from confusion._result.evaluation import Breakdown, Evaluation
from confusion._result.gaps import OF_SELECTION, Disparity
from confusion._result.phrases import columns
from confusion._result.records import Slice
from confusion._stats.support import support
from confusion.report._sections.gaps import indices_to_show, name_cell, rates_table
from confusion.report._sections.matrix import MatrixView, matrix_view, shade, shown_matrix
from confusion.report._sections.selection import selection_table
from confusion.report._table import (
    Cell,
    Column,
    RowLimits,
    Table,
    count_cell,
    sort_key,
    value_cell,
)

_MOST_CLASS_COLUMNS = 6
_MOST_IN_SMALL_MATRIX = 5
_RATES_A_TABLE = 2


@dataclass(frozen=True)
class BreakdownView:
    title: str
    rates: Sequence[Table]
    details: Sequence[Table]
    matrices: Sequence[MatrixView]
    notes: Sequence[str]


def breakdown_views(ev: Evaluation, limits: RowLimits) -> list[BreakdownView]:
    return [_breakdown(ev, by, groups, limits) for by, groups in ev.breakdowns.items() if groups]


def _breakdown(
    ev: Evaluation, by: Breakdown, groups: Mapping[Key, Slice], limits: RowLimits
) -> BreakdownView:
    disparities = [disparity for disparity in ev.disparities if disparity.by == by]
    error_rates = [disparity for disparity in disparities if disparity.metric not in OF_SELECTION]
    error_rates.sort(key=lambda disparity: "false_negative" not in disparity.metric)  # misses first
    rates = _error_rate_tables(ev, by, error_rates, limits)
    for disparity in disparities:
        if disparity.metric in OF_SELECTION:
            rates.append(selection_table(ev, disparity, limits))

    all_groups = list(groups.values())
    shown = [all_groups[i] for i in indices_to_show(error_rates, limits.details)]
    left_out = limits.left_out(len(shown), len(groups), "groups")
    details = [_scores_table(ev, by, shown, left_out)]
    has_label_sets = ev.row_type is RowType.SEVERAL_LABELS
    if len(ev.labels) > 2 or has_label_sets:
        details.append(_missed_by_class(ev, by, shown, left_out))

    matrices = []
    if 2 < len(ev.labels) <= _MOST_IN_SMALL_MATRIX and len(by) <= 1 and not has_label_sets:
        drawn = [all_groups[i] for i in indices_to_show(error_rates, limits.matrices)]
        matrices = _small_matrices(ev, drawn)
    notes = _matrix_notes(ev, matrices, len(groups))
    return BreakdownView(f"By {columns(by)}", rates, details, matrices, notes)


def _error_rate_tables(
    ev: Evaluation, by: Breakdown, error_rates: Sequence[Disparity], limits: RowLimits
) -> list[Table]:
    tables = []
    for start in range(0, len(error_rates), _RATES_A_TABLE):
        table = rates_table(ev, error_rates[start : start + _RATES_A_TABLE], limits)
        if start > 0:  # the first stands under the breakdown's heading
            table = replace(table, title=f"Error rate by {columns(by)}")
        tables.append(table)
    return tables


def _small_matrices(ev: Evaluation, groups: Sequence[Slice]) -> list[MatrixView]:
    """Each group's matrix, all in one size of type; or none, if any is too wide for its place."""
    views = []
    for group in groups:
        title = clipped(key_text(group.key), 30)
        views.append(matrix_view(ev, shown_matrix(ev, group), ev.labels, across=3, title=title))
    widest = max(views, key=lambda view: view.characters, default=None)
    if widest is None or not widest.fits:
        return []
    return [replace(view, size=widest.size) for view in views]


def _matrix_notes(ev: Evaluation, matrices: Sequence[MatrixView], group_count: int) -> list[str]:
    if not matrices:
        return []
    notes = []
    if len(matrices) < group_count:
        notes.append(
            f"Showing the matrices of {len(matrices)} of {plural(group_count, 'group')}; the JSON "
            "holds all."
        )
    first = matrices[0]
    if first.lines[0].key:  # letters stand for the classes
        pairs = zip(first.headings, ev.labels, strict=False)
        meanings = [f"{key} is {ev.phrases.label(label)}" for key, label in pairs]
        notes.append("; ".join(meanings) + ".")
    return notes


def _scores_table(
    ev: Evaluation, by: Breakdown, shown: Sequence[Slice], notes: Sequence[str]
) -> Table:
    """Each group's main metrics, after its four counts if there is a positive class."""
    names = _score_names(ev)
    title = "Metrics"
    headings = [Column("Group", "name", 2.4)]
    if ev.positive is not None:
        title = "Counts and metrics"
        headings += map(Column, ("TP", "FP", "FN", "TN"))
    headings += (Column(ev.definitions[name].title, weight=1.7) for name in names)
    rows = []
    for group in shown:
        row = [name_cell(group.key)]
        if ev.positive is not None:
            row += map(count_cell, group.labelled.against_rest(ev.positive).as_tuple)
        row += (_score_cell(ev, group, name) for name in names)
        rows.append(row)
    notes = [*notes, *_undefined_notes(ev, shown, names)]
    return Table(headings, rows, f"{title} by {columns(by)}", notes=notes)


def _score_names(ev: Evaluation) -> list[str]:
    """The usual metrics for this type of row, and up to two more: the user's first."""
    if ev.positive is not None:
        usual = ["precision", "f1"]
    elif ev.row_type is RowType.SEVERAL_LABELS:
        usual = ["subset_accuracy", "micro(f1)", "macro(f1)"]
    elif ev.row_type is RowType.MATCHED_OBJECT:
        usual = ["micro(f1)", "macro(f1)"]
    else:
        usual = ["balanced_accuracy", "macro(f1)", "mcc"]
    candidates = [
        *map(str, ev.settings.metrics),
        "invalid_rate",
        "roc_auc",
        "log_loss",
        "calibration_error",
    ]
    extras = [name for name in candidates if name in ev.metrics and name not in usual]
    return usual + extras[:2]


def _undefined_notes(ev: Evaluation, groups: Sequence[Slice], names: Sequence[str]) -> list[str]:
    causes = dict.fromkeys(
        (name, group.metrics[name].reason)
        for group in groups
        for name in names
        if not group.metrics[name].defined
    )
    return [
        f"{ev.definitions[name].title} is undefined where {reason}."
        for name, reason in list(causes)[:3]
    ]


def _score_cell(ev: Evaluation, group: Slice, name: str) -> Cell:
    """The metric's value and interval, marked with † if few rows are behind it."""
    cell = value_cell(group.metrics[name], ev.definitions[name], interval=True)
    rows = group.row_count
    if ev.positive is not None and name in ("precision", "f1"):
        rows = support(lookup(name), group.labelled.against_rest(ev.positive)).rows
    small = rows < ev.settings.min_count and group.metrics[name].defined
    return replace(cell, text=f"{cell.text}\N{NO-BREAK SPACE}†", tone="muted") if small else cell


def _missed_by_class(
    ev: Evaluation, by: Breakdown, shown: Sequence[Slice], notes: Sequence[str]
) -> Table:
    labels = [result.label for result in worst_first(ev.classes)[:_MOST_CLASS_COLUMNS]]
    headings = [
        Column("Group", "name", 1.6),
        *(Column(ev.phrases.name(label)) for label in labels),
    ]
    rows = [
        [name_cell(group.key), *(_missed_cell(ev, group, label) for label in labels)]
        for group in shown
    ]
    which = "each class" if len(labels) == len(ev.labels) else f"the {len(labels)} worst classes"
    return Table(headings, rows, f"Share missed of {which}, by {columns(by)}", notes=notes)


def _missed_cell(ev: Evaluation, group: Slice, label: Label) -> Cell:
    counts = group.labelled.against_rest(label)
    class_size = actual_positives(counts)
    if not class_size:
        return Cell("no rows", tone="muted")
    share = counts.fn / class_size
    text = percent(share, 0)
    if actual_positives(counts.unweighted) < ev.settings.min_count:
        text += "†"
    tone = shade(share**2, right=False)  # squared to undo the root that `shade` takes
    return Cell(text, f"{amount(counts.fn)} of {amount(class_size)}", sort_key(share), tone)

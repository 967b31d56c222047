"""Each breakdown: its tables of gaps, and then the groups' own counts and matrices."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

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
from confusion._result.gaps import OF_SELECTION
from confusion._result.phrases import columns
from confusion._result.records import Slice
from confusion._stats.support import support
from confusion.report._sections.gaps import chosen, name_cell, rates_table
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


@dataclass(frozen=True)
class BreakdownView:
    title: str
    rates: Sequence[Table]
    details: Sequence[Table]
    matrices: Sequence[MatrixView]
    notes: Sequence[str]


def breakdown_views(ev: Evaluation, room: RowLimits) -> list[BreakdownView]:
    return [_breakdown(ev, by, groups, room) for by, groups in ev.breakdowns.items() if groups]


def _breakdown(
    ev: Evaluation, by: Breakdown, groups: Mapping[Key, Slice], room: RowLimits
) -> BreakdownView:
    found = [each for each in ev.disparities if each.by == by]
    errors = [each for each in found if each.metric not in OF_SELECTION]
    rates = [rates_table(ev, errors[i : i + 2], room) for i in range(0, len(errors), 2)]
    rates[1:] = (replace(each, title=f"Error rate by {columns(by)}") for each in rates[1:])
    rates += [selection_table(ev, each, room) for each in found if each.metric in OF_SELECTION]
    keys = list(groups)
    shown = [groups[keys[i]] for i in chosen(errors, room.details)]
    left_out = room.left_out(len(shown), len(groups), "groups")
    details = [_counts(ev, by, shown, left_out)]
    if len(ev.labels) > 2 or ev.row_type is RowType.SEVERAL_LABELS:
        details.append(_missed_by_class(ev, by, shown, left_out))
    drawn = [groups[keys[i]] for i in chosen(errors, room.matrices)]
    if (
        not 2 < len(ev.labels) <= _MOST_IN_SMALL_MATRIX
        or len(by) > 1
        or ev.row_type is RowType.SEVERAL_LABELS
    ):
        drawn = []
    matrices = [
        matrix_view(
            ev, shown_matrix(ev, each), ev.labels, across=3, title=clipped(key_text(each.key), 30)
        )
        for each in drawn
    ]
    widest = max(matrices, key=lambda view: view.characters, default=None)
    matrices = (
        [replace(view, size=widest.size) for view in matrices] if widest and widest.fits else []
    )
    note = (
        f"Showing the matrices of {len(matrices)} of {plural(len(groups), 'group')}; the JSON "
        "holds all."
    )
    notes = [note] if 0 < len(matrices) < len(groups) else []
    if matrices and matrices[0].lines[0].key:
        keyed = zip(matrices[0].headings, ev.labels, strict=False)
        notes.append(f"{'; '.join(f'{key} is {ev.phrases.label(k)}' for key, k in keyed)}.")
    return BreakdownView(f"By {columns(by)}", rates, details, matrices, notes)


def _counts(ev: Evaluation, by: Breakdown, shown: Sequence[Slice], notes: Sequence[str]) -> Table:
    """With a positive class, the four counts are each group's own matrix."""
    positive = ev.positive
    names = ["balanced_accuracy", "macro(f1)", "mcc"] if positive is None else ["precision", "f1"]
    if ev.row_type is RowType.SEVERAL_LABELS and positive is None:
        names = ["subset_accuracy", "micro(f1)", "macro(f1)"]
    asked = [
        *map(str, ev.settings.metrics),
        "invalid_rate",
        "roc_auc",
        "log_loss",
        "calibration_error",
    ]
    names += [name for name in asked if name in ev.metrics and name not in names][:2]
    reasons = (
        (n, each.metrics[n].reason) for each in shown for n in names if not each.metrics[n].defined
    )
    notes = [
        *notes,
        *(
            f"{ev.definitions[n].title} is undefined where {why}."
            for n, why in list(dict.fromkeys(reasons))[:3]
        ),
    ]
    terms = () if positive is None else ("TP", "FP", "FN", "TN")
    headings = [Column("Group", "name", 2.4), *map(Column, terms)]
    headings += (Column(ev.definitions[name].title, weight=1.7) for name in names)
    rows = [
        [
            name_cell(each.key),
            *map(
                count_cell,
                () if positive is None else each.labelled.against_rest(positive).as_tuple,
            ),
            *(_score(ev, each, name) for name in names),
        ]
        for each in shown
    ]
    return Table(
        headings,
        rows,
        f"{'Counts and scores' if terms else 'Scores'} by {columns(by)}",
        notes=notes,
    )


def _score(ev: Evaluation, group: Slice, name: str) -> Cell:
    cell = value_cell(group.metrics[name], ev.definitions[name], interval=True)
    rows = group.row_count
    if ev.positive is not None and name in ("precision", "f1"):
        rows = support(lookup(name), group.labelled.against_rest(ev.positive)).rows
    small = rows < ev.settings.min_count and group.metrics[name].defined
    return replace(cell, text=f"{cell.text}\N{NO-BREAK SPACE}†", tone="muted") if small else cell


def _missed_by_class(
    ev: Evaluation, by: Breakdown, shown: Sequence[Slice], notes: Sequence[str]
) -> Table:
    labels = [each.label for each in worst_first(ev.classes)[:_MOST_CLASS_COLUMNS]]

    def cell(group: Slice, index: int) -> Cell:
        counts = group.labelled.against_rest(labels[index])
        if not (whole := actual_positives(counts)):
            return Cell("no rows", tone="muted")
        share, small = (
            counts.fn / whole,
            actual_positives(counts.unweighted) < ev.settings.min_count,
        )
        sub = f"{amount(counts.fn)} of {amount(whole)}"
        return Cell(
            percent(share, 0) + ("†" if small else ""),
            sub,
            sort_key(share),
            shade(share**2, right=False),
        )

    headings = [
        Column("Group", "name", 1.6),
        *(Column(clipped(ev.phrases.name(k), 24)) for k in labels),
    ]
    rows = [[name_cell(each.key), *(cell(each, i) for i in range(len(labels)))] for each in shown]
    which = "each class" if len(labels) == len(ev.labels) else f"the {len(labels)} worst classes"
    return Table(headings, rows, f"Share missed of {which}, by {columns(by)}", notes=notes)

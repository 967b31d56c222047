"""What classes are taken for: the commonest confusions overall, and those of each class."""

from collections import defaultdict
from collections.abc import Iterator

from confusion._base.labels import NO_CLASS, Label
from confusion._base.sums import add_up
from confusion._base.text import amount, listing, percent, plural
from confusion._counts.row_type import RowType
from confusion._features.classes.confusions import confusions
from confusion._metrics.arithmetic import actual_positives, predicted_positives
from confusion._result.evaluation import Evaluation
from confusion.report._table import Cell, Column, RowLimits, Table, count_cell, sort_key

_MOST_OF_A_CLASS = 100


def commonest_confusions(ev: Evaluation, limits: RowLimits) -> Iterator[Table]:
    mistakes = ev.overall.labelled.mistakes
    largest = confusions(mistakes, limits.confusions + 1)  # one more, to say how large the next is
    if len(ev.labels) <= 2 or not largest:
        return
    counts = [count for _, count in largest]
    shown = limits.confusions
    all_errors = add_up([result.counts.fn for result in ev.classes])
    if not mistakes.has_negatives:
        all_errors = add_up(mistakes.wrong_cells.values())
    rows = []
    for (actual, predicted), count in largest[:shown]:
        # A spurious object is a share of the predictions of its class.
        counts_of_class = ev.overall.labelled.against_rest(
            predicted if actual is NO_CLASS else actual
        )
        of_class = count / (predicted_positives if actual is NO_CLASS else actual_positives)(
            counts_of_class
        )
        of_errors = count / all_errors
        rows.append(
            [
                Cell(ev.phrases.name(actual)),
                Cell(ev.phrases.name(predicted)),
                count_cell(count),
                Cell(percent(of_class), sort=sort_key(of_class)),
                Cell(percent(of_errors), sort=sort_key(of_errors)),
            ]
        )
    notes = []
    total = len(mistakes.wrong_cells)
    if len(rows) < total:
        next_largest = max(counts[shown:], default=0)
        hint = "The HTML report lists those of each class."
        if limits.on_screen:
            hint = "Open a class in the table above to see all of its confusions."
        notes.append(
            f"Showing {amount(len(rows))} of {plural(total, 'confusion')}. No other has more than "
            f"{ev.phrases.rows(next_largest)}. {hint}"
        )
    yield Table(_columns(ev), rows, title="Commonest confusions", notes=notes)


def _columns(ev: Evaluation) -> list[Column]:
    if ev.row_type is RowType.SEVERAL_LABELS:
        actual, predicted = "Missed", "Given instead"
        shares = ("Share of the label", "Share of all misses")
    else:
        actual, predicted = "Actual", "Predicted"
        shares = ("Share of the class", "Share of all errors")
    return [
        Column(actual, "name", 2),
        Column(predicted, "text", 2),
        Column(rows_title(ev)),
        *map(Column, shares),
    ]


def rows_title(ev: Evaluation) -> str:
    """The heading of a column of counts."""
    if ev.sampling:
        return "Estimate"
    return "Weight" if ev.phrases.weighted else units_title(ev)


def units_title(ev: Evaluation) -> str:
    return {"person": "People", "object": "Objects"}.get(ev.phrases.unit, "Rows")


def confusions_by_class(ev: Evaluation) -> dict[Label, list[tuple[str, str]]]:
    """For each class in any error, two titled lists: what it is taken for, and the reverse."""
    if ev.row_type is RowType.SEVERAL_LABELS:
        misses_title, false_alarms_title = "Given instead", "Given in place of"
    else:
        misses_title, false_alarms_title = "Predicted as", "Wrongly predicted for"
    misses: defaultdict[Label, list[str]] = defaultdict(list)
    false_alarms: defaultdict[Label, list[str]] = defaultdict(list)
    name = ev.phrases.name
    for (actual, predicted), count in confusions(ev.overall.labelled.mistakes):
        count_text = amount(count)
        misses[actual].append(f"{name(predicted)} ({count_text})")
        false_alarms[predicted].append(f"{name(actual)} ({count_text})")
    return {
        label: [
            (misses_title, listing(misses[label], most=_MOST_OF_A_CLASS) or "nothing"),
            (false_alarms_title, listing(false_alarms[label], most=_MOST_OF_A_CLASS) or "nothing"),
        ]
        for label in {*misses, *false_alarms}
    }

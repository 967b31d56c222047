"""What classes are taken for: the commonest of all, and each class's own in both directions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from confusion._base.labels import Label
from confusion._base.sums import add_up
from confusion._base.text import amount, listing, percent, plural
from confusion._counts.row_type import RowType
from confusion._features.classes.confusions import confusions
from confusion._metrics.arithmetic import actual_positives
from confusion._result.evaluation import Evaluation
from confusion.report._table import Cell, Column, RowLimits, Table, count_cell, sort_key

_MOST_OF_A_CLASS = 100


def commonest_confusions(ev: Evaluation, room: RowLimits) -> Iterator[Table]:
    mistakes = ev.overall.labelled.mistakes
    wrong = confusions(mistakes, 2 * room.confusions + 1)
    if len(ev.labels) <= 2 or not wrong:
        return
    shown = _with_whole_ties([count for _, count in wrong], room.confusions)
    after, wrong = max((count for _, count in wrong[shown:]), default=0), wrong[:shown]
    total = len(mistakes.wrong_cells)
    errors = add_up([each.counts.fn for each in ev.classes])
    rows = []
    for (actual, predicted), count in wrong:
        share = count / actual_positives(ev.overall.labelled.against_rest(actual))
        names = (Cell(ev.phrases.name(k)) for k in (actual, predicted))
        shares = (Cell(percent(each), sort=sort_key(each)) for each in (share, count / errors))
        rows.append([*names, count_cell(count), *shares])
    titles = "Actual", "Taken for", "Of the class", "Of all errors"
    if ev.row_type is RowType.SEVERAL_LABELS:
        titles = "Missed", "Given instead", "Of the label", "Of all misses"
    columns = [Column(titles[0], "name", 2), Column(titles[1], "text", 2)]
    columns += map(Column, (rows_title(ev), *titles[2:]))
    note = (
        f"Showing {amount(len(rows))} of {plural(total, 'confusion')}; no other has over "
        f"{ev.phrases.rows(after)}. "
        + (
            "Open a class above for its own."
            if room.on_screen
            else "The HTML has each class's own."
        )
    )
    yield Table(
        columns, rows, title="Commonest confusions", notes=[note] if len(rows) < total else []
    )


def rows_title(ev: Evaluation) -> str:
    return "Weight" if ev.phrases.weighted else "Rows"


def _with_whole_ties(counts: Sequence[float], most: int) -> int:
    """How many to show: about `most`, and so that equal ones are all in, or all out."""
    ends = [i for i in range(1, len(counts)) if counts[i - 1] > counts[i]]
    if len(counts) <= 2 * most:
        ends.append(len(counts))
    return min(ends, key=lambda end: abs(end - most), default=most)


def both_ways(ev: Evaluation) -> dict[Label, list[tuple[str, str]]]:
    """For each class with any error: all that it is taken for, and all that is taken for it."""
    titles = (
        ("Given instead", "Given in place of")
        if ev.row_type is RowType.SEVERAL_LABELS
        else ("Taken for", "Taken for it")
    )
    sides: list[defaultdict[Label, list[str]]] = [defaultdict(list), defaultdict(list)]
    names = ev.phrases.names
    for (actual, predicted), count in confusions(ev.overall.labelled.mistakes):
        text = amount(count)
        sides[0][actual].append(f"{names[predicted]} ({text})")
        sides[1][predicted].append(f"{names[actual]} ({text})")
    return {
        label: [
            (title, listing(side.get(label, ()), most=_MOST_OF_A_CLASS) or "nothing")
            for title, side in zip(titles, sides, strict=True)
        ]
        for label in {*sides[0], *sides[1]}
    }

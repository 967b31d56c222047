"""A confusion matrix that fits the page, however many classes it has."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from confusion._base.labels import NO_CLASS, Label
from confusion._base.text import amount, percent, width_of
from confusion._counts.answers import Answers
from confusion._counts.cells import Cells
from confusion._counts.display import INVALID
from confusion._counts.matrix import Matrix, Pair
from confusion._features.classes.confusions import confusions
from confusion._result.evaluation import Evaluation
from confusion._result.records import Slice
from confusion.report._charts.overview import Overview, overview

_MOST_WHOLE = 20
_MOST_CONFUSED = 12
_MOST_WITH_SHARES = 13
_SHADES = 5
# A matrix's cells and totals get this many characters across a page, at each size of type.
_CHARACTERS = {"large": 75, "medium": 95, "small": 122, "tiny": 140}
_MOST_CHARACTERS = max(_CHARACTERS.values())


@dataclass(frozen=True)
class Box:
    """One cell of a matrix. `term` is TP, FP, FN or TN, where those apply."""

    count: str
    share: str
    term: str
    tone: str
    labelled: str = ""  # where the count is an estimate: the labelled rows behind it


@dataclass(frozen=True)
class Line:
    key: str
    name: str
    boxes: Sequence[Box]
    total: str


@dataclass(frozen=True)
class MatrixView:
    """A matrix as text, ready to lay out.

    Where the names do not fit over the columns, each row has a letter, its `key`, and the
    `headings` are those letters.
    """

    row_axis: str
    column_axis: str
    headings: Sequence[str]
    names: Sequence[str]  # of the columns, in full
    lines: Sequence[Line]
    totals: Sequence[str]
    total: str
    size: str  # of the type: a key of `_CHARACTERS`
    characters: float  # across the page, with the views beside it
    title: str = ""

    @property
    def fits(self) -> bool:
        return self.characters <= _MOST_CHARACTERS


@dataclass(frozen=True)
class MatrixSection:
    view: MatrixView
    lead: str
    overview: Overview | None


@dataclass(frozen=True)
class _Grid:
    """A matrix's counts by position: the classes shown, then any others as one, then no class."""

    names: Sequence[str]
    counts: Mapping[tuple[int, int], float]  # by actual and predicted position
    labelled: Mapping[tuple[int, int], float]  # the rows behind each count, if that is an estimate
    actual_totals: Sequence[float]  # one for each class
    predicted_totals: Sequence[float]  # one for each name
    others: int | None  # the position of "all others"
    positive: int | None  # the position of the positive class, if it is one of two

    background: int | None  # its position

    @property
    def class_count(self) -> int:
        return len(self.actual_totals)


def shown_matrix(ev: Evaluation, rows: Slice) -> Matrix:
    """The matrix of these rows, with a column for invalid answers if those count as wrong."""
    answers: Answers | None = rows.kinds.get("answers")
    if answers is None or ev.reading.invalid != "wrong":
        return rows.matrix
    return answers.as_wrong(positive=None)


def shade(share: float, *, right: bool) -> str:
    """The stylesheet's class for a cell that holds this share of its actual class.

    Errors darken by the square root of their share, since even a tenth is worth a look.
    """
    if not share > 0:
        return "right0" if right else "zero"
    depth = share if right else math.sqrt(share)
    return f"{'right' if right else 'wrong'}{min(math.ceil(depth * _SHADES), _SHADES)}"


def matrix_view(
    ev: Evaluation, matrix: Matrix, shown: Sequence[Label], *, across: int = 1, title: str = ""
) -> MatrixView:
    """The classes in `shown`, and any others as one. `across` such views share the page's width."""
    grid = _grid(ev, matrix, shown)
    names = grid.names
    by_actual = ev.settings.display_rows == "actual"
    row_totals = grid.actual_totals if by_actual else grid.predicted_totals
    column_totals = grid.predicted_totals if by_actual else grid.actual_totals

    largest = max([*row_totals, *column_totals], default=0)
    characters = _row_characters(len(names), largest, matrix.total) * across
    size = next((size for size, most in _CHARACTERS.items() if characters <= most), "tiny")
    column_width = _CHARACTERS[size] / across / (len(names) + 1) - 1.5
    is_keyed = not all(_fits_over_column(name, column_width) for name in names)
    keys = list(ascii_uppercase[: len(names)]) if is_keyed else [""] * len(names)
    if is_keyed and by_actual and len(names) > grid.class_count:
        keys[-1] = "∅"  # no row explains the column for no class, so a letter would say nothing

    is_compact = across >= 3
    lines = []
    for row, row_total in enumerate(row_totals):
        boxes = []
        for column in range(len(column_totals)):
            actual, predicted = (row, column) if by_actual else (column, row)
            boxes.append(_box(ev, grid, actual, predicted, is_compact))
        name = "" if is_keyed and is_compact else names[row]
        lines.append(Line(keys[row], name, boxes, amount(row_total)))
    headings = keys if is_keyed else names
    return MatrixView(
        row_axis="Actual" if by_actual else "Predicted",
        column_axis="Predicted" if by_actual else "Actual",
        headings=headings[: len(column_totals)],
        names=names[: len(column_totals)],
        lines=lines,
        totals=list(map(amount, column_totals)),
        total=amount(matrix.total),
        size=size,
        characters=characters,
        title=title,
    )


def _grid(ev: Evaluation, matrix: Matrix, shown: Sequence[Label]) -> _Grid:
    position = {label: i for i, label in enumerate(shown)}
    names = [ev.phrases.name(label) for label in shown]
    others = len(shown)
    has_others = len(shown) < len(matrix.labels)
    if has_others:
        names.append("all others")
    positive = position.get(ev.positive) if len(names) == 2 and ev.positive is not None else None
    classes = range(len(names))
    position[NO_CLASS] = len(names)
    if not matrix.has_negatives:
        names.append(ev.phrases.name(NO_CLASS))
        classes = range(len(names))
    elif NO_CLASS in matrix.by_class:
        names.append("(no class)" if ev.reading.ignore else INVALID)
    answers = range(len(names))

    def positions(pair: Pair) -> tuple[int, int]:
        actual, predicted = pair
        return position.get(actual, others), position.get(predicted, others)

    cells = matrix.tallies.regroup(positions)
    counts = cells.weights
    return _Grid(
        names=names,
        counts=counts,
        labelled=(cells.rows or {}) if cells.strata else {},
        actual_totals=[sum(counts.get((i, j), 0) for j in answers) for i in classes],
        predicted_totals=[sum(counts.get((i, j), 0) for i in classes) for j in answers],
        others=others if has_others else None,
        positive=positive,
        background=None if matrix.has_negatives else position[NO_CLASS],
    )


def _box(ev: Evaluation, grid: _Grid, actual: int, predicted: int, is_compact: bool) -> Box:
    count = grid.counts.get((actual, predicted), 0)
    class_size = grid.actual_totals[actual]
    share = count / class_size if class_size else 0
    is_right = actual == predicted
    if actual == predicted == grid.background:
        return Box("–", "", "", "zero")
    # "All others" taken for "all others" mixes right answers and errors.
    tone = "zero" if actual == predicted == grid.others else shade(share, right=is_right)
    if is_compact:
        return Box(amount(count), "", "", tone)
    # An ignored label on a negative row is an error, but no false alarm.
    is_ignored = predicted >= grid.class_count and bool(ev.reading.ignore)
    if grid.positive is None or is_ignored:
        term = ""
    elif actual == grid.positive:
        term = "TP" if is_right else "FN (Type II)"
    else:
        term = "TN" if is_right else "FP (Type I)"
    has_share = count and len(grid.names) <= _MOST_WITH_SHARES
    labelled = grid.labelled.get((actual, predicted))
    return Box(
        amount(count),
        percent(share, 0) if has_share else "",
        term,
        tone,
        f"({amount(labelled)})" if labelled else "",
    )


def _fits_over_column(name: str, width: float) -> bool:
    """Whether the name fits on about two lines, with no word broken."""
    return width_of(name) <= 2 * width and all(width_of(word) <= width for word in name.split())


def _row_characters(classes: int, largest: float, total: float) -> float:
    """The width of a row's cells and its total, which are all as wide as the widest."""
    widest = max(_number_width(largest), _number_width(total) - 1, 4)
    return (classes + 1) * (widest + 1)


def _number_width(count: float) -> float:
    """In characters, with a comma as half of one."""
    text = amount(count)
    return len(text) - text.count(",") / 2


def fits_beside_findings(ev: Evaluation) -> bool:
    column_count = len(ev.labels) + 1 if ev.invalid else len(ev.matrix.axis)
    width = _row_characters(column_count, ev.matrix.total, ev.matrix.total)
    if not 0 < len(ev.labels) <= 5 or 2 * width > _CHARACTERS["medium"]:
        return False
    background = [] if ev.matrix.has_negatives else [ev.phrases.name(NO_CLASS)]
    return all(_fits_over_column(name, 9) for name in (*ev.phrases.names.values(), *background))


def shares_note(ev: Evaluation) -> str:
    axis = "row" if ev.settings.display_rows == "actual" else "column"
    note = (
        f"Shading and percentages show each cell's share of its {axis}, which is one actual class. "
        "Right answers are outlined."
    )
    if not ev.matrix.has_negatives:
        note += (
            f" The column {ev.phrases.name(NO_CLASS)} has the true objects that no prediction "
            "matches, "
            "and that row the predictions that match no true object."
        )
    if ev.sampling:
        note += " Each count is an estimate for the population, with its labelled rows in brackets."
    if ev.invalid and ev.invalid.rows and ev.reading.invalid == "wrong":
        note += " Invalid answers come after the classes."
    if ev.positive is None or len(ev.labels) <= 2:
        return note
    tp, fp, fn, tn = map(amount, ev.matrix.against_rest(ev.positive).as_tuple)
    return (
        f"{note} For {ev.phrases.label(ev.positive)} against the rest: TP {tp}, FP (Type I) {fp}, "
        f"FN (Type II) {fn}, TN {tn}."
    )


def matrix_section(ev: Evaluation) -> MatrixSection:
    """The whole matrix if it fits; or else its most confused classes, and a picture of them all."""
    matrix = shown_matrix(ev, ev.overall)
    if _fits_whole(ev):
        return MatrixSection(matrix_view(ev, matrix, ev.labels), shares_note(ev), None)
    cell_width = _row_characters(0, matrix.total, matrix.total)
    classes_that_fit = int(_MOST_CHARACTERS / cell_width) - 2  # less "all others" and the totals
    most = max(min(_MOST_CONFUSED, classes_that_fit), 2)
    in_errors = dict.fromkeys(
        label
        for pair, _ in confusions(matrix, _MOST_CONFUSED**2)
        for label in pair
        if label is not NO_CLASS
    )
    candidates = list(in_errors or ev.labels[:_MOST_CONFUSED])
    chosen = set(candidates[:most])
    picture = overview(_between_classes(matrix), transposed=ev.settings.display_rows == "predicted")
    shown = [label for label in picture.order if label in chosen]
    which = "in the largest confusions" if in_errors else "that come first"
    lead = (
        f"Of the {amount(len(ev.labels))} classes, these are the {len(shown)} {which}. "
        f"{shares_note(ev)}"
    )
    return MatrixSection(matrix_view(ev, matrix, shown), lead, picture)


def _between_classes(matrix: Matrix) -> Matrix:
    """Without spurious objects, and with missed ones as answers that are no class."""
    if matrix.has_negatives:
        return matrix
    cells = matrix.tallies.split(lambda pair: pair[0] is not NO_CLASS).get(True, Cells({}))
    return Matrix(matrix.as_plain.classes, cells)


def _fits_whole(ev: Evaluation) -> bool:
    if len(ev.labels) > _MOST_WHOLE:
        return False
    totals = (counts.tp + max(counts.fp, counts.fn) for counts in ev.matrix.by_class.values())
    largest = max(totals, default=0)
    return _row_characters(len(ev.matrix.axis), largest, largest) <= _MOST_CHARACTERS

"""A confusion matrix that fits the page, however many classes it has."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from confusion._base.labels import NO_CLASS, Label
from confusion._base.text import amount, percent, plural, width_of
from confusion._counts.answers import Answers
from confusion._counts.display import INVALID
from confusion._counts.matrix import Matrix
from confusion._features.classes.confusions import confusions
from confusion._result.evaluation import Evaluation
from confusion._result.records import Slice
from confusion.report._charts.overview import Overview, overview

MOST_WHOLE = 20
_MOST_CONFUSED = 12
_MOST_WITH_SHARES = 13
_SHADES = 5
# A matrix's cells and totals get this many characters across a page, at each size of type.
_CHARACTERS = {"large": 75, "medium": 95, "small": 122, "tiny": 140}
_MOST_CHARACTERS = max(_CHARACTERS.values())


@dataclass(frozen=True)
class Box:
    """One cell of a matrix. `term` is TP and its kin."""

    count: str
    share: str
    term: str
    tone: str


@dataclass(frozen=True)
class Line:
    key: str
    name: str
    boxes: Sequence[Box]
    total: str


@dataclass(frozen=True)
class MatrixView:
    """Where the names do not fit over the columns, each row has a key that heads its column."""

    row_axis: str
    column_axis: str
    headings: Sequence[str]
    names: Sequence[str]  # of the columns, in full
    lines: Sequence[Line]
    totals: Sequence[str]
    total: str
    size: str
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


def shown_matrix(ev: Evaluation, rows: Slice) -> Matrix:
    """Invalid answers that count as wrong keep a column of their own."""
    answers: Answers | None = rows.kinds.get("answers")
    if answers is None or ev.reading.invalid != "wrong":
        return rows.matrix
    return answers.as_wrong(positive=None)


def shade(share: float, *, right: bool) -> str:
    """Errors darken by the square root of their share, since even a tenth is worth a look."""
    if not share > 0:
        return "right0" if right else "zero"
    depth = share if right else math.sqrt(share)
    return f"{'right' if right else 'wrong'}{min(math.ceil(depth * _SHADES), _SHADES)}"


def matrix_view(
    ev: Evaluation, matrix: Matrix, shown: Sequence[Label], *, across: int = 1, title: str = ""
) -> MatrixView:
    """The classes in `shown`, and any others as one. `across` such views share the page's width."""
    n, at = len(shown), {label: i for i, label in enumerate(shown)}
    names = [ev.phrases.name(label) for label in shown]
    if n < len(matrix.labels):
        names.append("all others")
    positive = at.get(ev.positive) if len(names) == 2 and ev.positive is not None else None
    classes, at[NO_CLASS] = range(len(names)), len(names)
    if NO_CLASS in matrix.by_class:
        names.append("(no class)" if ev.reading.ignore else INVALID)
    cells = matrix.tallies.regroup(lambda pair: (at.get(pair[0], n), at.get(pair[1], n))).weights
    answers = range(len(names))
    actual = [sum(cells.get((a, p), 0) for p in answers) for a in classes]
    predicted = [sum(cells.get((a, p), 0) for a in classes) for p in answers]

    def box(a: int, p: int) -> Box:
        count = cells.get((a, p), 0)
        share = count / actual[a] if actual[a] else 0
        term = ""
        # An ignored label on a negative row is an error, but no false alarm.
        if positive is not None and across < 3 and (p in classes or not ev.reading.ignore):
            term = [["FP (Type I)", "TN"], ["FN (Type II)", "TP"]][a == positive][a == p]
        has_share = count and len(names) <= _MOST_WITH_SHARES and across < 3
        tone = "zero" if a == p == n else shade(share, right=a == p)
        return Box(amount(count), percent(share, 0) if has_share else "", term, tone)

    by_actual = ev.settings.display_rows == "actual"
    rows, columns = (actual, predicted) if by_actual else (predicted, actual)
    characters = _characters(len(names), max([*actual, *predicted], default=0), matrix.total)
    size = next((k for k, room in _CHARACTERS.items() if characters * across <= room), "tiny")
    fit = _CHARACTERS[size] / across / (len(names) + 1) - 1.5
    too_wide = any(width_of(word) > fit for name in names for word in name.split())
    keyed = too_wide or any(width_of(name) > 2 * fit for name in names)
    keys = list(ascii_uppercase[: len(names)]) if keyed else [""] * len(names)
    if keyed and by_actual and names[len(classes) :]:
        keys[-1] = "∅"
    return MatrixView(
        row_axis="Actual" if by_actual else "Predicted",
        column_axis="Predicted" if by_actual else "Actual",
        headings=(keys if keyed else names)[: len(columns)],
        names=names[: len(columns)],
        lines=[
            Line(
                keys[i],
                "" if keyed and across > 2 else names[i],
                [box(i, j) if by_actual else box(j, i) for j in range(len(columns))],
                amount(rows[i]),
            )
            for i in range(len(rows))
        ],
        totals=list(map(amount, columns)),
        total=amount(matrix.total),
        size=size,
        characters=characters * across,
        title=title,
    )


def _characters(classes: int, largest: float, total: float) -> float:
    """Across all the cells of a row, which are as wide as each other."""
    cell, corner = (len(text) - text.count(",") / 2 for text in map(amount, (largest, total)))
    widest = max(cell, corner - 1, 4)
    return (classes + 1) * (widest + 1)


def fits_beside_findings(ev: Evaluation) -> bool:
    room = _characters(len(ev.labels) + bool(ev.invalid), ev.matrix.total, ev.matrix.total) * 2
    if not 0 < len(ev.labels) <= 5 or room > _CHARACTERS["medium"]:
        return False
    names = ev.phrases.names.values()
    words = (word for name in names for word in name.split())
    return max(map(width_of, names)) <= 18 and max(map(width_of, words), default=0) <= 9


def shares_note(ev: Evaluation) -> str:
    axis = "row" if ev.settings.display_rows == "actual" else "column"
    note = (
        f"Shading and percentages are shares of the actual class, so of each {axis}. Right "
        "answers are outlined."
    )
    if ev.invalid and ev.invalid.rows and ev.reading.invalid == "wrong":
        note += " Answers that are no class come after the classes."
    if ev.positive is None or len(ev.labels) <= 2:
        return note
    tp, fp, fn, tn = map(amount, ev.matrix.against_rest(ev.positive).as_tuple)
    return (
        f"{note} For {ev.phrases.label(ev.positive)} against the rest: TP {tp}, FP (Type I) {fp}, "
        f"FN (Type II) {fn}, TN {tn}."
    )


def matrix_section(ev: Evaluation) -> MatrixSection:
    matrix, count = shown_matrix(ev, ev.overall), len(ev.labels)
    largest = max((c.tp + max(c.fp, c.fn) for c in ev.matrix.by_class.values()), default=0)
    if count <= MOST_WHOLE and _characters(count, largest, largest) <= _MOST_CHARACTERS:
        return MatrixSection(matrix_view(ev, matrix, ev.labels), shares_note(ev), None)
    room = int(_MOST_CHARACTERS / _characters(0, matrix.total, matrix.total)) - 2
    in_errors = dict.fromkeys(
        label for pair, _ in confusions(matrix, _MOST_CONFUSED**2) for label in pair
    )
    picture = overview(matrix, transposed=ev.settings.display_rows == "predicted")
    chosen = set([*in_errors, *ev.labels[:_MOST_CONFUSED]][: max(min(_MOST_CONFUSED, room), 2)])
    shown = [label for label in picture.order if label in chosen]
    which = "in the largest confusions" if in_errors else "that come first"
    lead = f"The {plural(len(shown), 'class')} {which}, of {amount(count)}. {shares_note(ev)}"
    return MatrixSection(matrix_view(ev, matrix, shown), lead, picture)

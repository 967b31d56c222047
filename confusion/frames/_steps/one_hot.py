"""One class a row, written as a column of 0 and 1 for each class."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from confusion._base.errors import InputError
from confusion._base.labels import Label
from confusion._base.spelling import MISSING_WORDS
from confusion._base.text import quoted
from confusion._counts.row_type import RowType
from confusion._options.evaluation_reading import EvaluationReading
from confusion.frames._sources.patterns import class_names
from confusion.frames._sources.roles import SIDES, Role, Use
from confusion.frames._sources.table import Batch, Table

YES_OR_NO = {
    **dict.fromkeys(["1", "1.0", "1,0", "true", "yes"], 1),
    **dict.fromkeys(["0", "0.0", "0,0", "false", "no"], 0),
}


def from_one_hot(table: Table, reading: EvaluationReading, _: Label | None) -> Table:
    """The table with one column of classes in place of each pattern's columns of 0 and 1."""
    if reading.row_type is RowType.SEVERAL_LABELS:
        return table
    for side, marks_use in SIDES.items():
        if table.picked.roles(marks_use):
            table = _as_one_column(table, Role(side), reading)
    return table


def _as_one_column(table: Table, role: Role, reading: EvaluationReading) -> Table:
    names = table.picked.names
    pattern = getattr(reading, role.use.option)
    # With --invalid, a prediction without a 1 is an invalid answer, and not an error.
    may_be_empty = role.use is not Use.ACTUAL and reading.invalid is not None
    mark_roles = table.picked.roles(SIDES[role.use])
    classes = class_names([names[mark_role] for mark_role in mark_roles], [pattern])
    is_plain_name = classes == [pattern.strip()]  # of a column that has a * in its name

    labels: Sequence[Label] = classes
    if not table.as_text and all(name.isdecimal() for name in classes):
        labels = list(map(int, classes))  # as the other columns of a typed frame would have them

    def batches() -> Iterator[Batch]:
        for lazy, lines in table.batches():
            frame = lazy.collect()
            if is_plain_name:
                column = frame[mark_roles[0]]
            else:
                marks = frame.select(_marks(mark_role, reading.null) for mark_role in mark_roles)
                if may_be_empty:
                    marks = marks.select(pl.all().replace(0, None))
                _refuse_unless_one_hot(marks, table, lines, pattern)
                column = _marked_classes(marks, labels)
            yield Batch(frame.drop(mark_roles).with_columns(column.alias(role)).lazy(), lines)

    remaining = {key: name for key, name in names.items() if key not in mark_roles}
    picked = replace(table.picked, names={role: pattern.strip(), **remaining}, columns=())
    return replace(table, picked=picked, batches=batches)


def _marks(role: str, null: Sequence[str]) -> pl.Expr:
    """1 or 0; null where it is missing, and -1 for anything else."""
    text = pl.col(role).cast(pl.String).str.strip_chars().str.to_lowercase().fill_null("")
    known = YES_OR_NO | dict.fromkeys(["", *MISSING_WORDS, *map(str.lower, null)])
    return text.replace_strict(known, default=-1, return_dtype=pl.Int32)


def _refuse_unless_one_hot(
    marks: pl.DataFrame, table: Table, lines: Sequence[int], pattern: str
) -> None:
    ones = pl.sum_horizontal(pl.all() == 1)
    faults = {
        "a value that is not 0 or 1. Give probabilities as --probabilities.": (
            pl.any_horizontal(pl.all() == -1)
        ),
        "more than one 1. If a row can have several labels, add --multilabel.": ones > 1,
        "no 1. Each class needs its column. If a row can have no label, add --multilabel.": (
            (ones == 0) & pl.all_horizontal(pl.all().is_not_null())
        ),
    }
    for fault, condition in faults.items():
        row = marks.select(pl.arg_where(condition).first()).item()
        if row is not None:
            where = f"{table.name}, {table.unit} {lines[row]:,}"
            raise InputError(f"{where}: the columns {quoted(pattern)} hold {fault}")


def _marked_classes(marks: pl.DataFrame, classes: Sequence[Label]) -> pl.Series:
    pairs = zip(marks.columns, classes, strict=True)
    chosen = (pl.when(pl.col(role) == 1).then(pl.lit(name)) for role, name in pairs)
    return marks.select(pl.coalesce(chosen)).to_series()

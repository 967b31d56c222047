"""A table with the columns TN, FP, FN and TP: a finished matrix on each row."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from confusion._base.errors import InputError
from confusion._base.labels import Classes, Label, spelling_key, usual_pair
from confusion._base.text import listing, quoted
from confusion._options.reading import Reading
from confusion._result.counted import Note
from confusion.frames._sources.roles import Role, Use
from confusion.frames._sources.table import Batch, Table
from confusion.frames._sources.totals import TOTALS

_ROWS_ARE_ADDED = Note(
    "The overall figures add up the rows of TN, FP, FN and TP. If those count the same cases "
    "again, as for models or classes, read only the groups."
)


def from_outcomes(table: Table, reading: Reading, positive: Label | None) -> Table:
    """A table of TN, FP, FN and TP as rows of (actual, predicted, count). Others are unchanged."""
    names = table.picked.names
    if "tp" not in names:
        return table
    no, yes = _two_classes(reading, positive)
    cells = {  # (actual, predicted)
        Role(Use.TN): (no, no),
        Role(Use.FP): (no, yes),
        Role(Use.FN): (yes, no),
        Role(Use.TP): (yes, yes),
    }
    groups = {role: name for role, name in names.items() if role not in cells}
    _refuse_adding_rows(table, list(groups))

    def batches() -> Iterator[Batch]:
        for frame, numbers in table.batches():
            rows = (
                frame.select(
                    *groups,
                    actual=pl.lit(actual),
                    predicted=pl.lit(predicted),
                    count=pl.col(role).cast(pl.String),
                )
                for role, (actual, predicted) in cells.items()
            )
            yield Batch(pl.concat(rows), list(numbers) * len(cells))

    count_name = ", ".join(names[role] for role in cells)
    roles = {
        Role(Use.ACTUAL): "actual",
        Role(Use.PREDICTED): "predicted",
        Role(Use.COUNT): count_name,
    }
    notes = [*table.picked.notes, _ROWS_ARE_ADDED] if groups else table.picked.notes
    picked = replace(table.picked, names=roles | groups, notes=notes)
    return replace(table, picked=picked, batches=batches, check=lambda _: None, rows_per_line=4)


def _two_classes(reading: Reading, positive: Label | None) -> tuple[Label, Label]:
    """The negative and the positive class: 0 and 1, unless they are named."""
    if reading.labels is None:
        named = 1 if positive is None else positive
        pair = usual_pair([named])
        if pair is None:
            return f"not {named}", str(named)
        no, yes = pair
        negative = yes if named == no else no
        return negative, named
    chosen = Classes(tuple(reading.labels)).positive(positive)
    if chosen is None or len(reading.labels) != 2:
        raise InputError(
            "TN, FP, FN and TP count two classes. Declare two with --label, or none, and say "
            "which TP stands for with --positive."
        )
    return next(label for label in reading.labels if label != chosen), chosen


def _refuse_adding_rows(table: Table, groups: list[Role]) -> None:
    """Raises unless `groups` tell all the rows apart, and none of the rows is a total.

    The rows may be models, classes or thresholds, which count the same cases again.
    """
    frames = [batch.frame.collect() for batch in table.batches()]
    if groups:
        keys = [row for frame in frames for row in frame[groups].rows()]
    else:
        keys = [() for frame in frames for _ in range(frame.height)]
    if len(set(keys)) < len(keys):
        unused = set(table.picked.columns) - set(table.picked.names.values()) - {""}
        hint = f"from {listing(map(quoted, sorted(unused)))}" if unused else "after adding one"
        raise InputError(
            f"{quoted(table.name)} has TN, FP, FN and TP on {len(keys):,} rows, each a matrix of "
            f"its own. Name the columns that tell them apart with --by, {hint}."
        )
    values = [value for key in keys for value in key] if len(keys) > 1 else []
    if totals := [value for value in values if spelling_key(value) in TOTALS]:
        raise InputError(
            f"{quoted(table.name)} has a row for {quoted(totals[0])}, which looks like the sum of "
            "the others. Remove it, or rename it if it is a group."
        )

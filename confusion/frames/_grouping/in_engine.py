"""Other libraries' frames, through Narwhals. Their engine groups, and only counts come back."""

from typing import Any

import narwhals as nw
import numpy as np

from confusion._base.errors import InputError
from confusion._base.labels import is_missing
from confusion._base.numeric import Floats
from confusion._base.text import quoted
from confusion._counts.grid import EXACT, Arithmetic, search_grids, snap
from confusion.frames._grouping.limits import MOST_CLASSES, check_limits
from confusion.frames._grouping.native import Frame, Selection
from confusion.frames._grouping.numbers import RULES, is_valid
from confusion.frames._grouping.query import Part, Query
from confusion.frames._grouping.records import Coded, Records, unambiguous
from confusion.frames._sources.columns import Picker


def group_in_engine(selection: Selection, picker: Picker) -> Part:
    frame, picked = selection.frame, selection.picked
    query = Query(picked.names, picker.reading.threshold, bool(picker.reading.invalid))
    numbers = query.numbers
    # Each number gets a key that says whether it is fit, so that one pass also checks it.
    frame = frame.with_columns(_state(role).alias(f"{role}_state") for role in numbers)
    fit = {role: nw.col(f"{role}_state") == "fit" for role in numbers}
    frame = frame.with_columns(
        nw.when(fit[r]).then(nw.col(r)).otherwise(0.0).alias(r) for r in numbers
    )
    keys, bits = [*query.keys, *(f"{role}_state" for role in numbers)], EXACT
    if "score" in numbers:
        bits = _finest_grid(frame.filter(fit["score"]), query.threshold)
        frame = _snapped(frame, bits, query.threshold)
    sums = {"rows": nw.col("count").cast(nw.Int64)} if "count" in numbers else {}
    if "weight" in numbers:
        weight = nw.col("weight") * (nw.col("count") if "count" in numbers else 1)
        sums |= {"sum": weight, "squares": weight * nw.col("weight")}
    try:
        grouped = (frame.with_columns(**sums) if sums else frame).group_by(
            keys, drop_null_keys=False
        )
        distinct = grouped.agg(nw.len().alias("lines"), *(nw.col(name).sum() for name in sums))
    except TypeError as error:  # pandas does not know what an object column holds until now
        raise _not_plain(error) from error

    found = distinct.head(MOST_CLASSES + 1).collect()
    if len(found) > MOST_CLASSES:
        check_limits(
            query,
            lambda some: _count(frame.select(some).unique()),
            lambda role: [str(value) for value in found[role].head(1000)],
        )
        found = distinct.collect()
    _refuse_unfit(found, query)
    return Part(
        name=picker.where,
        query=query,
        records=_records(found, query),
        rows=int(found["lines"].sum() or 0),
        bits=bits,
        notes=picked.notes,
        locate=lambda *_: picker.where,
        columns=picked.columns,
        first_rows=selection.first_rows,
        orders=selection.orders,
    )


def _state(role: str) -> nw.Expr:
    value: Any = nw.col(role)
    valid: Any = is_valid(role, value)
    state = nw.when(valid).then(nw.lit("fit")).otherwise(nw.lit("bad"))
    if role == "weight":
        state = nw.when(value == 0).then(nw.lit("zero")).otherwise(state)
    return nw.when(value.is_null()).then(nw.lit("missing")).otherwise(state)


def _count(frame: Frame) -> int:
    return int(frame.select(nw.len()).collect().item())


def _finest_grid(frame: Frame, threshold: float | None) -> int:
    scores = frame.select("score").unique()
    return search_grids(lambda bits: _count(_snapped(scores, bits, threshold).unique()), EXACT)


def _step(values: nw.Expr, bits: int) -> nw.Expr:
    """A logarithm can be off by one next to a power of two, so it is mended."""
    size = values.abs().clip(lower_bound=1e-290)
    power = nw.lit(2.0) ** size.log(2).round(0)
    return nw.when(power > size).then(power).otherwise(power * 2) * 2.0**-bits


def _snapped(frame: Frame, bits: int, threshold: float | None) -> Frame:
    using = Arithmetic(lambda c, a, b: nw.when(c).then(a).otherwise(b), nw.Expr.floor, _step)
    return frame.with_columns(score=snap(nw.col("score"), bits, threshold, using))


def _refuse_unfit(found: nw.DataFrame[Any], query: Query) -> None:
    for role in query.numbers:
        unfit = {"bad", "missing"} if role == "count" else {"bad"}
        if set(found[f"{role}_state"]) & unfit:
            name = quoted(query.names[role])
            raise InputError(f"The column {name} holds a value that is no {role}. {RULES[role]}")


def _records(found: nw.DataFrame[Any], query: Query) -> Records:
    def numbers(name: str, role: str) -> Floats:
        missing = np.array(found[f"{role}_state"].to_list()) == "missing"
        return np.where(missing, np.nan, np.array(found[name].to_list(), float) + 0.0)

    def coded(role: str) -> Coded:
        values = numbers(role, role).tolist() if role == "score" else found[role].to_list()
        try:
            return Coded.of(list(map(unambiguous, values))).mapped(
                lambda value: None if is_missing(value) else value
            )
        except TypeError as error:
            raise _not_plain(error) from error

    rows = found["rows" if "count" in query.names else "lines"].to_list()
    return Records(
        {role: coded(role) for role in query.keys},
        np.array(list(map(int, rows)), object),
        tuple(numbers(name, "weight") for name in ("sum", "squares") if "weight" in query.names),
    )


def _not_plain(error: TypeError) -> InputError:
    return InputError(f"Each row needs one plain value for a label or a group ({error}).")

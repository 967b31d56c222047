"""Other libraries' frames, through Narwhals. Their engine groups, and only counts come back."""

from collections.abc import Sequence
from typing import Any

import narwhals as nw

from confusion._counts.cells import Tally
from confusion._counts.errors import InputError, UsageError
from confusion._counts.grid import EXACT, MOST_SCORES
from confusion._counts.labels import is_missing
from confusion._counts.text import quoted
from confusion.frames._columns import NUMBER_ROLES, Picked, Picker
from confusion.frames._group_by import key_roles
from confusion.frames._limits import MOST_CLASSES, check_limits
from confusion.frames._numbers import RULES, is_valid
from confusion.frames._table import Part, Record

Frame = nw.LazyFrame[Any]


def group_in_engine(native: object, picker: Picker) -> Part:
    frame, picked = _select(native, picker)
    roles = key_roles(list(picked.names))
    numbers = [role for role in NUMBER_ROLES if role in picked.names]
    # Each number gets a key that says whether it is fit, so that one pass also checks it.
    frame = frame.with_columns(_state(role).alias(f"{role}_state") for role in numbers)
    fit = {role: nw.col(f"{role}_state") == "fit" for role in numbers}
    frame = frame.with_columns(
        nw.when(fit[r]).then(nw.col(r)).otherwise(0.0).alias(r) for r in numbers
    )
    keys, bits = [*roles, *(f"{role}_state" for role in numbers)], EXACT
    if "score" in numbers:
        bits = _finest_grid(frame.filter(fit["score"]), picker.reading.threshold)
        frame = _snapped(frame, bits, picker.reading.threshold)
        keys.append("score")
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
        raise InputError(
            f"Each row needs one plain value for a label or a group ({error})."
        ) from error

    found = distinct.head(MOST_CLASSES + 1).collect()
    if len(found) > MOST_CLASSES:
        check_limits(
            picked.names,
            roles,
            lambda some: _count(frame.select(some).unique()),
            lambda role: [str(value) for value in found[role].head(1000)],
        )
        found = distinct.collect()
    records = [_record(row, roles, numbers, picked) for row in found.iter_rows(named=True)]
    lines = int(found["lines"].sum() or 0)
    return Part(
        picker.where,
        picked.names,
        roles,
        records,
        lines,
        bits,
        picked.notes,
        lambda *_: picker.where,
    )


def _select(native: Any, picker: Picker) -> tuple[Frame, Picked]:
    if hasattr(native, "unify_dictionaries"):  # PyArrow cannot group chunks whose categories differ
        native = native.unify_dictionaries()
    try:
        frame = nw.from_native(native)
    except TypeError:
        raise UsageError(
            f"Cannot count a {type(native).__name__}. Pass a path, or a Polars, pandas, PyArrow, "
            "DuckDB or PySpark frame; for sequences, use confusion.count."
        ) from None
    except nw.exceptions.DuplicateError as error:
        raise InputError(f"The frame has columns of the same name. Rename them. {error}") from error
    names = frame.columns
    picked = picker.pick([str(name) for name in names])
    safe = [f"column{i}" for i in range(len(names))]
    if frame.implementation.is_spark_like():  # which takes a dot in a name for a field of a struct
        frame = nw.from_native(native.toDF(*safe))
    else:
        frame = frame.rename(dict(zip(names, safe, strict=True)))
    selected = frame.lazy().select(nw.col(safe[i]).alias(r) for r, i in picked.positions.items())
    columns = []
    for role, dtype in selected.collect_schema().items():
        column, is_number = nw.col(role), role in NUMBER_ROLES
        if dtype.is_nested() or (is_number and not (dtype.is_numeric() or dtype.is_boolean())):
            raise InputError(
                f"The column {quoted(picked.names[role])} holds {dtype} values. Each row needs one "
                f"{'number' if is_number else 'plain value'} there."
            )
        if dtype == nw.Float32:  # by way of its digits, as for Polars
            column = column.cast(nw.String).cast(nw.Float64)
        columns.append(column.cast(nw.Float64) if is_number else column)
    return selected.select(columns), picked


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
    """As `grid.finest_grid`, with the engine counting the distinct scores."""
    scores = frame.select("score").unique()
    fits, too_fine = (EXACT, EXACT) if _count(scores) <= MOST_SCORES else (1, EXACT)
    while too_fine - fits > 1:
        bits = (fits + too_fine) // 2
        if _count(_snapped(scores, bits, threshold).select("score").unique()) <= MOST_SCORES:
            fits = bits
        else:
            too_fine = bits
    return fits


def _snapped(frame: Frame, bits: int, threshold: float | None) -> Frame:
    """As `grid.snap`. A logarithm can be off by one next to a power of two, so it is mended."""
    if bits == EXACT:
        return frame
    score, size, power = nw.col("score"), nw.col("size"), nw.col("power")
    frame = frame.with_columns(
        origin=((score >= 0.5) & (score < 1)).cast(nw.Int32).cast(nw.Float64)
    )
    frame = frame.with_columns(size=(score - nw.col("origin")).abs().clip(lower_bound=1e-290))
    frame = frame.with_columns(power=nw.lit(2.0) ** size.log(2).round(0))
    step = nw.when(power > size).then(power).otherwise(power * 2) * 2.0**-bits
    snapped = ((score - nw.col("origin")) / step).floor() * step + nw.col("origin")
    if threshold is not None:
        snapped = (
            nw.when((score >= threshold) & (snapped < threshold)).then(threshold).otherwise(snapped)
        )
    return frame.with_columns(score=snapped)


def _record(
    row: dict[str, Any], roles: Sequence[str], numbers: Sequence[str], picked: Picked
) -> Record:
    states = {role: row[f"{role}_state"] for role in numbers}
    for role, state in states.items():
        if state == "bad" or (role, state) == ("count", "missing"):
            name = quoted(picked.names[role])
            raise InputError(f"The column {name} holds a value that is no {role}. {RULES[role]}")
    rows = int(row.get("rows", row["lines"]))
    tally = (
        Tally(row["sum"], rows, row["squares"]) if "weight" in states else Tally(rows, rows, rows)
    )
    lacking = next((role for role in reversed(numbers) if states[role] == "missing"), None)
    values = tuple(None if is_missing(row[role]) else row[role] for role in roles)
    return Record(values, row["score"] + 0.0 if "score" in row else None, lacking, tally)

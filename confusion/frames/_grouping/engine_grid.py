"""The grids of scores, in an engine's expressions."""

from typing import Any

import narwhals as nw

from confusion._counts.grid import EXACT, FINEST, Arithmetic, search_grids, snap
from confusion.frames._grouping.engine_frames import Frame


def row_count(frame: Frame) -> int:
    return int(frame.select(nw.len()).collect().item())


def on_grid(scores: nw.Expr, bits: int, threshold: float | None) -> nw.Expr:
    """`snap` as an expression: each score rounded down to the grid of so many bits."""

    def where(condition: nw.Expr, then: Any, otherwise: Any) -> nw.Expr:
        return nw.when(condition).then(then).otherwise(otherwise)

    snapped: nw.Expr = snap(scores, bits, threshold, Arithmetic(where, nw.Expr.floor, _step))
    return snapped


def on_finest_grid(frame: Frame, name: str) -> Frame:
    """With a column of probabilities at the points of the grid that `codes_of` would put it on."""
    probability = nw.col(name)
    distance = nw.col("distance")  # from 0 or 1, whichever is nearer
    is_high = probability >= 0.5
    # Each step is a column, since an engine works out an expression anew wherever it is repeated.
    frame = frame.with_columns(
        distance=nw.when(is_high).then(1 - probability).otherwise(probability)
    )
    frame = frame.with_columns(distance=on_grid(distance, FINEST, None))
    return frame.with_columns(nw.when(is_high).then(1 - distance).otherwise(distance).alias(name))


def finest_grid_of(frame: Frame, threshold: float | None) -> int:
    """`finest_grid` for a frame's column "score". Each grid that is tried takes a query."""
    scores = frame.select("score").unique()

    def values_on(bits: int) -> int:
        return row_count(scores.select(score=on_grid(nw.col("score"), bits, threshold)).unique())

    return search_grids(values_on, EXACT)


def _step(values: nw.Expr, bits: int) -> nw.Expr:
    """The grid's step at each value: the next power of two above it, over 2^bits."""
    size = values.abs().clip(lower_bound=1e-290)
    two = size * 0 + 2  # a float, where PostgreSQL would take the literal 2.0 for a decimal
    power = two ** size.log(2).round(0)
    # A logarithm can be off by one next to a power of two, so the comparison decides.
    return nw.when(power > size).then(power).otherwise(power * 2) * 2.0**-bits

"""A finished matrix of a sample, whose strata are the classes along one of its axes."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from confusion._base.labels import Label
from confusion._options.evaluation_reading import EvaluationReading
from confusion.frames._sources.roles import Role, Use
from confusion.frames._sources.table import Batch, Table


def with_matrix_strata(table: Table, reading: EvaluationReading, _: Label | None) -> Table:
    if not (reading.matrix_rows and reading.sampled_by):
        return table
    (axis,) = reading.sampled_by
    role = Role(Use.STRATUM, 0)

    def batches() -> Iterator[Batch]:
        for frame, lines in table.batches():
            yield Batch(frame.with_columns(pl.col(axis).alias(role)), lines)

    picked = replace(table.picked, names={**table.picked.names, role: axis})
    return replace(table, picked=picked, batches=batches)

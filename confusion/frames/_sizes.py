"""Opening the strata's sizes, which may be a file, a frame or a mapping."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from confusion._base.errors import InputError
from confusion._options.evaluation_reading import EvaluationReading
from confusion._options.option import as_tuple
from confusion._result.counted import Source
from confusion.frames._first_pass import Inputs
from confusion.frames._opening import opened
from confusion.frames._sources.sizes import Sizes, read_sizes, sizes_picker


def with_sizes(
    inputs: Inputs, reading: EvaluationReading
) -> tuple[EvaluationReading, Sizes, list[Source]]:
    """The sizes and their sources, and the reading with the columns of strata that they name."""
    strata = () if reading.matrix_rows else reading.sampled_by
    source = inputs.sizes
    if isinstance(source, Mapping):
        source = _as_frame(
            source, reading.sampled_by or (["predicted"] if reading.matrix_rows else [])
        )
    sizes, sources = open_sizes(source, inputs.base, reading, strata)
    if reading.matrix_rows and len(sizes.columns) > 1:
        raise InputError(
            f"For a finished matrix, {sizes.name} needs two columns: a class and its size."
        )
    named = [sizes.matrix_axis] if reading.matrix_rows else sizes.columns
    return replace(reading, sampled_by=reading.sampled_by or named), sizes, sources


def open_sizes(
    source: object, base: Path, reading: EvaluationReading, strata: Sequence[str]
) -> tuple[Sizes, list[Source]]:
    with ExitStack() as stack:
        tables = opened(source, base, stack)
        table, *more = tables.tables(sizes_picker(reading))
        if more:
            raise InputError("--sizes takes one file.")
        sizes = read_sizes(table, strata)
        sources, _ = tables.sources([len(sizes.by_key)])
    return sizes, [replace(file, is_sizes=True) for file in sources]


def _as_frame(sizes: Mapping[Any, Any], strata: Sequence[str]) -> pl.DataFrame:
    rows = [
        [*map(str, as_tuple(key)), None if size is None else str(size)]
        for key, size in sizes.items()
    ]
    if not strata or any(len(row) != len(strata) + 1 for row in rows):
        raise InputError("A mapping of sizes has a value of each sampled_by= column in every key.")
    return pl.DataFrame(rows, dict.fromkeys([*strata, "rows"], pl.String), orient="row")

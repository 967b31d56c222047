"""Columns of numbers, cut into the ranges that `bins` asks for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import polars as pl

from confusion._base.labels import Label
from confusion._base.text import exact
from confusion._options.evaluation_reading import EvaluationReading
from confusion.frames._sources.numbers import Numbers
from confusion.frames._sources.roles import Role, Use
from confusion.frames._sources.table import Batch, Table


def binned_roles(reading: EvaluationReading) -> dict[Role, Sequence[float]]:
    """The columns of groups and of strata that are cut, with their edges."""
    edges = {name.strip().casefold(): column_edges for name, column_edges in reading.bins.items()}
    return {
        Role(use, i): edges[name.strip().casefold()]
        for use, names in ((Use.GROUP, reading.by), (Use.STRATUM, reading.sampled_by))
        for i, name in enumerate(names)
        if name.strip().casefold() in edges
    }


def bin_names(edges: Sequence[float]) -> list[str]:
    """The name of each bin, lowest first. An edge belongs to the bin above it."""
    texts = list(map(exact, edges))
    between = (f"{low} to under {high}" for low, high in pairwise(texts))
    return [f"under {texts[0]}", *between, f"{texts[-1]} or more"]


def with_bins(table: Table, reading: EvaluationReading, _: Label | None) -> Table:
    edges = binned_roles(reading)
    if not edges:
        return table

    def batches() -> Iterator[Batch]:
        parsers = {role: Numbers(table, role, [*reading.null, "NaN"]) for role in edges}
        for lazy, lines in table.batches():
            frame = lazy.collect()
            columns = (_in_bins(parsers[role].parse(frame[role]), edges[role]) for role in edges)
            yield Batch(frame.with_columns(columns).lazy(), lines)
        for parser in parsers.values():
            parser.finish()

    return replace(table, batches=batches)


def _in_bins(values: pl.Series, edges: Sequence[float]) -> pl.Series:
    names = bin_names(edges)
    bin_numbers = pl.Series(edges).search_sorted(values, "right").set(values.is_null(), None)
    return pl.Series(values.name, names, pl.Enum(names)).gather(bin_numbers)

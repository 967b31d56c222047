"""From any source to counts: each table is grouped, then all are tidied together."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import polars as pl

from confusion._base.errors import InputError
from confusion._base.labels import Label
from confusion._options.reading import EvaluationReading
from confusion._result.counted import Counted, Note
from confusion.frames._cleaning.assemble import assemble
from confusion.frames._cleaning.clean import clean
from confusion.frames._grouping.in_batches import GroupBy, Progress
from confusion.frames._grouping.query import Part
from confusion.frames._rows.multilabel import count_label_sets
from confusion.frames._rows.probabilities import count_probabilities
from confusion.frames._sources.columnar import polars_table
from confusion.frames._sources.columns import Picker, is_wide
from confusion.frames._sources.formats import open_table
from confusion.frames._sources.outcomes import unfolded
from confusion.frames._sources.paths import Hasher, Input, find_inputs
from confusion.frames._sources.table import Table, rows_at_once


def read(
    source: object,
    reading: EvaluationReading,
    positive: Label | None,
    progress: Progress = lambda name, rows: None,
    base: Path = Path(),
) -> Counted:
    """Relative paths start from `base`."""
    paths = [source] if isinstance(source, str | os.PathLike) else source
    if isinstance(paths, list | tuple) and all(isinstance(p, str | os.PathLike) for p in paths):
        with ExitStack() as stack:
            return _read_files(*find_inputs(paths, stack, base), reading, positive, progress)
    if reading.matrix_rows:
        raise InputError("matrix_rows is for files. For a table in memory, use Matrix.from_table.")
    picker = Picker("the frame", reading)
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        table = polars_table(source, picker, as_text=False)
    else:
        from confusion.frames._grouping.in_engine import group_in_engine
        from confusion.frames._grouping.native import select

        selection = select(source, picker)
        if "actual" in selection.picked.names and not any(map(is_wide, selection.picked.names)):
            return assemble(clean([group_in_engine(selection, picker)], reading), positive)
        table = selection.as_table(picker.where, rows_at_once(selection.picked, reading))
    table = unfolded(table, reading, positive)
    return _count([table], [GroupBy(reading, progress).run(table)], reading, positive)


def _count(
    tables: Sequence[Table],
    parts: Sequence[Part],
    reading: EvaluationReading,
    positive: Label | None,
) -> Counted:
    cleaned = clean(parts, reading)
    if reading.multilabel:
        return count_label_sets(tables, cleaned)
    if reading.probabilities or reading.confidence:
        return count_probabilities(tables, cleaned, positive)
    return assemble(cleaned, positive)


def _read_files(
    inputs: list[Input],
    path_notes: list[Note],
    reading: EvaluationReading,
    positive: Label | None,
    progress: Progress,
) -> Counted:
    group_by = GroupBy(reading, progress)
    with Hasher(inputs) as hasher:
        tables, parts = [], []
        for each in inputs:
            tables.append(unfolded(open_table(each, reading), reading, positive))
            parts.append(group_by.run(tables[-1]))
        counted = _count(tables, parts, reading, positive)
        sources, notes = hasher.sources([part.rows for part in parts])
    return replace(counted, sources=sources, notes=[*path_notes, *notes, *counted.notes])

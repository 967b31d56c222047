"""From any source to counts: tables, steps, a first pass, tidying, and the fold."""

import datetime
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from confusion._base.errors import InputError
from confusion._base.labels import Label, classes_of, match
from confusion._base.text import plural
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Counted, Note, Source, shared_folder
from confusion.frames._cleaning.clean import clean
from confusion.frames._cleaning.count_tables import MOST_FILES
from confusion.frames._cleaning.dates import periods_of
from confusion.frames._counting.fold import count_all
from confusion.frames._counting.passes import Passes, rows_of_tables
from confusion.frames._counting.predictors import predictor_for
from confusion.frames._grouping.in_batches import GroupBy, Progress
from confusion.frames._grouping.many_files import grouped_together
from confusion.frames._grouping.part import Part, within
from confusion.frames._sources.columnar import polars_table
from confusion.frames._sources.columns import Picker
from confusion.frames._sources.formats import open_table
from confusion.frames._sources.paths import Hasher, find_inputs, unchanged
from confusion.frames._sources.table import Table, rows_at_once
from confusion.frames._steps.order import after_steps

if TYPE_CHECKING:
    from confusion.frames._grouping.in_engine import EngineRows


@dataclass(frozen=True)
class _FirstPass:
    """Each table's distinct rows. The tables can be read again for as long as this is open."""

    parts: Sequence[Part]
    sources: Sequence[Source] = ()
    notes: Sequence[Note] = ()
    engine: "EngineRows | None" = None  # where another library's GROUP BY does the counting
    refuse_changed: Callable[[], None] = lambda: None  # raises if a file is no longer as it was


def read(
    source: object,
    reading: EvaluationReading,
    positive: Label | None,
    progress: Progress = lambda name, rows: None,
    base: Path = Path(),
    known_classes: Sequence[Label] = (),
) -> Counted:
    """Counts files or a frame.

    Relative paths start from `base`. `known_classes` are always valid answers.
    """
    with _first_pass(source, reading, positive, progress, base) as first_pass:
        return _count(first_pass, reading, positive, known_classes)


def read_periods(
    source: object,
    reading: EvaluationReading,
    positive: Label | None,
    progress: Progress,
    base: Path,
    known_classes: Sequence[Label] = (),
) -> Iterator[tuple[datetime.date, Counted]]:
    """Each period that has rows, in order, as if the files held no others."""
    with _first_pass(source, reading, positive, progress, base) as whole:
        # A fault in any period is found before the first is counted.
        cleaned = clean(whole.parts, reading, known_classes)
        # The positive class may be so rare that a period lacks it, and is then added.
        positive_label = None if positive is None else match(positive, cleaned.classes.labels)
        notes = list(whole.notes)
        if undated := cleaned.excluded.rows("the time is missing"):
            text = f"{plural(undated, 'row')} of the input lack a date, and are in no period."
            notes.append(Note(text, warning=True))
        for date, period in _periods(replace(whole, notes=notes), reading):
            try:
                counted = _count(period, reading, positive, known_classes)
            except InputError as error:
                raise InputError(f"In the period of {date}: {error}") from error
            labels = counted.classes.completed().labels
            if positive_label is not None and positive_label not in labels:
                counted = counted.among(classes_of([*counted.classes.labels, positive_label]))
            whole.refuse_changed()
            yield date, counted


def _periods(
    whole: _FirstPass, reading: EvaluationReading
) -> Iterator[tuple[datetime.date, _FirstPass]]:
    """The start of each period, with the first pass narrowed to its rows."""
    # For each table, by each date as it is written there: the start of its period, and its day.
    starts_by_table = periods_of(whole.parts, reading)
    days_by_table = periods_of(whole.parts, replace(reading, every="day"))
    all_starts = {start for starts in starts_by_table for start in starts.values() if start}
    for start in sorted(all_starts):
        parts = []
        days = set()
        for part, starts, day_of in zip(whole.parts, starts_by_table, days_by_table, strict=True):
            texts = [text for text in starts if starts[text] == start]
            parts.append(within(start, part, texts))
            days |= {datetime.date.fromisoformat(str(day_of[text])) for text in texts}
        date = datetime.date.fromisoformat(start)
        sources = [replace(file, period=date, days=tuple(sorted(days))) for file in whole.sources]
        yield date, _FirstPass(parts, sources, whole.notes)


@contextmanager
def _first_pass(
    source: object,
    reading: EvaluationReading,
    positive: Label | None,
    progress: Progress,
    base: Path,
) -> Iterator[_FirstPass]:
    group_by = GroupBy(reading, progress)
    paths = [source] if isinstance(source, str | os.PathLike) else source
    if isinstance(paths, list | tuple) and all(isinstance(p, str | os.PathLike) for p in paths):
        with ExitStack() as stack:
            inputs, path_notes = find_inputs(paths, stack, base)
            refuse_changed = stack.enter_context(unchanged(inputs))
            with Hasher(inputs) as hasher:
                tables = (
                    after_steps(open_table(file, reading), reading, positive) for file in inputs
                )
                parts, rows = _of_files(tables, group_by)
                sources, notes = hasher.sources(rows)
            yield _FirstPass(parts, sources, [*path_notes, *notes], refuse_changed=refuse_changed)
    elif reading.matrix_rows:
        raise InputError("matrix_rows is for files. For a table in memory, use Matrix.from_table.")
    elif isinstance(source, pl.DataFrame | pl.LazyFrame):
        table = polars_table(source, Picker("the frame", reading), as_text=False)
        yield _FirstPass([group_by.run(after_steps(table, reading, positive))])
    else:
        yield _of_another_library(source, reading, positive, group_by)


def _of_files(tables: Iterator[Table], group_by: GroupBy) -> tuple[list[Part], list[int]]:
    """The parts, and the rows of each file. Many small files may make one part."""
    # The first stay apart, since the look for tables of counts goes by their files.
    parts = list(map(group_by.run, islice(tables, MOST_FILES)))
    later = list(tables)
    together = grouped_together(later, group_by) if later else None
    if together:
        joined, rows_of_later = together
        return [*parts, joined], [*(part.rows for part in parts), *rows_of_later]
    parts += map(group_by.run, later)
    return parts, [part.rows for part in parts]


def _of_another_library(
    native: object, reading: EvaluationReading, positive: Label | None, group_by: GroupBy
) -> _FirstPass:
    """The first pass in the frame's own engine if it can count this, and else in Polars."""
    # Narwhals takes a while to import, and files do not need it.
    from confusion.frames._grouping.engine_columns import select
    from confusion.frames._grouping.engine_values import why_rows_travel
    from confusion.frames._grouping.in_engine import EngineRows, group_in_engine

    frame = select(native, Picker("the frame", reading))
    table = frame.as_table("the frame", rows_at_once(frame.picked, reading))
    cause = why_rows_travel(frame, reading)
    if cause is None:
        engine = EngineRows.of(frame, table, reading)
        return _FirstPass([group_in_engine(engine, frame.orders)], engine=engine)
    text = f"The columns that are used were fetched from the engine, since it cannot count {cause}."
    part = group_by.run(after_steps(table, reading, positive))
    return _FirstPass([part], notes=[] if frame.is_in_memory else [Note(text)])


def _count(
    first_pass: _FirstPass,
    reading: EvaluationReading,
    positive: Label | None,
    known_classes: Sequence[Label],
) -> Counted:
    named = [] if positive is None else [positive]
    cleaned = clean(first_pass.parts, reading, [*known_classes, *named])
    if first_pass.engine is None:
        predictor = predictor_for(cleaned, positive)
        passes = Passes(predictor, partial(rows_of_tables, predictor))
    else:
        from confusion.frames._counting.in_engine import passes_in_engine

        passes = passes_in_engine(first_pass.engine, cleaned, positive)
    return _with_sources(count_all(passes, positive), first_pass)


def _with_sources(counted: Counted, first_pass: _FirstPass) -> Counted:
    """With the files and the notes on them, which are named without the folder that they share."""
    folder = shared_folder(first_pass.sources)
    notes = (*first_pass.notes, *counted.notes)
    return replace(
        counted,
        sources=[replace(file, name=file.name.removeprefix(folder)) for file in first_pass.sources],
        notes=[replace(note, text=note.text.replace(f"'{folder}", "'")) for note in notes],
    )

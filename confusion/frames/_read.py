"""From any source to counts: each table is grouped, then all are tidied together."""

import datetime
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import polars as pl

from confusion._base.errors import InputError
from confusion._base.labels import Label, classes_of, match
from confusion._base.text import plural
from confusion._counts.row_type import RowType
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Counted, Note, Source, shared_folder
from confusion.frames._cleaning.assemble import assemble
from confusion.frames._cleaning.clean import Cleaned, clean
from confusion.frames._cleaning.count_tables import MOST_FILES
from confusion.frames._cleaning.dates import periods_of
from confusion.frames._grouping.derived import derived, within
from confusion.frames._grouping.in_batches import GroupBy, Progress
from confusion.frames._grouping.many_files import grouped_together
from confusion.frames._grouping.query import Part
from confusion.frames._rows.baseline_scores import with_baseline_scores
from confusion.frames._rows.cut import cut_scores
from confusion.frames._rows.examples import examples
from confusion.frames._rows.explore import explore
from confusion.frames._rows.judged import Counting, judged
from confusion.frames._rows.multilabel import count_label_sets
from confusion.frames._rows.probabilities import count_probabilities
from confusion.frames._rows.unlabelled import with_unlabelled
from confusion.frames._sources.columnar import polars_table
from confusion.frames._sources.columns import Picker
from confusion.frames._sources.formats import open_table
from confusion.frames._sources.one_hot import from_one_hot
from confusion.frames._sources.outcomes import unfolded
from confusion.frames._sources.paths import Hasher, find_inputs, unchanged
from confusion.frames._sources.roles import is_wide, label_roles
from confusion.frames._sources.table import Table, rows_at_once


class _Grouped(NamedTuple):
    """The tables can be read again for as long as this is open."""

    tables: Sequence[Table]
    parts: Sequence[Part]
    sources: Sequence[Source] = ()
    notes: Sequence[Note] = ()
    refuse_changed: Callable[[], None] = lambda: None  # raises if a file is no longer as it was


def read(
    source: object,
    reading: EvaluationReading,
    positive: Label | None,
    progress: Progress = lambda name, rows: None,
    base: Path = Path(),
    known_classes: Sequence[Label] = (),
) -> Counted:
    """Relative paths start from `base`. `known_classes` are always valid answers."""
    with _grouped(source, reading, positive, progress, base) as grouped:
        return _count(grouped, reading, positive, known_classes)


def read_periods(
    source: object,
    reading: EvaluationReading,
    positive: Label | None,
    progress: Progress,
    base: Path,
    known_classes: Sequence[Label] = (),
) -> Iterator[tuple[datetime.date, Counted]]:
    """Each period that has rows, in order, as if the files held no others."""
    with _grouped(source, reading, positive, progress, base) as whole:
        # A fault in any period is found before the first is counted.
        cleaned = clean(whole.parts, reading, known_classes)
        notes = list(whole.notes)
        if undated := cleaned.excluded.rows("the time is missing"):
            text = f"{plural(undated, 'row')} of the input lack a date, and are in no period."
            notes.append(Note(text, warning=True))
        periods = periods_of(whole.parts, reading)
        days_of = periods_of(whole.parts, replace(reading, every="day"))
        for start in sorted({start for own in periods for start in own.values() if start}):
            texts = [[text for text in own if own[text] == start] for own in periods]
            tables, parts = zip(
                *map(partial(within, start), whole.tables, whole.parts, texts), strict=True
            )
            date = datetime.date.fromisoformat(start)
            days = {day[text] for day, own in zip(days_of, texts, strict=True) for text in own}
            dates = tuple(datetime.date.fromisoformat(day) for day in sorted(filter(None, days)))
            sources = [replace(source, period=date, days=dates) for source in whole.sources]
            try:
                period = _Grouped(tables, parts, sources, notes)
                counted = _count(period, reading, positive, known_classes)
            except InputError as error:
                raise InputError(f"In the period of {date}: {error}") from error
            # A rare positive class may miss a period.
            known = None if positive is None else match(positive, cleaned.classes.labels)
            if known is not None and known not in counted.classes.completed().labels:
                counted = counted.among(classes_of([*counted.classes.labels, known]))
            whole.refuse_changed()
            yield date, counted


@contextmanager
def _grouped(
    source: object,
    reading: EvaluationReading,
    positive: Label | None,
    progress: Progress,
    base: Path,
) -> Iterator[_Grouped]:
    group_by = GroupBy(reading, progress)
    tables: list[Table] = []
    parts: list[Part] = []

    def prepared(table: Table) -> Table:
        return derived(from_one_hot(unfolded(table, reading, positive), reading), reading)

    def group(table: Table) -> int:
        tables.append(table)
        parts.append(group_by.run(table))
        return parts[-1].rows

    paths = [source] if isinstance(source, str | os.PathLike) else source
    if isinstance(paths, list | tuple) and all(isinstance(p, str | os.PathLike) for p in paths):
        with ExitStack() as stack:
            inputs, path_notes = find_inputs(paths, stack, base)
            refuse_changed = stack.enter_context(unchanged(inputs))
            with Hasher(inputs) as hasher:
                opened = (prepared(open_table(each, reading)) for each in inputs)
                # The first stay apart, since the look for tables of counts goes by their files.
                rows, later = list(map(group, islice(opened, MOST_FILES))), list(opened)
                if later and (together := grouped_together(later, group_by)):
                    tables, parts = [*tables, together[0]], [*parts, together[1]]
                    rows += together[2]
                else:
                    rows += map(group, later)
                sources, notes = hasher.sources(rows)
            yield _Grouped(tables, parts, sources, [*path_notes, *notes], refuse_changed)
        return
    if reading.matrix_rows:
        raise InputError("matrix_rows is for files. For a table in memory, use Matrix.from_table.")
    picker = Picker("the frame", reading)
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        group(prepared(polars_table(source, picker, as_text=False)))
    else:
        from confusion.frames._grouping.in_engine import group_in_engine
        from confusion.frames._grouping.native import select

        selection = select(source, picker)
        names = selection.picked.names
        needs_rows = reading.bins or reading.time or reading.baseline_score
        if needs_rows or selection.has_lists or not label_roles(names) or any(map(is_wide, names)):
            group(
                prepared(selection.as_table(picker.where, rows_at_once(selection.picked, reading)))
            )
        else:
            parts.append(group_in_engine(selection, picker))
    yield _Grouped(tables, parts)


def _count(
    grouped: _Grouped,
    reading: EvaluationReading,
    positive: Label | None,
    known_classes: Sequence[Label],
) -> Counted:
    named = [] if positive is None else [positive]
    cleaned = clean(grouped.parts, reading, [*known_classes, *named])
    if reading.row_type is RowType.DECISION and reading.score:
        cleaned = cut_scores(grouped.tables, cleaned)
    counting = _counting(grouped.tables, cleaned, positive)
    passes = partial(counting.again, grouped.tables, cleaned)
    counted = with_unlabelled(
        counting.counted, cleaned, lambda rows: _counting(grouped.tables, rows, positive).counted
    )
    has_rows = any(sample.row_count for sample in counted.samples.values())
    if reading.baseline_score and has_rows:
        counted = with_baseline_scores(passes(), counted)
    searches, notes = (
        explore(passes, counted, positive) if reading.explore and has_rows else ((), ())
    )
    folder = shared_folder(grouped.sources)
    all_notes = (*grouped.notes, *counted.notes, *notes)
    return replace(
        counted,
        searches=searches,
        examples=examples(passes(), counted) if reading.id and has_rows else (),
        sources=[replace(each, name=each.name.removeprefix(folder)) for each in grouped.sources],
        notes=[replace(note, text=note.text.replace(f"'{folder}", "'")) for note in all_notes],
    )


def _counting(tables: Sequence[Table], cleaned: Cleaned, positive: Label | None) -> Counting:
    reading = cleaned.cleaners[0].reading
    if reading.row_type is RowType.SEVERAL_LABELS:
        return count_label_sets(tables, cleaned)
    if reading.probabilities or reading.confidence:
        return count_probabilities(tables, cleaned, positive)
    counted = assemble(cleaned, positive)
    return Counting(counted, lambda _, rows: judged(rows, counted, positive))

"""The first pass over any input: open it, join its truth, take the steps, and group the rows."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from confusion._base.errors import InputError
from confusion._base.labels import Label
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Note, Source
from confusion.frames._cleaning.count_tables import MOST_FILES
from confusion.frames._grouping.in_batches import GroupBy, Progress
from confusion.frames._grouping.many_files import grouped_together
from confusion.frames._grouping.part import Part
from confusion.frames._opening import Opened, as_paths, coco_table, file_count, opened
from confusion.frames._sources.columns import Picker
from confusion.frames._sources.database import DatabaseQuery
from confusion.frames._sources.join_columns import MATCH
from confusion.frames._sources.table import Table, rows_at_once
from confusion.frames._steps.join import join
from confusion.frames._steps.order import after_steps

if TYPE_CHECKING:
    from confusion.frames._grouping.engine_frames import EngineFrame
    from confusion.frames._grouping.in_engine import EngineRows

_FETCHED = "The columns that are used were fetched from the engine"


@dataclass(frozen=True)
class Inputs:
    """Each is paths, a frame or a query. Relative paths start from `base`."""

    predictions: object
    truth: object = None
    base: Path = field(default_factory=Path)

    sizes: object = None  # of the strata, where the predictions are only a labelled sample
    date: datetime.date | None = None  # of the run


@dataclass(frozen=True)
class FirstPass:
    """Each table's distinct rows. The tables can be read again for as long as this is open."""

    parts: Sequence[Part]
    sources: Sequence[Source] = ()
    notes: Sequence[Note] = ()
    engine: "EngineRows | None" = None  # where another library's GROUP BY does the counting
    refuse_changed: Callable[[], None] = lambda: None  # raises if a file is no longer as it was

    def read_from(
        self, source: Opened, rows: Sequence[int], *, is_truth: bool = False
    ) -> "FirstPass":
        """With the record of this source, whose tables had so many rows."""
        sources, notes = source.sources(rows)

        def refuse_changed() -> None:
            self.refuse_changed()
            source.refuse_changed()

        return replace(
            self,
            sources=[*self.sources, *(replace(each, is_truth=is_truth) for each in sources)],
            notes=[*self.notes, *notes],
            refuse_changed=refuse_changed,
        )


@contextmanager
def open_and_group(
    inputs: Inputs, reading: EvaluationReading, positive: Label | None, progress: Progress
) -> Iterator[FirstPass]:
    if reading.matrix_rows and as_paths(inputs.predictions) is None:
        raise InputError("matrix_rows is for files. For a table in memory, use Matrix.from_table.")
    name = "the query" if isinstance(inputs.predictions, DatabaseQuery) else "the frame"
    grouper = _Grouper(reading, positive, GroupBy(reading, progress), name)
    with ExitStack() as stack:
        predictions = opened(inputs.predictions, inputs.base, stack)
        if inputs.truth is None:
            yield grouper.of_one(predictions)
        else:
            yield grouper.of_two(predictions, opened(inputs.truth, inputs.base, stack))


@dataclass(frozen=True)
class _Grouper:
    reading: EvaluationReading
    positive: Label | None
    group_by: GroupBy
    name: str  # what messages call rows that are in no file

    def of_one(self, source: Opened) -> FirstPass:
        picker = Picker(self.name, self.reading)
        if source.native is None:
            parts, rows = self._of_tables(source.tables(picker))
            return FirstPass(parts).read_from(source, rows)
        from confusion.frames._grouping.engine_columns import select

        first_pass = self._in_engine(select(source.native, picker))
        return first_pass.read_from(source, [first_pass.parts[0].rows])

    def of_two(self, predictions: Opened, truth: Opened) -> FirstPass:
        if not self.reading.on:  # as only COCO's files can be
            parts, (rows,) = self._of_tables(
                iter([coco_table(predictions, truth, Picker(self.name, self.reading))])
            )
            of_each_file = [rows] * file_count(predictions)
            return (
                FirstPass(parts)
                .read_from(predictions, of_each_file)
                .read_from(truth, [rows], is_truth=True)
            )
        if predictions.native is not None and truth.native is not None:
            from confusion.frames._grouping.engine_join import join_in_engine

            if in_engine := join_in_engine(predictions.native, truth.native, self.reading):
                frame, matches = in_engine
                first_pass = self._in_engine(frame)
                notes = [*first_pass.notes, matches.note(frame.picked.names[MATCH])]
                return replace(first_pass, notes=notes).read_from(
                    predictions, [matches.predictions]
                )
        joined = join(predictions.tables, truth.tables, self.reading)
        parts, _ = self._of_tables(iter(joined.tables))
        notes = list(joined.notes)
        if _is_in_an_engine(predictions) or _is_in_an_engine(truth):
            notes.append(Note(f"{_FETCHED}, since it cannot join these two tables."))
        first_pass = FirstPass(parts, notes=notes).read_from(
            predictions, joined.rows_of_predictions
        )
        return first_pass.read_from(truth, joined.rows_of_truth, is_truth=True)

    def _of_tables(self, tables: Iterator[Table]) -> tuple[list[Part], list[int]]:
        """The parts, and the rows of each table. Many small files may make one part."""
        tables = (after_steps(table, self.reading, self.positive) for table in tables)
        # The first stay apart, since the look for tables of counts goes by their files.
        parts = list(map(self.group_by.run, islice(tables, MOST_FILES)))
        later = list(tables)
        together = grouped_together(later, self.group_by) if later else None
        if together:
            part, rows_of_later = together
            return [*parts, part], [*(part.rows for part in parts), *rows_of_later]
        parts += map(self.group_by.run, later)
        return parts, [part.rows for part in parts]

    def _in_engine(self, frame: "EngineFrame") -> FirstPass:
        """The first pass in the frame's own engine if it can count this, and else in Polars."""
        from confusion.frames._grouping.engine_values import why_rows_travel
        from confusion.frames._grouping.in_engine import EngineRows, group_in_engine

        table = frame.as_table(self.name, rows_at_once(frame.picked, self.reading))
        cause = why_rows_travel(frame, self.reading)
        if cause is None:
            engine = EngineRows.of(frame, table, self.reading)
            return FirstPass([group_in_engine(engine, frame.orders)], engine=engine)
        parts, _ = self._of_tables(iter([table]))
        note = Note(f"{_FETCHED}, since it cannot count {cause}.")
        return FirstPass(parts, notes=[] if frame.is_in_memory else [note])


def _is_in_an_engine(source: Opened) -> bool:
    if source.native is None:
        return False
    from narwhals import dependencies

    is_pandas = dependencies.is_pandas_like_dataframe(source.native)
    return not (is_pandas or dependencies.is_pyarrow_table(source.native))

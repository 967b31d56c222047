"""The public ways to count a file or a frame."""

import datetime
import os
import warnings
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path

from confusion._base.errors import InputError
from confusion._base.frozen import FrozenMap
from confusion._base.labels import Label
from confusion._base.placeholders import has_date, with_date
from confusion._base.text import listing, plural, quoted
from confusion._counts.groups import Groups
from confusion._counts.matrix import Matrix
from confusion._evaluate.evaluate import evaluate_counted
from confusion._options.evaluation_reading import EvaluationReading
from confusion._options.option import keywords
from confusion._options.options import Options
from confusion._options.reading import GroupReading, Reading
from confusion._result.counted import Counted, Note, has_rows
from confusion._result.evaluation import Evaluation
from confusion._result.sample import pool
from confusion._store.summary_file import summary_text
from confusion.frames._first_pass import Inputs
from confusion.frames._grouping.in_batches import Progress
from confusion.frames._opening import as_paths
from confusion.frames._read import read


@keywords(Reading)
def count(source: object, reading: Reading, /) -> Matrix:
    """Count a file or a frame into a matrix.

    Args:
        source: A path, a pattern or a list of them; a mapping of columns; or a Polars, pandas,
            PyArrow, DuckDB or PySpark frame.

    >>> import polars as pl
    >>> count(pl.DataFrame({"y": [0, 1, 1], "p": [0, 1, 0]}), actual="y", predicted="p").to_table()
    [[1, 0], [1, 1]]
    """
    counted = _read_and_warn(source, reading)
    return pool(counted.samples.values(), counted.classes).matrix


@keywords(GroupReading)
def count_by(source: object, reading: GroupReading, /) -> Groups:
    """Count a matrix for each combination of the `by` columns, in one pass.

    Args:
        source: A path, a pattern or a list of them; a mapping of columns; or a Polars, pandas,
            PyArrow, DuckDB or PySpark frame.

    >>> import polars as pl
    >>> rows = pl.DataFrame({"actual": [0, 1, 1], "predicted": [0, 1, 0], "site": [*"aab"]})
    >>> [(key, matrix.total) for key, matrix in count_by(rows, by="site").items()]
    [(('a',), 2), (('b',), 1)]
    """
    if not reading.by:
        raise InputError("count_by needs by=, the columns to group by.")
    counted = _read_and_warn(source, reading)
    groups = Groups({key: each.matrix for key, each in counted.samples.items()}, by=reading.by)
    as_asked = dict(zip(counted.reading.by, reading.by, strict=True))
    return groups.ordered({as_asked[name]: order for name, order in counted.group_orders.items()})


@keywords(Options)
def evaluate(source: object, options: Options, /) -> Evaluation:
    """Count a file or a frame and evaluate it. The options are those of `confusion report`.

    Args:
        source: A path, a pattern or a list of them; a mapping of columns; or a Polars, pandas,
            PyArrow, DuckDB or PySpark frame.

    >>> import polars as pl
    >>> rows = pl.DataFrame({"actual": [0, 1, 1], "predicted": [0, 1, 0], "site": [*"aab"]})
    >>> evaluate(rows, by="site").metrics["recall"].value
    0.5
    """
    options = replace(dated(options), summary=summary_text(options.summary))
    counted = read_as_of(source, options)
    refuse_no_rows(counted)
    return evaluate_counted(counted, options)


def read_as_of(
    source: object,
    options: Options,
    progress: Progress = lambda name, rows: None,
    base: Path = Path(),
    known_classes: Sequence[Label] = (),
) -> Counted:
    """The counts, with the date of the options in place of each {date} in paths and in `where`.

    The result keeps `where` as it was written, so that one night's run is comparable with the next.
    """
    date = options.as_of
    assert date is not None
    truth, sizes = (_with_date(table, date) for table in (options.truth, options.sizes))
    where = [with_date(condition, date) for condition in options.where]
    reading = replace(as_reading(options), where=where)
    counted = read(
        Inputs(source, truth, base, sizes, date), reading, options.positive, progress, known_classes
    )
    if not any(map(has_date, options.where)):
        return counted
    note = Note(f"In this run, the rows counted are those where {listing(map(quoted, where))}.")
    reading = replace(counted.reading, where=options.where)
    return replace(counted, reading=reading, notes=[*counted.notes, note])


def _with_date(table: object, date: datetime.date) -> object:
    paths = as_paths(table)
    return table if paths is None else [with_date(os.fspath(path), date) for path in paths]


def as_reading(options: Reading) -> EvaluationReading:
    known = (each.name for each in fields(EvaluationReading))
    reading = EvaluationReading(
        **{name: getattr(options, name) for name in known if hasattr(options, name)}
    )
    tags = {str(number): tag for number, tag in reading.names.items()} if reading.spans else {}
    return replace(reading, names=FrozenMap(tags))


def dated(options: Options) -> Options:
    return replace(options, as_of=options.as_of or datetime.date.today())


def refuse_no_rows(counted: Counted) -> None:
    if has_rows(counted):
        return
    where = listing(quoted(source.name) for source in counted.sources) or "the frame"
    why = listing(f"{plural(each.rows, 'row')} because {each.reason}" for each in counted.excluded)
    doubts = "".join(f" {note.text}" for note in counted.notes if note.warning)
    raise InputError(
        f"There are no rows to count in {where}. "
        + (f"Left out: {why}." if why else "Check that the export finished.")
        + doubts
    )


def _read_and_warn(source: object, reading: Reading) -> Counted:
    """A matrix has no place for notes, so those that matter become warnings."""
    counted = read(Inputs(source), as_reading(reading), None)
    for note in counted.notes:
        if note.warning:
            warnings.warn(note.text, stacklevel=4)
    return counted

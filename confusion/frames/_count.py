"""The public ways to count a file or a frame."""

import datetime
import warnings
from dataclasses import fields, replace

from confusion._base.errors import InputError
from confusion._base.text import listing, plural, quoted
from confusion._counts.groups import Groups
from confusion._counts.matrix import Matrix
from confusion._evaluate.evaluate import evaluate_counted
from confusion._options.evaluation_reading import EvaluationReading
from confusion._options.option import keywords
from confusion._options.options import Options
from confusion._options.reading import GroupReading, Reading
from confusion._result.counted import Counted, has_rows
from confusion._result.evaluation import Evaluation
from confusion._result.sample import pool
from confusion.frames._read import read


@keywords(Reading)
def count(source: object, reading: Reading, /) -> Matrix:
    """Count a file or a frame into a matrix.

    Args:
        source: A path, a pattern or a list of them; or a Polars, pandas, PyArrow, DuckDB or PySpark
            frame.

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
        source: A path, a pattern or a list of them; or a Polars, pandas, PyArrow, DuckDB or PySpark
            frame.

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
        source: A path, a pattern or a list of them; or a Polars, pandas, PyArrow, DuckDB or PySpark
            frame.

    >>> import polars as pl
    >>> rows = pl.DataFrame({"actual": [0, 1, 1], "predicted": [0, 1, 0], "site": [*"aab"]})
    >>> evaluate(rows, by="site").metrics["recall"].value
    0.5
    """
    counted = read(source, as_reading(options), options.positive)
    refuse_no_rows(counted)
    return evaluate_counted(counted, dated(options))


def as_reading(options: Reading) -> EvaluationReading:
    known = (each.name for each in fields(EvaluationReading))
    return EvaluationReading(
        **{name: getattr(options, name) for name in known if hasattr(options, name)}
    )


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
    counted = read(source, as_reading(reading), None)
    for note in counted.notes:
        if note.warning:
            warnings.warn(note.text, stacklevel=4)
    return counted

"""Results as Polars tables."""

import math
import os
import warnings
from collections.abc import Iterable, Iterator

import polars as pl

from confusion._base.errors import InputError, UsageError
from confusion._base.labels import Label
from confusion._base.text import quoted
from confusion._counts.bundles import Multilabel
from confusion._counts.groups import Groups, key_text
from confusion._counts.matrix import Matrix
from confusion._metrics.catalogue import resolve
from confusion._metrics.types import Metric, Subject
from confusion._result.evaluation import Evaluation
from confusion._stats.estimator import Estimator
from confusion._stats.subjects import Subjects
from confusion._store.missing import no_such_file
from confusion._store.places import place_of

_HISTORY = {
    "date": pl.Date,
    "verdict": pl.String,
    "by": pl.String,
    "group": pl.String,
    "class": pl.String,
    "total": pl.Float64,
    "metric": pl.String,
    "value": pl.Float64,
    "low": pl.Float64,
    "high": pl.Float64,
}


def table(
    counts: Groups | Matrix | Multilabel,
    metrics: Iterable[Metric | str],
    /,
    *,
    positive: Label | None = None,
    intervals: bool = False,
) -> pl.DataFrame:
    """A row for each group, or for each class of a matrix, and a column for each metric.

    For groups, a metric of one class means the `positive` class. An undefined value is null,
    since Polars takes NaN to be larger than any number. `intervals` adds the ends of each 95%
    interval, as NAME_low and NAME_high.

    Args:
        counts: A matrix, a matrix for each group, or the counts of several labels a row.
        metrics: Metrics, or their names.
        positive: The class that a metric of one class is about. Of 0 and 1, it is 1.
        intervals: Whether to add the intervals' ends.

    >>> from confusion import count
    >>> m = count(actual=["cat", "dog", "dog", "dog"], predicted=["dog"] * 4)
    >>> table(m, ["recall"])["recall"].to_list()
    [0.0, 1.0]
    """
    chosen = list(dict.fromkeys(map(resolve, metrics)))
    subjects: dict[Metric, list[Subject]]
    if isinstance(counts, Matrix | Multilabel):
        keys: list[tuple[str, list[object]]] = [("class", list(counts.labels))]
        subjects = {metric: list(map(counts.counts, counts.labels)) for metric in chosen}
    elif isinstance(counts, Groups):
        keys = [(name, [key[i] for key in counts]) for i, name in enumerate(counts.by)]
        subjects = {metric: _of_groups(metric, counts, positive) for metric in chosen}
    else:
        raise UsageError(f"table takes Groups or a Matrix, not a {type(counts).__name__}.")
    values: dict[str, list[float]] = {}
    for metric in chosen:
        values[metric.name] = [float(metric.value_of(subject)) for subject in subjects[metric]]
        if intervals:
            values |= _interval_ends(metric, subjects[metric])
    if clashes := values.keys() & {name for name, _ in keys}:
        name = min(clashes)
        raise InputError(f"A group column and a metric are both called {quoted(name)}. Rename it.")
    columns = [pl.Series(name, labels, strict=False) for name, labels in keys]
    for name, numbers in values.items():
        columns.append(pl.Series(name, numbers, pl.Float64).fill_nan(None))
    return pl.DataFrame(columns)


def _interval_ends(metric: Metric, subjects: list[Subject]) -> dict[str, list[float]]:
    """The columns NAME_low and NAME_high, with `nan` where there is no interval."""
    lows, highs = [], []
    for estimate in Estimator().estimates(metric, Subjects(subjects)):
        lows.append(math.nan if estimate.reason else estimate.low)
        highs.append(math.nan if estimate.reason else estimate.high)
    return {f"{metric.name}_low": lows, f"{metric.name}_high": highs}


def _of_groups(metric: Metric, groups: Groups, positive: Label | None) -> list[Subject]:
    if not (metric.of_four_counts and groups):
        return list(groups.values())
    label = groups.overall.classes.positive(positive)
    if label is None:
        raise InputError(
            f"{metric.name} describes one class. Name it with positive=, or use "
            f"macro({metric.name})."
        )
    return [matrix.against_rest(label) for matrix in groups.values()]


def history(folder: str | os.PathLike[str], /) -> pl.DataFrame:
    """A job's history, with a row for each date, place and metric.

    `by` and `group` are null for all rows, and `class` is null but for the metrics of each class.

    Args:
        folder: The `history` folder of a job.

    >>> from tempfile import TemporaryDirectory
    >>> from datetime import date
    >>> from confusion import Counts, evaluate, report
    >>> night = evaluate(Counts(tp=8, fp=1, fn=2, tn=9), as_of=date(2026, 3, 2))
    >>> with TemporaryDirectory() as folder:
    ...     report.write(night, f"{folder}/2026-03-02.json")
    ...     history(folder).filter(metric="accuracy")["value"].to_list()
    [0.85]
    """
    from confusion._store.history import read_history

    place = place_of(folder)
    if not place.is_dir():
        raise no_such_file(place)
    stored = read_history(place)
    stored.refuse_damage()
    for note in stored.notes:
        warnings.warn(note.text, stacklevel=2)
    rows = [row for run in stored.runs for row in _history_rows(run.load())]
    return pl.DataFrame(rows, schema=_HISTORY, orient="row").fill_nan(None)


def _history_rows(evaluation: Evaluation) -> Iterator[tuple[object, ...]]:
    """One run's rows, in the columns of `_HISTORY`."""
    run = (evaluation.settings.as_of, evaluation.verdict)
    for group in (evaluation.overall, *evaluation.groups):
        by = ", ".join(group.by) or None
        key = key_text(group.key) or None
        total = group.by_label.total
        for name, estimate in group.metrics.items():
            yield (*run, by, key, None, total, name, estimate.value, estimate.low, estimate.high)
    for of_class in evaluation.classes:
        label = str(of_class.label)
        total = of_class.counts.tp + of_class.counts.fn
        for name, estimate in of_class.metrics.items():
            yield (
                *run,
                None,
                None,
                label,
                total,
                name,
                estimate.value,
                estimate.low,
                estimate.high,
            )

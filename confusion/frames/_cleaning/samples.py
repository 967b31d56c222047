"""From each group's tidy rows to its counts, of every kind that the columns allow."""

from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from confusion._base.labels import Classes, Label
from confusion._counts.cells import Cells, Tally
from confusion._counts.grid import EXACT
from confusion._counts.groups import Key
from confusion._counts.kinds import KINDS
from confusion._counts.scores import Scores, operating_threshold, scores_of
from confusion._options.reading import EvaluationReading
from confusion._result.counted import Sample
from confusion.frames._grouping.query import Part


class TidyRow(NamedTuple):
    """A record whose labels are tidy. Its `values` are the labels, and then the score."""

    values: tuple[Any, ...]
    tally: Tally


def build_samples(
    groups: Mapping[Key, Sequence[TidyRow]],
    parts: Sequence[Part],
    classes: Classes,
    reading: EvaluationReading,
    positive: Label | None,
) -> tuple[Classes, dict[Key, Sample]]:
    """The classes come back too, since scores stand for two though only one may occur."""
    columns = [*parts[0].query.labels, *["score"] * bool(reading.score)]
    facts = {"threshold": reading.threshold, "grid_bits": max(part.bits for part in parts)}
    if reading.score and classes.labels:
        empty = scores_of(classes, Cells({}), positive, reading.threshold, EXACT)
        classes = empty._classes
        if "predicted" not in columns:
            groups, columns = _with_predictions(groups, empty), [*columns, "predicted"]
    kinds = [
        (kind, itemgetter(*map(columns.index, kind.columns)))
        for kind in KINDS
        if set(kind.columns) <= set(columns)
    ]
    coarsest = min(part.bits for part in parts)

    def sample(rows: Sequence[TidyRow]) -> Sample:
        counts = {}
        for kind, key_of in kinds:
            tallies = [(key_of(values), tally) for values, tally in rows]
            cells = Cells.of(tallies, weighted=reading.weight is not None)
            count = kind.build(classes, cells, positive, facts)
            if isinstance(count, Scores):  # earlier files may lie on a finer grid than the last
                count = Scores._merge([count._on_grid(coarsest)])
            counts[kind.key] = count
        return Sample(counts)

    return classes, {key: sample(rows) for key, rows in groups.items()}


def _with_predictions(
    groups: Mapping[Key, Sequence[TidyRow]], empty: Scores
) -> dict[Key, list[TidyRow]]:
    scores = [values[-1] for rows in groups.values() for values, _ in rows]
    cut = operating_threshold(empty.threshold, scores)
    sides = (empty._negative, empty.positive)
    return {
        key: [TidyRow((*values, sides[values[-1] >= cut]), tally) for values, tally in rows]
        for key, rows in groups.items()
    }

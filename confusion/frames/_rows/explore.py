"""The search for weak slices: a pass for the cuts, one for the tables, and one for the best."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from confusion._base.labels import Label
from confusion._base.numeric import Floats, Ints, Mask
from confusion._base.text import listing, quoted
from confusion._counts.cells import Cells
from confusion._counts.counts import counts_of
from confusion._counts.row_type import RowType
from confusion._features.slices.screen import Cuts, Tried, screen
from confusion._metrics.accuracy import error_rate
from confusion._metrics.rates import false_negative_rate, false_positive_rate
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Counted, Note
from confusion._result.sample import pool
from confusion._result.slices_and_shifts import Candidate, Search, some_ids
from confusion._stats.estimator import Estimator
from confusion._stats.support import support
from confusion.frames._rows.examples import ids_of
from confusion.frames._rows.judged import Judged
from confusion.frames._rows.parts import ColumnParts
from confusion.frames._rows.stream import Rows
from confusion.frames._rows.wide import roles_of

Passes = Callable[[], Iterator[Judged]]
# Two columns are crossed only if their table fits its share of this budget, or is small.
_CELLS_IN_ALL, _CELLS_OF_ANY_PAIR = 2_000_000, 1000


class _Column(NamedTuple):
    name: str
    parts: ColumnParts
    cuts: Cuts


def explore(
    passes: Passes, counted: Counted, positive: Label | None
) -> tuple[list[Search], list[Note]]:
    columns, notes = _columns(passes, counted.reading)
    if not columns:
        return [], [*notes, Note("No column is left to search.", warning=True)]
    chosen = (
        None
        if counted.reading.row_type is RowType.SEVERAL_LABELS
        else counted.classes.positive(positive)
    )
    metrics = ["error_rate"] if chosen is None else ["false_negative_rate", "false_positive_rate"]

    def outcomes(each: Judged) -> Ints:
        """Twice the place of the metric that a row is in, and one more if it is an error."""
        if chosen is None:
            return np.asarray(each.actual != each.predicted, np.uint8)
        actual, predicted = (side == counted.classes.position[chosen] for side in each[1:3])
        return np.asarray(2 * ~actual + (actual != predicted), np.uint8)

    tables, units = _tables(passes, columns, outcomes), _units(counted, chosen)
    screened = [
        screen([c.cuts for c in columns], {pair: t[i] for pair, t in tables.items()}, units[i])
        for i in range(len(metrics))
    ]
    tallies = [_Tally(columns, found) for _, found in screened]
    for each in passes() if any(found for _, found in screened) else ():
        own = outcomes(each)
        for i, tally in enumerate(tallies):
            tally.add(each.rows.only(own // 2 == i), own[own // 2 == i] % 2)
    found = zip(metrics, screened, tallies, strict=True)
    return [Search(name, tried, t.candidates(), t.shared) for name, (tried, _), t in found], notes


def _values(rows: Rows) -> Mapping[str, pl.Series]:
    """By name, since tables may have their columns in other orders."""
    roles = roles_of(rows.table, "--explore")
    found = {rows.table.picked.names[role]: rows.frame[role] for role in roles}
    return defaultdict(lambda: pl.repeat(None, len(rows.lines), dtype=pl.String, eager=True), found)


def _columns(passes: Passes, reading: EvaluationReading) -> tuple[list[_Column], list[Note]]:
    seen: dict[str, ColumnParts] = {}
    for each in passes():
        for name, column in _values(each.rows).items():
            seen.setdefault(name, ColumnParts(name, reading, each.rows.table.dots_may_group)).see(
                column
            )
    cuts = {name: parts.cuts() for name, parts in sorted(seen.items())}
    kept = [_Column(name, seen[name], own) for name, own in cuts.items() if own]
    notes = [parts.doubt for parts in seen.values() if parts.doubt]
    if left_out := listing(quoted(name) for name, own in cuts.items() if not own):
        why = "as ids, free text, lists, times (see --time) or the same throughout"
        notes.append(Note(f"Left out of the search, {why}: {left_out}."))
    return kept, notes


def _weights(rows: Rows) -> Floats | None:
    layers = next(rows.by_group(()))[2].layers
    return layers[0] if layers else None


def _tables(
    passes: Passes, columns: Sequence[_Column], outcomes: Callable[[Judged], Ints]
) -> dict[tuple[int, int], Floats]:
    """By metric, by errors or all rows, and by the parts of one column or two."""
    sizes = [each.cuts.parts.shape[1] for each in columns]
    pairs = list(combinations_with_replacement(range(len(sizes)), 2))
    most_cells = max(_CELLS_IN_ALL / len(pairs), _CELLS_OF_ANY_PAIR)
    sums: dict[tuple[int, int], Any] = {
        (i, j): 0 for i, j in pairs if i == j or sizes[i] * sizes[j] <= most_cells
    }
    for each in (each for each in passes() if len(each.actual)):
        values, weights, own = _values(each.rows), _weights(each.rows), outcomes(each)
        parts = [column.parts.parts_of(values[column.name]) for column in columns]
        for i, first in enumerate(parts):
            codes = own.astype(np.intp) * sizes[i] + first
            sums[i, i] += np.bincount(codes, weights, 4 * sizes[i])
            for j in (j for j in range(i + 1, len(parts)) if (i, j) in sums):
                cells = 4 * sizes[i] * sizes[j]
                sums[i, j] += np.bincount(codes * sizes[j] + parts[j], weights, cells)
    tables = {}
    for (i, j), table in sums.items():
        shape = [sizes[i]] if i == j else [sizes[i], sizes[j]]
        right, wrong = table.reshape(2, 2, *shape).swapaxes(0, 1)
        tables[i, j] = np.stack([wrong, right + wrong], axis=1)
    return tables


def _units(counted: Counted, positive: Label | None) -> list[float]:
    """For each metric, the weight that is worth one independent row."""
    counts: Any = pool(counted.samples.values(), counted.classes).labelled
    subject = counts.of_rows if counted.reading.row_type is RowType.SEVERAL_LABELS else counts
    if positive is not None:
        subject = subject.against_rest(positive)
    metrics = [error_rate] if positive is None else [false_negative_rate, false_positive_rate]
    wholes = ((support(m, subject).whole, Estimator().worth(m, subject)) for m in metrics)
    return [whole / worth if whole else 1 for whole, worth in wholes]


class _Tally:
    """One metric's candidates, counted again with their weights and clusters."""

    def __init__(self, columns: Sequence[_Column], found: Sequence[Tried]) -> None:
        self._conditions = [[(columns[i], c) for i, c in each.places] for each in found]
        self._cells: list[Cells[Any]] = [Cells({})] * len(found)
        self._ids: list[tuple[str, ...]] = [()] * len(found)
        self.shared = np.zeros((2, len(found), len(found)))

    def add(self, rows: Rows, wrong: Ints) -> None:
        if not (len(wrong) and self._conditions):
            return
        values, design = _values(rows), next(rows.by_group(()))[2]
        used = {column.name: column for own in self._conditions for column, _ in own}
        parts = {name: column.parts.parts_of(values[name]) for name, column in used.items()}
        inside: Mask = np.array(
            [
                np.logical_and.reduce(
                    [column.cuts.parts[c][parts[column.name]] for column, c in own]
                )
                for own in self._conditions
            ]
        )
        weights = design.layers[0] if design.layers else np.ones(len(wrong))
        self.shared += [inside * each @ inside.T for each in (weights * wrong, weights)]
        for i, own in enumerate(inside):
            self._cells[i] = Cells.merge([self._cells[i], design.cells(own.view(np.uint8), wrong)])
            self._ids[i] = some_ids([*self._ids[i], *ids_of(rows, own & (wrong > 0))])

    def candidates(self) -> list[Candidate]:
        found = []
        for own, cells, ids in zip(self._conditions, self._cells, self._ids, strict=True):
            sides = cells.split(lambda key: key[0])
            outside, inside = (
                counts_of(sides[i].regroup(lambda k: (True, bool(k[1])))) for i in (0, 1)
            )
            where = tuple(column.cuts.conditions[c] for column, c in own)
            found.append(Candidate(where, inside, outside, ids))
        return found

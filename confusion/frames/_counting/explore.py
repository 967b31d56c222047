"""The search for weak slices. The fold's pass finds the cuts, and two more are its own."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import polars as pl

from confusion._base.labels import Label
from confusion._base.numeric import Floats, Ints, Mask, np
from confusion._base.text import listing, quoted
from confusion._counts.cells import Cells
from confusion._counts.counts import counts_of
from confusion._features.slices.screen import Cuts, Tried, screen
from confusion._metrics.accuracy import error_rate
from confusion._metrics.rates import false_negative_rate, false_positive_rate
from confusion._metrics.types import Metric
from confusion._result.counted import Counted, Note, has_rows
from confusion._result.sample import pool
from confusion._result.slices_and_shifts import Candidate, Search, some_ids
from confusion._stats.estimator import Estimator
from confusion._stats.support import support
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._counting.batch import SourceRows, TidyBatch
from confusion.frames._counting.column_parts import ColumnSurvey
from confusion.frames._counting.examples import ids_of
from confusion.frames._counting.groups import GroupNumbers
from confusion.frames._counting.mistakes import SameRows, actual_and_predicted, by_whole_rows
from confusion.frames._counting.passes import Passes
from confusion.frames._sources.roles import Use

# Two columns are crossed only if their table fits its share of this budget, or is small.
_CELLS_IN_ALL = 2_000_000
_CELLS_OF_ANY_PAIR = 1000
# Batches of valid rows, with a code from 0 to 3 for each row. It is twice the place of the metric
# whose denominator the row is in, plus 1 if the row is an error.
Outcomes = Iterator[tuple[TidyBatch, Ints]]


class _Column(NamedTuple):
    name: str
    survey: ColumnSurvey
    cuts: Cuts


class SliceSearch:
    needs_rows = True

    def __init__(self, passes: Passes, positive: Label | None) -> None:
        self._passes = passes
        self._named_positive = positive
        self._reading = passes.predictor.cleaned.reading
        self._surveys: dict[str, ColumnSurvey] = {}

    def add(self, batch: TidyBatch) -> None:
        if not len(batch.records):
            return
        rows = batch.valid.rows
        for name, column in _searched_columns(rows).items():
            if name not in self._surveys:
                self._surveys[name] = ColumnSurvey(name, self._reading, rows.table.dots_may_group)
            self._surveys[name].add(column)

    def finish(self, counted: Counted) -> Counted:
        if not has_rows(counted):
            return counted
        columns, notes = self._columns()
        searches = []
        if columns:
            searches = self._searches(columns, counted)
        else:
            notes.append(Note("No column is left to search.", warning=True))
        return replace(counted, searches=searches, notes=[*counted.notes, *notes])

    def _columns(self) -> tuple[list[_Column], list[Note]]:
        all_cuts = {name: survey.cuts() for name, survey in sorted(self._surveys.items())}
        columns = [
            _Column(name, self._surveys[name], cuts) for name, cuts in all_cuts.items() if cuts
        ]
        notes = [survey.note for survey in self._surveys.values() if survey.note]
        if left_out := listing(quoted(name) for name, cuts in all_cuts.items() if not cuts):
            why = "as ids, free text, lists, times (see --time) or the same throughout"
            notes.append(Note(f"Left out of the search, {why}: {left_out}."))
        return columns, notes

    def _searches(self, columns: Sequence[_Column], counted: Counted) -> list[Search]:
        """One pass screens every slice, and another counts the most striking with their design."""
        positive = None
        if self._reading.row_type.has_matrix:
            positive = counted.classes.positive(self._named_positive)
        metrics = [error_rate] if positive is None else [false_negative_rate, false_positive_rate]
        tables = _tables(self._outcomes(counted, positive), columns)
        tried, recounts = [], []
        for i, metric in enumerate(metrics):
            of_metric = {pair: table[i] for pair, table in tables.items()}
            unit = _weight_of_a_row(metric, counted, positive)
            count, striking = screen([column.cuts for column in columns], of_metric, unit)
            tried.append(count)
            recounts.append(_Recount(columns, striking))
        if any(recount.conditions for recount in recounts):
            for batch, outcomes in self._outcomes(counted, positive):
                for i, recount in enumerate(recounts):
                    is_in_metric = outcomes // 2 == i
                    recount.add(batch.only(is_in_metric), outcomes[is_in_metric] % 2)
        return [
            Search(metric.name, count, recount.candidates(), recount.shared)
            for metric, count, recount in zip(metrics, tried, recounts, strict=True)
        ]

    def _outcomes(self, counted: Counted, positive: Label | None) -> Outcomes:
        """One more pass over the rows. It refuses rows that are not those that were counted."""
        check = SameRows(self._passes.predictor, self._named_positive)
        for batch in self._passes.of_rows(Exclusions()):
            check.add(batch)
            if not len(batch.valid.records):
                continue
            actual, predicted = actual_and_predicted(batch, counted.classes, self._named_positive)
            if positive is None:
                yield batch.valid, np.asarray(actual != predicted, np.uint8)
            else:
                is_positive = actual == counted.classes.position[positive]
                is_error = is_positive != (predicted == counted.classes.position[positive])
                yield batch.valid, np.asarray(2 * ~is_positive + is_error, np.uint8)
        check.finish(counted)


def _searched_columns(rows: SourceRows) -> Mapping[str, pl.Series]:
    """The columns by name. One that this table lacks is given as all missing."""
    picked = rows.table.picked
    columns = {picked.names[role]: rows.frame[role] for role in picked.roles(Use.EXPLORE)}
    return defaultdict(lambda: pl.repeat(None, len(rows), dtype=pl.String, eager=True), columns)


def _tables(batches: Outcomes, columns: Sequence[_Column]) -> dict[tuple[int, int], Floats]:
    """The weights of rows by their parts, for each column (i, i) and each pair of columns (i, j).

    A table's axes are the metric; errors, then all rows; and the parts of each column.
    """
    sizes = [column.cuts.parts.shape[1] for column in columns]
    pairs = list(combinations_with_replacement(range(len(sizes)), 2))
    most_cells = max(_CELLS_IN_ALL / len(pairs), _CELLS_OF_ANY_PAIR)
    sums: dict[tuple[int, int], Any] = {
        (i, j): 0 for i, j in pairs if i == j or sizes[i] * sizes[j] <= most_cells
    }
    for batch, outcomes in batches:
        values = _searched_columns(batch.rows)
        layers = batch.design().layers
        weights = layers[0] if layers else None
        parts = [column.survey.parts_of(values[column.name]) for column in columns]
        for i, first in enumerate(parts):
            codes = outcomes.astype(np.intp) * sizes[i] + first
            sums[i, i] += np.bincount(codes, weights, 4 * sizes[i])
            for j in range(i + 1, len(parts)):
                if (i, j) in sums:
                    cells = 4 * sizes[i] * sizes[j]
                    sums[i, j] += np.bincount(codes * sizes[j] + parts[j], weights, cells)
    tables = {}
    for (i, j), table in sums.items():
        shape = [sizes[i]] if i == j else [sizes[i], sizes[j]]
        right, wrong = table.reshape(2, 2, *shape).swapaxes(0, 1)
        tables[i, j] = np.stack([wrong, right + wrong], axis=1)
    return tables


def _weight_of_a_row(metric: Metric, counted: Counted, positive: Label | None) -> float:
    """The weight that is worth one independent row."""
    matrix = by_whole_rows(pool(counted.samples.values(), counted.classes))
    subject = matrix if positive is None else matrix.against_rest(positive)
    whole = support(metric, subject).whole
    return whole / Estimator().effective_rows(metric, subject) if whole else 1


class _Recount:
    """One metric's candidates, counted again with their weights and clusters."""

    def __init__(self, columns: Sequence[_Column], candidates: Sequence[Tried]) -> None:
        # For each candidate: each of its columns, with the place of its condition there.
        self.conditions = [[(columns[i], cut) for i, cut in tried.places] for tried in candidates]
        # The weight that each two candidates have in common: of errors, and of all rows.
        self.shared = np.zeros((2, len(candidates), len(candidates)))
        self._cells: list[Cells[Any]] = [Cells({})] * len(candidates)
        self._ids: list[tuple[str, ...]] = [()] * len(candidates)
        self._groups = GroupNumbers(())

    def add(self, batch: TidyBatch, wrong: Ints) -> None:
        if not (len(wrong) and self.conditions):
            return
        blocks = self._groups.assign(batch).columns.get("block")
        design = replace(
            batch.design(blocks.codes if blocks else None), bits=int(self._groups.bits[0])
        )
        members = self._members(batch.rows)
        weights = design.layers[0] if design.layers else np.ones(len(wrong))
        self.shared += [members * layer @ members.T for layer in (weights * wrong, weights)]
        for i, inside in enumerate(members):
            cells = design.cells(inside.view(np.uint8), wrong)
            self._cells[i] = Cells.merge([self._cells[i], cells])
            self._ids[i] = some_ids([*self._ids[i], *ids_of(batch.rows, inside & (wrong > 0))])

    def _members(self, rows: SourceRows) -> Mask:
        """For each candidate, which rows meet all its conditions."""
        values = _searched_columns(rows)
        used = {column.name: column for where in self.conditions for column, _ in where}
        parts = {name: column.survey.parts_of(values[name]) for name, column in used.items()}
        members = []
        for where in self.conditions:
            meets = [column.cuts.parts[cut][parts[column.name]] for column, cut in where]
            members.append(np.logical_and.reduce(meets))
        return np.array(members)

    def candidates(self) -> list[Candidate]:
        candidates = []
        for where, cells, ids in zip(self.conditions, self._cells, self._ids, strict=True):
            # A key says whether the row is in the slice, and whether it is wrong.
            sides = cells.split(lambda key: key[0])
            outside, inside = (
                counts_of(sides[i].regroup(lambda key: (True, bool(key[1])))) for i in (0, 1)
            )
            conditions = tuple(column.cuts.conditions[cut] for column, cut in where)
            candidates.append(Candidate(conditions, inside, outside, ids))
        return candidates

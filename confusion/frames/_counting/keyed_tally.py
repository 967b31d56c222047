"""Counting a kind whose key is made of columns: it is a group-by of the tidy records."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

from confusion._base.numeric import Floats, np
from confusion._counts.blocks import Blocks
from confusion._counts.cells import Cells
from confusion._counts.grid import EXACT, block_grid, finest_grid, snap
from confusion._counts.kinds import Kind
from confusion._counts.score_pairs import pair_grids
from confusion.frames._counting.groups import GroupNumbers
from confusion.frames._grouping.records import Coded, Records

_SCORE_COLUMNS = ("score", "baseline_score")


class _RunningSums:
    """Records added up as they come, so that memory follows the distinct ones."""

    def __init__(self, columns: Sequence[str], coarsened: Callable[[Records], Records]) -> None:
        """`coarsened` moves records to the grids and blocks that all the rows so far call for."""
        self._columns = columns
        self._coarsened = coarsened
        self._parts: list[Records] = []
        self._is_summed = True

    def add(self, records: Records, *, is_all: bool) -> None:
        """`is_all` says that these are the only records, so that their sums are final."""
        self._parts.append(self._summed(records.keeping(self._columns), is_last=is_all))
        self._is_summed = is_all
        merged, *unmerged = self._parts
        if sum(map(len, unmerged)) > len(merged):
            self._parts = [self._summed(Records.joined(self._parts), is_last=False)]

    def total(self) -> Records:
        if self._is_summed:
            return self._parts[0]
        return self._summed(Records.joined(self._parts), is_last=True)

    def _summed(self, records: Records, *, is_last: bool) -> Records:
        return self._coarsened(records).summed(self._columns, with_remainders=not is_last)


class KeyedTally:
    """One kind's cells for every group, and the same cells for each block of clusters."""

    def __init__(
        self, kind: Kind, groups: GroupNumbers, threshold: float | None, score_bits: int
    ) -> None:
        """`score_bits` is the grid that the first pass left the model's scores on."""
        self._kind = kind
        self._groups = groups
        self._scores = [name for name in kind.columns if name in _SCORE_COLUMNS]
        is_of_the_model = self._scores == ["score"]
        self._threshold = threshold if is_of_the_model else None
        self._bits = [score_bits if is_of_the_model else EXACT for _ in self._scores]
        self._block_bits = EXACT
        self._rows = 0
        self._cells = _RunningSums(["group", *kind.columns], self._on_grids)
        self._blocks: _RunningSums | None = None

    def add(self, records: Records, *, is_all: bool) -> None:
        self._cells.add(records, is_all=is_all)
        if "block" in records.columns and self._kind.has_blocks:
            self._rows += records.rows.sum()
            if self._blocks is None:
                columns = ["group", *self._kind.columns, "block"]
                self._blocks = _RunningSums(columns, self._in_blocks)
            self._blocks.add(records, is_all=is_all)

    def finish(self) -> tuple[list[Cells[Any]], dict[str, Any]]:
        """Each group's cells, by its number; and the facts of the grids that they lie on."""
        group_count = len(self._groups.bits)
        columns = self._kind.columns
        by_group = _cells_by_group(self._cells.total(), columns, group_count)
        if self._blocks:
            flat = _cells_by_group(self._blocks.total(), [*columns, "block"], group_count)
            by_group = list(map(_with_blocks, by_group, flat, self._groups.bits.tolist()))
        bits = min(self._bits, default=EXACT)
        return by_group, {"threshold": self._threshold, "grid_bits": bits, "grids": (*self._bits,)}

    def _on_grids(self, records: Records) -> Records:
        """The records with their scores rounded. A grid gets coarser if they would not fit it."""
        if len(self._scores) == 2:
            keys = np.array([records.columns[name].as_floats() for name in self._kind.columns])
            self._bits = list(pair_grids(keys, (self._bits[0], self._bits[1])))
        for i, name in enumerate(self._scores):
            column = records.columns[name].compact()
            scores = np.array(column.values, float)
            if len(self._scores) == 1:
                self._bits[i] = finest_grid(scores, self._threshold, self._bits[i])
            records = records.having(**{name: self._snapped(column, scores, self._bits[i])})
        return records

    def _in_blocks(self, records: Records) -> Records:
        """Scores are far too many to keep for each block, so there they lie on a coarser grid."""
        for name in self._scores:
            column = records.columns[name].compact()
            scores = np.array(column.values, float)
            fitting = block_grid(scores, self._threshold, self._rows)
            self._block_bits = min(self._block_bits, fitting, *self._bits)
            records = records.having(**{name: self._snapped(column, scores, self._block_bits)})
        return self._groups.in_current_blocks(records)

    def _snapped(self, column: Coded, scores: Floats, bits: int) -> Coded:
        moved = Coded.of_array(snap(scores, bits, self._threshold))
        return Coded(moved.values, moved.codes[column.codes])


def _cells_by_group(records: Records, columns: Sequence[str], groups: int) -> list[Cells[Any]]:
    """Each group's cells, from distinct records that are sorted by their groups' numbers."""
    keys = records.keys(columns)
    layers = records.layers()

    def cells_between(start: int, end: int) -> Cells[Any]:
        if start == end:
            return Cells({})
        return Cells(
            *(dict(zip(keys[start:end], layer[start:end], strict=True)) for layer in layers)
        )

    sizes = np.bincount(records.columns["group"].codes, minlength=groups).tolist()
    return [cells_between(start, end) for start, end in pairwise(accumulate(sizes, initial=0))]


def _with_blocks(cells: Cells[Any], by_block: Cells[Any], bits: int) -> Cells[Any]:
    weights = {(key[:-1], key[-1]): weight for key, weight in by_block.weights.items()}
    return replace(cells, blocks=Blocks(weights, bits) if weights else None)

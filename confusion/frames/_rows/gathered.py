"""Records of single rows, added up as they come, so that memory follows the distinct ones."""

import numpy as np

from confusion._counts.grid import EXACT, finest_grid, snap
from confusion.frames._grouping.records import Coded, Records


class Gathered:
    """Their scores share a grid, which only gets coarser."""

    def __init__(self, threshold: float | None) -> None:
        self._threshold, self.bits = threshold, EXACT
        self._parts: list[Records] = []

    def add(self, records: Records) -> None:
        if len(records.rows):
            self._parts.append(self._summed(records))
        if sum(len(part.rows) for part in self._parts[1:]) > sum(
            len(p.rows) for p in self._parts[:1]
        ):
            self._parts = [self.records]

    @property
    def is_empty(self) -> bool:
        return not self._parts

    @property
    def records(self) -> Records:
        return self._summed(Records.joined(self._parts))

    def _summed(self, records: Records) -> Records:
        if column := records.columns.get("score"):
            scores = np.array(column.values, float)
            self.bits = finest_grid(scores, self._threshold, self.bits)
            values, codes = np.unique(snap(scores, self.bits, self._threshold), return_inverse=True)
            records = records.having(score=Coded(values.tolist(), codes[column.codes]))
        return records.summed([role for role in records.columns if role != "row"])

"""Records of single rows, added up as they come, so that memory follows the distinct ones."""

from dataclasses import replace

import numpy as np

from confusion._counts.grid import EXACT, finest_grid, snap
from confusion.frames._cleaning.clean import Cleaned
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._grouping.records import Coded, Records


class Gathered:
    """Their scores share a grid, which only gets coarser."""

    def __init__(self, threshold: float | None) -> None:
        self._threshold, self._bits = threshold, EXACT
        self._parts: list[Records] = []

    def add(self, records: Records) -> None:
        if len(records.rows):
            self._parts.append(self._summed(records))
        if sum(len(part.rows) for part in self._parts[1:]) > sum(
            len(p.rows) for p in self._parts[:1]
        ):
            self._parts = [self._joined()]

    def in_place_of(self, cleaned: Cleaned, excluded: Exclusions) -> Cleaned:
        """The first pass cannot know which rows the second would leave out."""
        none = cleaned.records.only(np.zeros(len(cleaned.records.rows), bool))
        records = self._joined() if self._parts else none
        return replace(cleaned, records=records, bits=[self._bits], excluded=excluded)

    def _joined(self) -> Records:
        return self._summed(Records.joined(self._parts))

    def _summed(self, records: Records) -> Records:
        if column := records.columns.get("score"):
            scores = np.array(column.values, float)
            self._bits = finest_grid(scores, self._threshold, self._bits)
            values, codes = np.unique(
                snap(scores, self._bits, self._threshold), return_inverse=True
            )
            records = records.having(score=Coded(values.tolist(), codes[column.codes]))
        return records.summed([role for role in records.columns if role != "row"])

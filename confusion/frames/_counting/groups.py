"""Numbering the groups as they come, and hashing each group's clusters into blocks."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from confusion._base.numeric import Ints, np
from confusion._counts.blocks import MOST_BITS, MOST_BLOCKS
from confusion._counts.census import MOST_KEPT, Census
from confusion._counts.groups import Key
from confusion._result.counted import Counted
from confusion.frames._counting.batch import TidyBatch
from confusion.frames._grouping.records import Coded, Records

_BLOCKS = range(2**MOST_BITS)


class GroupNumbers:
    """Gives records the columns "group" and, where there are clusters, "block".

    A group keeps fewer `bits` of its clusters' hashes as more come, so that its blocks stay few.
    """

    def __init__(self, roles: Sequence[str]) -> None:
        self._roles = roles
        self._numbers: dict[Key, int] = {}
        self._blocks: Ints = np.zeros(0, np.int64)  # each group and block so far, as one number
        self.bits: Ints = np.zeros(0, np.int64)

    @property
    def keys(self) -> list[Key]:
        """The groups so far, by number."""
        return list(self._numbers)

    def assign(self, batch: TidyBatch) -> Records:
        records = batch.records
        keys = keys_of(records, self._roles)
        numbers = [self._numbers.setdefault(key, len(self._numbers)) for key in keys.values]
        groups = np.array(numbers, int)[keys.codes]
        count = len(self._numbers)
        self.bits = np.append(self.bits, np.full(count - len(self.bits), MOST_BITS))
        records = records.having(group=Coded(range(count), groups))
        hashes = batch.cluster_hashes
        if hashes is None:
            return records
        self._blocks = np.union1d(self._blocks, self._distinct(groups, hashes))
        while (crowded := self._block_counts() > MOST_BLOCKS).any():
            self.bits = self.bits - crowded
            self._blocks = self._distinct(self._blocks >> MOST_BITS, self._blocks)
        return records.having(block=Coded(_BLOCKS, self._low_bits(groups, hashes)))

    def in_current_blocks(self, records: Records) -> Records:
        """Records that were assigned earlier, moved to the blocks that their groups have now."""
        groups = records.columns["group"].codes
        blocks = records.columns["block"].codes
        return records.having(block=Coded(_BLOCKS, self._low_bits(groups, blocks)))

    def _distinct(self, groups: Ints, hashes: Ints) -> Ints:
        """The distinct pairs of a group and a block, each packed into one number."""
        return pl.Series(groups << MOST_BITS | self._low_bits(groups, hashes)).unique().to_numpy()

    def _low_bits(self, groups: Ints, hashes: Ints) -> Ints:
        return np.asarray(hashes & ((1 << self.bits) - 1)[groups])

    def _block_counts(self) -> Ints:
        return np.bincount(self._blocks >> MOST_BITS, minlength=len(self.bits))


def keys_of(records: Records, roles: Sequence[str]) -> Coded:
    """The group columns as one, whose values are the keys that occur."""
    groups = Coded([()], np.zeros(len(records), int))
    for role in roles:
        column = records.columns[role]
        width = len(column.values)
        pairs, codes = _distinct_codes(
            groups.codes * width + column.codes, len(groups.values) * width
        )
        keys = zip(groups.at(pairs // width), column.at(pairs % width), strict=True)
        groups = Coded([(*key, value) for key, value in keys], codes)
    return groups


def _distinct_codes(codes: Ints, bound: int) -> tuple[Ints, Ints]:
    """The codes that occur, and the place of each record's among them."""
    if bound > len(codes):
        return np.unique(codes, return_inverse=True)
    occurs = np.bincount(codes) > 0  # which is quicker than sorting
    return np.flatnonzero(occurs), (occurs.cumsum() - 1)[codes]


class ClusterCensus:
    """Counts the clusters exactly, which takes eight bytes for each."""

    needs_rows = False

    def __init__(self) -> None:
        self._hashes: Ints = np.zeros(0, np.int64)

    def add(self, batch: TidyBatch) -> None:
        is_of_documents = "outcome_of_match" in batch.records.columns  # which count though empty
        new = (batch if is_of_documents else batch.valid).cluster_hashes
        if new is not None:
            hashes = np.concatenate([self._hashes, np.sort(new)])
            hashes.sort(kind="stable")  # which merges two sorted runs in one pass
            self._hashes = hashes[np.diff(hashes, prepend=-1) > 0]

    def finish(self, counted: Counted) -> Counted:
        sketch = np.unique(self._hashes[: 2 * MOST_KEPT] >> 24)[:MOST_KEPT]
        return replace(counted, census=Census(len(self._hashes), tuple(sketch.tolist())))

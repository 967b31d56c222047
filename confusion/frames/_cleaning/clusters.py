"""From the ids of clusters to their blocks. No id gets past this file."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from confusion._base.ids import id_text, stable_hash
from confusion._base.numeric import Ints
from confusion._counts.blocks import MOST_BITS, MOST_BLOCKS
from confusion._counts.census import MOST_KEPT, Census
from confusion.frames._grouping.records import Coded, Records


def hashed(ids: Coded, null: Sequence[str]) -> Coded:
    """Each id as a number; None if it is missing."""
    lacking = {"", *null}

    def number(value: Any) -> int | None:
        return None if value is None or (text := id_text(value)) in lacking else stable_hash(text)

    return ids.mapped(number)


def census_of(records: Records) -> Census:
    hashes = np.array(records.columns["cluster"].present(), np.int64)
    return Census(len(hashes), tuple(np.unique(hashes >> 24)[:MOST_KEPT].tolist()))


def in_blocks(records: Records) -> tuple[Records, list[int]]:
    """The records with their blocks, and how many bits of the hash each group keeps."""
    clusters, group = records.columns["cluster"], records.columns["group"].codes
    numbers = np.array([each or 0 for each in clusters.values], np.int64)[clusters.codes]
    bits = np.full(len(records.columns["group"].values), MOST_BITS)
    pairs = _pairs(group, numbers, bits)
    while (crowded := np.bincount(pairs >> MOST_BITS, minlength=len(bits)) > MOST_BLOCKS).any():
        bits -= crowded
        pairs = _pairs(pairs >> MOST_BITS, pairs, bits)
    blocks = Coded(range(2**MOST_BITS), numbers % 2 ** bits[group])
    return records.having(block=blocks), bits.tolist()


def _pairs(group: Ints, numbers: Ints, bits: Ints) -> Ints:
    """Each distinct group and block, as one number."""
    return np.unique(group << MOST_BITS | numbers % 2 ** bits[group])

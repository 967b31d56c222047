"""The blocks of rows whose clusters are given as an array of ids."""

from collections.abc import Iterable

from confusion._base.ids import id_text, stable_hash
from confusion._base.numeric import Ints, np
from confusion._counts.blocks import MOST_BITS, MOST_BLOCKS


def blocks_of(ids: Iterable[object]) -> tuple[Ints, int]:
    """The block of each id, as a file's column would give it, and the bits that are kept."""
    hashes = np.array([stable_hash(id_text(value)) for value in ids], np.int64)
    bits = MOST_BITS
    while len(np.unique(hashes % 2**bits)) > MOST_BLOCKS:
        bits -= 1
    return hashes % 2**bits, bits

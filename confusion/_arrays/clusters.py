"""The blocks of rows whose clusters are given as an array of ids."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from confusion._arrays.columns import Column, checked_columns
from confusion._arrays.ignore import without_ignored
from confusion._arrays.tally import Row, distinct_rows, tally
from confusion._arrays.tensors import are_batches, from_tensor, joined
from confusion._base.errors import InputError
from confusion._base.ids import id_text, stable_hash
from confusion._base.labels import is_missing
from confusion._base.numeric import Floats, Ints, np
from confusion._base.text import plural
from confusion._counts.blocks import MOST_BITS, MOST_BLOCKS, Blocks
from confusion._counts.cells import Cells


class RowBlocks(NamedTuple):
    """`places` has each row's block, as a place in `numbers`, so that it takes one byte."""

    places: Ints
    numbers: Ints
    bits: int

    def moved_out_of_keys(self, cells: Cells[Any]) -> Cells[Any]:
        """From cells whose keys end in a place, to cells that have blocks."""
        numbers = self.numbers.tolist()
        weights = {(key[:-1], numbers[key[-1]]): weight for key, weight in cells.weights.items()}
        plain = cells.regroup(lambda key: key[:-1])
        return replace(plain, blocks=Blocks(weights, self.bits)) if weights else plain


def blocks_of(ids: Iterable[object]) -> tuple[Ints, int]:
    """The block of each id, as a file's column would give it, and the bits that are kept."""
    hashes = np.array([stable_hash(id_text(value)) for value in ids], np.int64)
    bits = MOST_BITS
    while len(np.unique(hashes % 2**bits)) > MOST_BLOCKS:
        bits -= 1
    return hashes % 2**bits, bits


def row_blocks(cluster: Iterable[object], actual: Any, rows: int) -> RowBlocks:
    """There is an id for each of the `rows`, or one for each mask or sequence in `actual`."""
    (ids,), _ = checked_columns({"actual": _flat_ids(cluster)}, None)
    distinct, codes = distinct_rows([ids])
    if any(is_missing(value) for (value,) in distinct):
        raise InputError("cluster has a missing id. Each row needs its cluster.")
    blocks, bits = blocks_of(value for (value,) in distinct)
    numbers, places = np.unique(blocks, return_inverse=True)
    of_each_id = places.astype(np.uint8)[codes]
    if len(codes) != rows:
        of_each_id = np.repeat(of_each_id, _sizes_of_masks(actual, len(codes), rows))
    return RowBlocks(of_each_id, numbers, bits)


def _flat_ids(cluster: Any) -> Any:
    ids = joined(cluster) if are_batches(cluster) else from_tensor(cluster)
    return ids.reshape(-1) if isinstance(ids, np.ndarray) else ids


def _sizes_of_masks(actual: Any, ids: int, rows: int) -> list[int]:
    """The number of values that each id stands for."""
    batches = actual if are_batches(actual) else [actual]
    shapes = [tuple(getattr(batch, "shape", (rows,))) for batch in batches]
    if sum(shape[0] for shape in shapes) == ids:
        return [math.prod(shape[1:]) for shape in shapes for _ in range(shape[0])]
    if are_batches(actual) and len(shapes) == ids:
        return list(map(math.prod, shapes))
    raise InputError(
        f"cluster has {plural(ids, 'id')}, and actual has {plural(rows, 'value')}. Give an id for "
        "each value, or one for each mask or sequence."
    )


def counted_rows(
    named: Mapping[str, Iterable[object]],
    weights: Iterable[float] | None,
    cluster: Iterable[object] | None,
    ignore: object,
) -> tuple[list[Column], "Floats | None", RowBlocks | None]:
    """The checked columns, weights and blocks of the rows that are not ignored."""
    columns, row_weights = checked_columns(named, weights)
    if cluster is None:
        return *without_ignored(columns, row_weights, ignore), None
    blocks = row_blocks(cluster, named["actual"], len(columns[0]))
    (*columns, places), row_weights = without_ignored(
        [*columns, blocks.places], row_weights, ignore
    )
    return columns, row_weights, blocks._replace(places=places)


def tally_in_blocks(
    columns: Sequence[Column], weights: "Floats | None", blocks: RowBlocks | None
) -> tuple[Cells[Row], Collection[Row]]:
    if blocks is None:
        return tally(columns, weights)
    cells, keys = tally([*columns, blocks.places], weights)
    return blocks.moved_out_of_keys(cells), {key[:-1] for key in keys}

"""Many histograms of probabilities, as sorted arrays: a thousand classes have a million cells.

They lie on the same grids as scores do (see `grid`). A key is the number of its histogram, followed
by the code of a point of the grid. The finest grid is kept that fits a budget.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from confusion._base.numeric import Floats, Ints, np
from confusion._counts.grid import FINEST, codes_of, middles_of, search_grids

_CODE_BITS = 43  # the low bits of a key, which hold the code of a probability
_CODE_MASK = (1 << _CODE_BITS) - 1
_MOST_CELLS_A_HISTOGRAM = 10_000  # on average
_BUDGET = 12_000_000  # cells times their digits, which is about what it takes to store them
_DIGITS_OF_WEIGHTS = 24


def keys_of(probabilities: Floats, numbers: Ints) -> Ints:
    """The keys of float64 probabilities. `numbers` says which histogram each belongs to."""
    keys = codes_of(probabilities)
    keys += numbers << _CODE_BITS
    return keys


def next_histogram(keys: Ints) -> Ints:
    """The keys of the same probabilities in the histogram with the next number."""
    return keys + (1 << _CODE_BITS)


@dataclass(frozen=True)
class Histograms:
    """`number` histograms on the grid `bits`.

    The arrays are held as bytes, which cannot change and which compare by value.
    """

    number: int
    bits: int
    _keys: bytes
    layer_bytes: tuple[bytes, ...]  # the weights and, if rows have any, their squares

    @staticmethod
    def of(number: int, bits: int, keys: Ints, layers: Sequence[Floats] = ()) -> "Histograms":
        """Count `keys` into `number` histograms, on grid `bits` or the finest that fits the budget.

        `layers` has each key's weight and perhaps its squared weight; without them, each key is one
        row. To save a copy, the array `keys` is changed in place.
        """
        keys &= _grid_mask(bits)
        if layers:
            order = np.argsort(keys, kind="stable")
            keys = keys[order]
            layers = [layer[order] for layer in layers]
        else:
            keys.sort()
        keys, layers = _sums_by_key(keys, layers)
        fitting_bits = _finest_within_budget(keys, number, bits, weighted=len(layers) > 1)
        if fitting_bits < bits:
            keys, layers = _sums_by_key(keys & _grid_mask(fitting_bits), layers)
        layer_bytes = tuple(layer.tobytes() for layer in layers)
        return Histograms(number, fitting_bits, keys.tobytes(), layer_bytes)

    @staticmethod
    def merge(parts: Sequence["Histograms"], bits: int = FINEST) -> "Histograms":
        layer_count = max(len(part.layer_bytes) for part in parts)
        return Histograms.of(
            parts[0].number,
            min(bits, *(part.bits for part in parts)),
            np.concatenate([part.keys for part in parts]),
            [np.concatenate([part.layers[i] for part in parts]) for i in range(layer_count)],
        )

    @property
    def keys(self) -> Ints:
        return np.frombuffer(self._keys, np.int64)

    @property
    def layers(self) -> tuple[Floats, Floats]:
        """Each key's weight and squared weight. Without weights, both are its count."""
        return np.frombuffer(self.layer_bytes[0]), np.frombuffer(self.layer_bytes[-1])

    def pair(self, first: int, second: int) -> tuple[Floats, Floats, Floats]:
        """Two histograms side by side: probabilities, weights and squared weights.

        The probabilities are those in either histogram, lowest first. The other two arrays have a
        row for each histogram and a column for each probability.
        """
        parts = [
            slice(self._starts[number], self._starts[number + 1]) for number in (first, second)
        ]
        codes_by_side = [self.keys[part] & _CODE_MASK for part in parts]
        both = np.sort(np.concatenate(codes_by_side), kind="stable")  # merges two sorted runs
        codes = both[np.diff(both, prepend=-1) > 0]
        all_weights, all_squares = self.layers
        weights, squares = np.zeros((2, 2, len(codes)))
        for side, part in enumerate(parts):
            columns = np.searchsorted(codes, codes_by_side[side])
            weights[side, columns] = all_weights[part]
            squares[side, columns] = all_squares[part]
        return middles_of(codes, self.bits), weights, squares

    @cached_property
    def _starts(self) -> list[int]:
        """Where each histogram starts among the keys, and then where the last one ends."""
        lowest_keys = np.arange(self.number + 1) << _CODE_BITS
        starts: list[int] = np.searchsorted(self.keys, lowest_keys).tolist()
        return starts

    def stored(self) -> dict[str, object]:
        """The JSON form. A key is stored as its step from the one before, which is short."""
        weights, squares = self.layers
        steps = np.diff(self.keys >> (FINEST - self.bits), prepend=0)
        stored: dict[str, object] = {"bits": int(self.bits), "steps": steps.tolist()}
        if len(self.layer_bytes) == 1:
            stored["weights"] = weights.astype(np.int64).tolist()
        else:
            stored["weights"] = weights.tolist()
            stored["squares"] = squares.tolist()
        return stored

    @staticmethod
    def from_stored(
        number: int, bits: int, steps: Sequence[int], *layers: Sequence[float]
    ) -> "Histograms":
        keys = np.cumsum(np.array(steps, np.int64)) << (FINEST - bits)
        lengths_agree = {len(layer) for layer in layers} == {len(keys)}
        if not lengths_agree or ((keys >> _CODE_BITS) >= number).any():
            raise ValueError("its histograms do not fit its classes")
        layer_bytes = tuple(np.array(layer, float).tobytes() for layer in layers)
        return Histograms(number, bits, keys.tobytes(), layer_bytes)


def _grid_mask(bits: int) -> int:
    """A mask that rounds a key down to grid `bits`."""
    return -1 << (FINEST - bits)


def _sums_by_key(keys: Ints, layers: Sequence[Floats]) -> tuple[Ints, list[Floats]]:
    """The distinct ones of sorted keys, with each layer's sums or, without layers, their counts."""
    is_new_key = np.concatenate([[len(keys) > 0], keys[1:] != keys[:-1]])
    starts = np.flatnonzero(is_new_key)
    if not layers:
        return keys[starts], [np.diff(starts, append=len(keys)).astype(float)]
    return keys[starts], [np.add.reduceat(layer, starts) for layer in layers]


def _finest_within_budget(keys: Ints, number: int, start: int, *, weighted: bool) -> int:
    """The finest grid, from `start` down, on which these sorted keys fit `most_cells`."""
    # Neighbours stay apart on a grid if they differ in a bit that it keeps.
    differences = keys[1:] ^ keys[:-1]

    def excess(bits: int) -> float:
        cells = 1 + int(np.count_nonzero(differences >= 1 << (FINEST - bits)))
        return cells - most_cells(number, bits, weighted)

    return search_grids(excess, start, most=0)


def most_cells(histograms: int, bits: int, weighted: bool) -> float:
    """How many cells so many histograms may have together, on this grid."""
    digits_a_cell = bits + _DIGITS_OF_WEIGHTS if weighted else bits
    return min(_MOST_CELLS_A_HISTOGRAM * histograms, _BUDGET / digits_a_cell)

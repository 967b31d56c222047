"""Many histograms of probabilities, as sorted arrays: a thousand classes have a million cells.

They lie on the same grids as scores do (see `grid`). A key is the number of its histogram, followed
by the code of a point of the grid. The finest grid is kept that fits a budget.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from confusion._base.numeric import Floats, Ints, np
from confusion._counts.grid import FINEST, codes_of, middles_of, search_grids

_WIDTH = 43  # of a probability's part of a key
_MOST_EACH = 10_000  # cells, on average
_BUDGET = 12_000_000  # cells times their digits, which is about what it takes to store them
_DIGITS_OF_WEIGHTS = 24


def keys_of(probabilities: Floats, numbers: Ints) -> Ints:
    """For float64 values from 0 to 1, each in the histogram with that number."""
    keys = codes_of(probabilities)
    keys += numbers << _WIDTH
    return keys


def next_histogram(keys: Ints) -> Ints:
    return keys + (1 << _WIDTH)


@dataclass(frozen=True)
class Histograms:
    """The arrays are held as bytes, which cannot change and which compare by value."""

    number: int
    bits: int
    _keys: bytes
    layer_bytes: tuple[bytes, ...]  # the weights and, if rows have any, their squares

    @staticmethod
    def of(number: int, bits: int, keys: Ints, layers: Sequence[Floats] = ()) -> "Histograms":
        """It takes over the keys. Without layers, each is one row."""
        keys &= -1 << FINEST - bits
        if layers:
            order = np.argsort(keys, kind="stable")
            keys, layers = keys[order], [layer[order] for layer in layers]
        else:
            keys.sort()
        keys, layers = _added(keys, layers)
        if (fitting := _finest(keys, number, bits, len(layers) > 1)) < bits:
            keys, layers = _added(keys & -1 << FINEST - fitting, layers)
        return Histograms(number, fitting, keys.tobytes(), tuple(x.tobytes() for x in layers))

    @staticmethod
    def merge(parts: Sequence["Histograms"], bits: int = FINEST) -> "Histograms":
        depth = max(len(part.layer_bytes) for part in parts)
        return Histograms.of(
            parts[0].number,
            min(bits, *(part.bits for part in parts)),
            np.concatenate([part.keys for part in parts]),
            [np.concatenate([part.layers[i] for part in parts]) for i in range(depth)],
        )

    @property
    def keys(self) -> Ints:
        return np.frombuffer(self._keys, np.int64)

    @property
    def layers(self) -> tuple[Floats, Floats]:
        return np.frombuffer(self.layer_bytes[0]), np.frombuffer(self.layer_bytes[-1])

    def pair(self, first: int, second: int) -> tuple[Floats, Floats, Floats]:
        """The probabilities that either has, lowest first, and both's weights and squares there."""
        parts = [slice(*self._starts[number : number + 2]) for number in (first, second)]
        own = [self.keys[part] & (1 << _WIDTH) - 1 for part in parts]
        codes = np.union1d(*own)
        found = np.zeros((2, 2, len(codes)))
        for side, part in enumerate(parts):
            found[:, side, np.searchsorted(codes, own[side])] = [x[part] for x in self.layers]
        return middles_of(codes, self.bits), found[0], found[1]

    @cached_property
    def _starts(self) -> list[int]:
        starts: list[int] = np.searchsorted(
            self.keys, np.arange(self.number + 1) << _WIDTH
        ).tolist()
        return starts

    def stored(self) -> dict[str, object]:
        """Each key as its step from the last, which takes a digit or two."""
        weights, squares = self.layers
        found = {"bits": self.bits, "steps": np.diff(self.keys >> FINEST - self.bits, prepend=0)}
        if len(self.layer_bytes) == 1:
            found["weights"] = weights.astype(np.int64)
        else:
            found |= {"weights": weights, "squares": squares}
        return {name: np.asarray(each).tolist() for name, each in found.items()}

    @staticmethod
    def from_stored(
        number: int, bits: int, steps: Sequence[int], *layers: Sequence[float]
    ) -> "Histograms":
        keys = np.cumsum(np.array(steps, np.int64)) << FINEST - bits
        if {len(each) for each in layers} != {len(keys)} or (keys >> _WIDTH >= number).any():
            raise ValueError("its histograms do not fit its classes")
        kept = tuple(np.array(each, float).tobytes() for each in layers)
        return Histograms(number, bits, keys.tobytes(), kept)


def _added(keys: Ints, layers: Sequence[Floats]) -> tuple[Ints, list[Floats]]:
    starts = np.flatnonzero(np.concatenate([[len(keys) > 0], keys[1:] != keys[:-1]]))
    sums = [np.add.reduceat(layer, starts) for layer in layers]
    return keys[starts], sums or [np.diff(starts, append=len(keys)).astype(float)]


def _finest(keys: Ints, number: int, start: int, weighted: bool) -> int:
    differences = keys[1:] ^ keys[:-1]

    def excess(bits: int) -> float:
        cells = 1 + int(np.count_nonzero(differences >= 1 << FINEST - bits))
        return cells - most_cells(number, bits, weighted)

    return search_grids(excess, start, most=0)


def most_cells(histograms: int, bits: int, weighted: bool) -> float:
    """How many cells so many histograms may have together, on this grid."""
    digits_a_cell = bits + _DIGITS_OF_WEIGHTS if weighted else bits
    return min(_MOST_EACH * histograms, _BUDGET / digits_a_cell)

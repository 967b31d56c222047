"""NumPy and SciPy, loaded on first use: `import confusion` and `--help` need neither."""

import math
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeAlias

__all__ = ["Floats", "Ints", "Mask", "exact_sums", "np", "special"]


class _Deferred:
    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # doctest and pickle probe for such names
            raise AttributeError(name)
        found = self.__dict__[name] = getattr(import_module(self._module), name)
        return found


if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from scipy import special

    Floats: TypeAlias = NDArray[np.floating[Any]]
    Ints: TypeAlias = NDArray[np.signedinteger[Any]]
    Mask: TypeAlias = NDArray[np.bool_]
else:
    np, special = _Deferred("numpy"), _Deferred("scipy.special")
    Floats = Ints = Mask = Any


def exact_sums(values: Floats, starts: Ints) -> Floats:
    """The sum of each stretch of the values, rounded once, so that their order does not matter."""
    sums = values[starts]
    ends = np.append(starts[1:], len(values))
    several, plain = np.flatnonzero(ends - starts > 1), values.tolist()
    stretches = zip(starts[several].tolist(), ends[several].tolist(), strict=True)
    sums[several] = [math.fsum(plain[start:end]) for start, end in stretches]
    return sums

"""Narrow floats as the numbers that they were written as.

A float32 0.7 is stored as 0.699999988, which would fall below a threshold of 0.7. So each becomes
the shortest decimal that its own type cannot tell from it.
"""

from typing import Any

from confusion._base.numeric import Floats, np


def is_narrow(value: object) -> bool:
    """Whether this is a NumPy array or scalar of floats with fewer than 64 bits."""
    dtype = getattr(value, "dtype", None)
    return "float" in getattr(dtype, "name", "") and getattr(dtype, "itemsize", 8) < 8


def widened(values: Any) -> Floats:
    """A flat array of narrow floats as float64.

    >>> widened(np.array([0.1, 0.7], np.float16)).tolist()
    [0.1, 0.7]
    """
    if values.dtype == np.float32:
        import polars as pl

        return pl.Series(values).cast(pl.String).cast(pl.Float64).to_numpy()
    distinct, places = np.unique(values.astype(np.float32), return_inverse=True)
    return np.array(list(map(as_written, distinct.astype(values.dtype))), np.float64)[places]


def as_written(value: Any) -> Any:
    """A narrow float as a Python float. Any other value stays as it is."""
    if getattr(value, "shape", None) == ():  # a tensor or an array of one value
        value = np.asarray(value)[()]
    if not (is_narrow(value) and isinstance(value, np.generic)):
        return value
    with np.errstate(over="ignore"):  # the largest float16, rounded up, is infinite
        stored = float(value.astype(np.float64))
        for digits in range(1, 10):
            rounded = float(f"{stored:.{digits}g}")
            if np.array(rounded, value.dtype) == value:
                return rounded
    return stored

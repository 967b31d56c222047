"""Whether two sets of rows fall into the same classes in the same shares."""

from collections.abc import Mapping

from confusion._base.labels import Label, natural_key
from confusion._base.numeric import np, special

# Classes that expect fewer rows in a cell are taken together. The limit is ours, and
# benchmarks/designs.py simulates the test's false alarms.
_FEWEST_EXPECTED = 2


def homogeneity(first: Mapping[Label, float], second: Mapping[Label, float], worth: float) -> float:
    """The p-value of the chi-squared test (Pearson 1900), from each set's weight in each class.

    A unit of weight is `worth` so many independent rows. Two classes, or small cells, get the
    continuity correction of Yates (1934).
    """
    labels = sorted({*first, *second}, key=natural_key)
    table = worth * np.array([[side.get(label, 0) for label in labels] for side in (first, second)])
    shares = table.sum(axis=1, keepdims=True) / table.sum()
    is_small = shares.min() * table.sum(axis=0) < _FEWEST_EXPECTED
    if is_small.any():
        table = np.column_stack([table[:, ~is_small], table[:, is_small].sum(axis=1)])
    expected = shares * table.sum(axis=0)
    if table.shape[1] < 2 or not expected.all():
        return 1.0
    yates = 0.5 if table.shape[1] == 2 or expected.min() < _FEWEST_EXPECTED else 0
    chi_squared = (np.maximum(np.abs(table - expected) - yates, 0) ** 2 / expected).sum()
    return float(special.chdtrc(table.shape[1] - 1, chi_squared))

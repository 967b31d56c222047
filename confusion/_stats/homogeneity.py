"""Whether two sets of rows fall into the same classes in the same shares."""

from collections.abc import Mapping

from confusion._base.labels import Label, natural_key
from confusion._base.numeric import np, special

_FEWEST_EXPECTED = 2  # in a cell; classes with fewer are taken together


def homogeneity(one: Mapping[Label, float], other: Mapping[Label, float], worth: float) -> float:
    """Pearson's chi-squared p-value, where a unit of weight is `worth` so many independent rows."""
    labels = sorted({*one, *other}, key=natural_key)
    table = worth * np.array([[side.get(label, 0) for label in labels] for side in (one, other)])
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

"""Comparing two shares: quickly for the thousands in a search, and exactly for those it finds."""

from typing import Any

from confusion._base.numeric import Floats, np, special


def standing_out(part: Any, whole: Any, all_part: Any, all_whole: Any) -> Floats:
    """By how many standard errors a share lies above that of the rest: the signed root of G."""

    def fit(k: Any, n: Any) -> Any:
        k, rest = np.maximum(k, 0), np.maximum(n - k, 0)
        return special.xlogy(k, k) + special.xlogy(rest, rest) - special.xlogy(k + rest, k + rest)

    gain = fit(part, whole) + fit(all_part - part, all_whole - whole) - fit(all_part, all_whole)
    return np.asarray(
        np.sign(part * all_whole - all_part * whole) * np.sqrt(np.maximum(2 * gain, 0))
    )


def fisher(part: float, whole: float, other_part: float, other_whole: float) -> float:
    """The one-sided p-value for "the first share is no higher". Counts need not be whole."""
    cells = np.array([part, whole - part, other_part, other_whole - other_part]).clip(0)
    if not part * other_whole > other_part * whole:
        return 1.0
    steps = np.arange(int(min(cells[1], cells[2], 20 * cells.min() ** 0.5 + 200) + 1e-9) + 1)
    tables = (cells[:, None] + np.array([[1], [-1], [-1], [1]]) * steps).clip(0)
    margins = [whole, other_whole, cells[0] + cells[2], cells[1] + cells[3]]
    fixed = special.gammaln(np.add(margins, 1)).sum() - special.gammaln(cells.sum() + 1)
    return min(float(np.exp(fixed - special.gammaln(tables + 1).sum(axis=0)).sum()), 1.0)

"""Comparing two shares: quickly for the thousands in a search, and exactly for those it finds."""

from typing import Any

from confusion._base.numeric import Floats, np, special


def standing_out(part: Any, whole: Any, all_part: Any, all_whole: Any) -> Floats:
    """By how many standard errors `part` of `whole` lies above the share in the rest of all rows.

    It is the signed root of G, the likelihood-ratio statistic (Wilks 1938).
    """
    inside = _log_likelihood(part, whole)
    outside = _log_likelihood(all_part - part, all_whole - whole)
    gain = inside + outside - _log_likelihood(all_part, all_whole)
    sign = np.sign(part * all_whole - all_part * whole)
    return np.asarray(sign * np.sqrt(np.maximum(2 * gain, 0)))


def _log_likelihood(part: Any, whole: Any) -> Any:
    """That of a binomial sample at its own share."""
    rest = np.maximum(whole - part, 0)
    part = np.maximum(part, 0)
    whole = part + rest
    return special.xlogy(part, part) + special.xlogy(rest, rest) - special.xlogy(whole, whole)


def fisher(part: float, whole: float, other_part: float, other_whole: float) -> float:
    """The one-sided p-value for "the first share is no higher", by the test of Fisher (1935).

    Counts need not be whole, which SciPy's exact test does not allow.
    """
    if not part * other_whole > other_part * whole:
        return 1.0
    cells = np.array([part, whole - part, other_part, other_whole - other_part]).clip(0)
    part, rest, other_part, other_rest = cells

    # The tables with the same margins that are at least as extreme. Far ones add nothing.
    far_enough = 20 * cells.min() ** 0.5 + 200
    steps = np.arange(int(min(rest, other_part, far_enough) + 1e-9) + 1)
    tables = (cells[:, None] + np.array([[1], [-1], [-1], [1]]) * steps).clip(0)

    margins = [whole, other_whole, part + other_part, rest + other_rest]
    of_margins = special.gammaln(np.add(margins, 1)).sum() - special.gammaln(cells.sum() + 1)
    log_chances = of_margins - special.gammaln(tables + 1).sum(axis=0)
    return min(float(np.exp(log_chances).sum()), 1.0)

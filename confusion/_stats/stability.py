"""The population stability index, which says how far one distribution has moved from another."""

from confusion._base.numeric import Floats, np, special


def stability_index(
    first: Floats, second: Floats, sizes: tuple[float, float]
) -> tuple[float, float]:
    """The index and its p-value, from the weight in each bin and each side's effective rows.

    A bin that one side lacks is given half a row. With no change, the index over 1/n + 1/m follows
    a chi-squared distribution (Yurdakul and Naranjo 2020).
    """
    is_used = (first > 0) | (second > 0)
    ours, theirs = (
        np.where(weights > 0, weights / weights.sum(), 0.5 / size)[is_used]
        for weights, size in zip((first, second), sizes, strict=True)
    )
    index = float((theirs - ours) @ np.log(theirs / ours))
    if is_used.sum() < 2:
        return index, 1.0
    return index, float(special.chdtrc(is_used.sum() - 1, index / (1 / sizes[0] + 1 / sizes[1])))

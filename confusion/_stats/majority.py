"""Whether accuracy beats always guessing the commonest class."""

import math

from confusion._counts.counts import Counts
from confusion._counts.matrix import Matrix
from confusion._metrics.accuracy import accuracy, no_information_rate
from confusion._metrics.arithmetic import Proportion
from confusion._stats.binomial import at_least
from confusion._stats.interval import refuse_fractions
from confusion._stats.support import effective_size


def majority_test(matrix: Matrix | Counts, /) -> float:
    """The p-value for "accuracy is no more than the no-information rate".

    It is the one-sided exact binomial test, and `nan` where there are no rows.

    >>> round(majority_test(Counts(tp=231, fp=32, fn=27, tn=54)), 7)
    0.0003097
    """
    right = accuracy._value(matrix)
    if not isinstance(right, Proportion):
        return math.nan
    refuse_fractions(matrix)
    size = effective_size(accuracy, matrix, right)
    return at_least(right * size, size, no_information_rate(matrix))

"""Adding many values at once."""

from collections.abc import Iterable
from typing import TypeVar

from confusion._base.errors import InputError, UsageError
from confusion._base.text import listing
from confusion._counts.bundles import Multilabel, Probabilities
from confusion._counts.counts import Counts
from confusion._counts.groups import Groups
from confusion._counts.matrix import Matrix
from confusion._counts.paired import Paired
from confusion._counts.scores import Scores

Value = TypeVar("Value", Counts, Matrix, Groups, Paired, Scores, Probabilities, Multilabel)
_KINDS = {Counts, Matrix, Groups, Paired, Scores, Probabilities, Multilabel}


def merge(parts: Iterable[Value], /) -> Value:
    """Add values of one kind. The result equals counting all their rows at once.

    Args:
        parts: Counts of one kind, such as the matrices of several batches.

    >>> from confusion import count
    >>> merge([count(actual=["a"], predicted=["a"]), count(actual=["b"], predicted=["a"])]).labels
    ('a', 'b')
    """
    values = list(parts)
    if not values:
        raise InputError("There is nothing to merge.")
    kinds = {type(value) for value in values}
    if len(kinds) > 1 or not kinds <= _KINDS:
        raise UsageError(
            "merge takes counts of one kind, such as a list of matrices, "
            f"but got {listing(sorted(kind.__name__ for kind in kinds))}."
        )
    return values[0].merge(values)

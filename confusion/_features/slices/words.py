"""A slice, for a reader."""

from collections.abc import Sequence

from confusion._base.text import exact, printable
from confusion._result.phrases import columns, quote
from confusion._result.slices_and_shifts import Condition, WeakSlice


def in_words(where: Sequence[Condition]) -> str:
    """Such as: priors is 6 or more, and sex is “Male”."""

    def one(each: Condition) -> str:
        low, high = (None if end is None else exact(end) for end in (each.low, each.high))
        if each.values:
            what = " or ".join("missing" if v is None else quote(printable(v)) for v in each.values)
        elif low is None or high is None:
            what = f"under {high}" if low is None else f"{low} or more"
        else:
            what = f"from {low} to under {high}"
        return f"{columns([each.column])} is {what}"

    return ", and ".join(map(one, where))


def share_of_errors(each: WeakSlice) -> float:
    own = each.support.part or 0
    return own / (own + (each.rest_support.part or 0))

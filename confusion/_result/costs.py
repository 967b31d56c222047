"""What errors cost, where the user has said so, and the guess that a model then has to beat."""

from typing import NamedTuple

from confusion._base.text import amount, plural
from confusion._counts.counts import Counts, unchecked
from confusion._metrics.types import Metric


class Guess(NamedTuple):
    """Giving every row the same prediction."""

    flags: bool
    cost: float

    @property
    def name(self) -> str:
        return "flagging every row" if self.flags else "flagging nothing"


def cheapest_guess(cost: Metric, counts: Counts) -> Guess:
    positives, negatives = counts.tp + counts.fn, counts.fp + counts.tn
    of_nothing = cost.value_of(unchecked(tp=0, fp=0, fn=positives, tn=negatives))
    of_everything = cost.value_of(unchecked(tp=positives, fp=negatives, fn=0, tn=0))
    return Guess(of_everything < of_nothing, min(of_nothing, of_everything))


def cost_text(cost: float) -> str:
    """A cost per row, to three significant digits or to the nearest whole number."""
    return amount(float(f"{cost:.3g}") if cost < 100 else round(cost))


def trade_text(new: Counts, old: Counts) -> str:
    """Both sides of a trade, as in "2 misses in place of 9, and 8 false alarms in place of 3"."""
    misses = f"{plural(new.fn, 'miss')} in place of {amount(old.fn)}"
    return f"{misses}, and {plural(new.fp, 'false alarm')} in place of {amount(old.fp)}"

"""The record of matched objects: how the errors came about, and where to put the threshold."""

from dataclasses import dataclass

from confusion._base.sums import Number
from confusion._stats.estimate import Estimate
from confusion._stats.support import Support

# Why rows are left out where objects are matched. None of these is a loss.
NO_OBJECT = "they are the background on both sides"
IN_CROWD = "the predicted box lies in a crowd region"
UNDER_THRESHOLD = "the predicted box has a score under the threshold"


@dataclass(frozen=True)
class ErrorKind:
    """How many true objects were not found in this way, and how many predictions were wrong."""

    kind: str
    true_objects: Number
    predictions: Number


@dataclass(frozen=True)
class SizeRecall:
    size: str
    recall: Estimate
    support: Support


@dataclass(frozen=True)
class BestThreshold:
    """The least score at which micro F1 is highest, and the figures there."""

    threshold: float
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True, kw_only=True)
class Matching:
    errors: tuple[ErrorKind, ...]
    sizes: tuple[SizeRecall, ...] = ()
    best: BestThreshold | None = None

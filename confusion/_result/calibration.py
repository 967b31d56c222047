"""The records of how far probabilities can be trusted."""

from dataclasses import dataclass

from confusion._base.labels import Label
from confusion._stats.estimate import Estimate
from confusion._stats.support import Support

# A significant gap matters from 2 points. For a rare outcome it matters from a quarter of the
# probability, but never under half a point. These limits are ours; benchmarks/probabilities.py
# simulates how often a model is then called miscalibrated.
_WORTH_SAYING = 0.02
_LARGE_PART = 0.25


@dataclass(frozen=True, kw_only=True)
class CalibrationBin:
    """Rows with a probability from `low` to under `high`: its mean, and how often it came true.

    `significant` says that the two differ by more than chance, after correction for all the bins.
    """

    low: float
    high: float
    probability: float
    observed: Estimate
    support: Support
    significant: bool

    @property
    def gap(self) -> float:
        return self.observed.value - self.probability

    @property
    def matters(self) -> bool:
        rarer = min(self.probability, 1 - self.probability)
        least = min(_WORTH_SAYING, max(_WORTH_SAYING / 4, _LARGE_PART * rarer))
        return self.significant and abs(self.gap) >= least


@dataclass(frozen=True, kw_only=True)
class ClassBin(CalibrationBin):
    """A bin of the probability of one of several classes."""

    label: Label


@dataclass(frozen=True, kw_only=True)
class SelectiveAccuracy:
    """The accuracy of the rows with at least this confidence, and the share that has less."""

    confidence: float
    set_aside: float
    accuracy: Estimate
    support: Support


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """The bins are of the probability of `label`, or else of the confidence in each answer.

    With three or more classes, `classes` has the bins in which one class's probability is off,
    worst first.
    """

    label: Label | None
    overall: CalibrationBin
    bins: tuple[CalibrationBin, ...]
    error_if_calibrated: float
    slope: Estimate | None = None
    observed_to_expected: Estimate | None = None
    selective: tuple[SelectiveAccuracy, ...]
    classes: tuple[ClassBin, ...] = ()

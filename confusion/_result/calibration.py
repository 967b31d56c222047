"""The records of how far probabilities can be trusted."""

from dataclasses import dataclass

from confusion._base.labels import Label
from confusion._stats.estimate import Estimate
from confusion._stats.support import Support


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


@dataclass(frozen=True, kw_only=True)
class Kept:
    """The accuracy of the rows with at least this confidence, and the share that has less."""

    confidence: float
    set_aside: float
    accuracy: Estimate
    support: Support


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """The bins are of the probability of `label`, or else of the confidence in each answer."""

    label: Label | None
    overall: CalibrationBin
    bins: tuple[CalibrationBin, ...]
    error_if_calibrated: float
    slope: Estimate | None = None
    observed_to_expected: Estimate | None = None
    selective: tuple[Kept, ...]

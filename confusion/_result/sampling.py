"""The record of a labelled sample: its strata, each class's true size, and any judge."""

from dataclasses import dataclass

from confusion._base.labels import Label
from confusion._base.sums import Number
from confusion._counts.strata import Stratum
from confusion._result.records import Estimates
from confusion._stats.estimate import Estimate

# The reason under which the rows outside the sample are accounted for. They bias nothing.
NOT_SAMPLED = "they are outside the labelled sample"
IN_ROWS = "rows"


# What stands for the prediction and the verdict in the key of a judge's pooled stratum.
POOLED = OTHERS_THAT_AGREE, OTHERS_THAT_DIFFER, OTHERS = (
    "(others that agree)",
    "(others that differ)",
    "(others)",
)


@dataclass(frozen=True)
class ClassTotal:
    """How large a class truly is in the population, in the unit of the sizes."""

    label: Label
    estimate: Estimate


@dataclass(frozen=True, kw_only=True)
class Judge:
    """How good the cheap labels are, and what they were worth.

    `metrics` are the model's if the judge's labels were the truth. The trusted labels alone would
    have to number `labels_saved` more, for as narrow an interval of accuracy.
    """

    agreement: Estimate
    metrics: Estimates
    trusted_alone: Estimate
    labels_saved: int | None


@dataclass(frozen=True, kw_only=True)
class Sampling:
    """`by` has a name for each part of a stratum's key."""

    by: tuple[str, ...]
    population: Number = 0
    labelled: Number = 0
    unit: str = IN_ROWS
    strata: tuple[Stratum, ...] = ()
    totals: tuple[ClassTotal, ...] = ()
    judge: Judge | None = None

    @property
    def unlabelled(self) -> list[Stratum]:
        """The strata in which no row has its truth."""
        return [stratum for stratum in self.strata if not stratum.labelled]

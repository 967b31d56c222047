"""Several results side by side, each on rows of its own."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from confusion._base import hooks
from confusion._result.evaluation import Evaluation
from confusion._result.records import Estimates, Finding


@dataclass(frozen=True, kw_only=True)
class Difference:
    """One result less the first. `psi` is the population stability index of its `psi_of`."""

    name: str
    metrics: Estimates
    psi: float | None
    psi_of: Literal["scores", "predictions"]
    significant: tuple[str, ...]  # the metrics that differ, after correction


@dataclass(frozen=True, kw_only=True)
class SideBySide:
    """What `compare` gives. `untested` has the reason for each result that has no `Difference`."""

    results: Mapping[str, Evaluation] = field(repr=False)
    differences: tuple[Difference, ...]
    findings: tuple[Finding, ...]
    untested: Mapping[str, str]
    notes: tuple[str, ...]
    tests: int  # the number that the findings are corrected for

    @property
    def first(self) -> Evaluation:
        """The result that the others are set against."""
        return next(iter(self.results.values()))

    @property
    def first_name(self) -> str:
        return next(iter(self.results))

    def to_json(self) -> str:
        """The figures as JSON. To open them again, compare the results again."""
        return hooks.to_json(self)

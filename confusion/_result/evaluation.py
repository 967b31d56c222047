"""The result: everything that a report says, as one immutable value."""

import datetime
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from confusion._base import hooks
from confusion._base.frozen import FrozenMap
from confusion._base.labels import Label
from confusion._counts.groups import Key
from confusion._counts.matrix import Matrix
from confusion._counts.row_type import RowType
from confusion._options.evaluation_reading import EvaluationReading
from confusion._options.settings import Settings
from confusion._result.calibration import Calibration
from confusion._result.counted import Invalid, Note, RowCounts, Source
from confusion._result.figures import flat
from confusion._result.gaps import Disparity
from confusion._result.matching import Matching
from confusion._result.phrases import Phrases
from confusion._result.records import (
    ClassResult,
    Clusters,
    Comparison,
    Definition,
    Estimates,
    Finding,
    Ranked,
    ScoreSummary,
    Slice,
)
from confusion._result.sampling import Sampling
from confusion._result.slices_and_shifts import Example, Shift, WeakSlice
from confusion._result.verdicts import RuleResult, Trend, Verdict

Breakdown = tuple[str, ...]


@dataclass(frozen=True, kw_only=True, repr=False)
class Evaluation:
    """Counts, metrics with their intervals, findings and, after `check`, a verdict.

    Make one with `evaluate` or `frames.evaluate`. It holds counts, and never a row.
    """

    rows: RowCounts
    clusters: Clusters | None = None
    sampling: Sampling | None = None
    matching: Matching | None = None
    invalid: Invalid | None = None
    positive: Label | None
    verdict: Verdict | None = None
    findings: tuple[Finding, ...] = ()
    notes: tuple[Note, ...] = ()
    overall: Slice
    majority_p_value: float | None = None
    classes: tuple[ClassResult, ...] = ()
    groups: tuple[Slice, ...] = ()
    disparities: tuple[Disparity, ...] = ()
    comparison: Comparison | None = None
    models: tuple[Ranked, ...] = ()  # best first
    scores: ScoreSummary | None = None
    calibration: Calibration | None = None
    slices: tuple[WeakSlice, ...] = ()
    periods: tuple[Slice, ...] = ()  # whose `by` and `key` start with the column and the date
    shifts: tuple[Shift, ...] = ()
    examples: tuple[Example, ...] = ()
    rules: tuple[RuleResult, ...] = ()
    trend: Trend | None = None
    same_input_as: datetime.date | None = None  # the first earlier run with these very files
    first_date: datetime.date | None = None  # where the results of several days were added
    sources: tuple[Source, ...] = ()
    reading: EvaluationReading
    settings: Settings
    definitions: FrozenMap[str, Definition]
    made_with: str
    cluster_sketch: tuple[int, ...] = ()

    @property
    def labels(self) -> tuple[Label, ...]:
        """The classes, in order."""
        return self.overall.classes.labels

    @property
    def matrix(self) -> Matrix:
        """The matrix of all rows."""
        return self.overall.matrix

    @property
    def metrics(self) -> Estimates:
        """The metrics of all rows, by name."""
        return self.overall.metrics

    def flat(self) -> dict[str, float]:
        """Each figure, by a name that trackers such as MLflow accept. An undefined one is `nan`.

        >>> from confusion import Counts, evaluate
        >>> figures = evaluate(Counts(tp=10, fp=35, fn=40, tn=15)).flat()
        >>> figures["macro_recall"], figures["class.True.recall"], round(figures["recall.low"], 2)
        (0.25, 0.2, 0.11)
        """
        return flat(self)

    def to_json(self) -> str:
        """The stored form, which every later release can open."""
        return self._json

    @cached_property
    def _json(self) -> str:
        """Kept, since a run may need it for a file, for the history and for its hash."""
        return hooks.to_json(self)

    @staticmethod
    def from_json(text: str | bytes, /) -> "Evaluation":
        """Open a stored result, exactly as it was written: nothing is computed again."""
        opened: Evaluation = hooks.from_json(text)
        return opened

    @cached_property
    def sha256(self) -> str:
        """That of the stored form: of the file that it was opened from, or else of `to_json`."""
        return hashlib.sha256(self.to_json().encode()).hexdigest()

    def __repr__(self) -> str:
        from confusion._result.summary import plain_summary

        return plain_summary(self)

    def _repr_html_(self) -> str:
        return hooks.notebook_html(self)

    @property
    def row_type(self) -> RowType:
        return self.overall.row_type

    @cached_property
    def phrases(self) -> Phrases:
        is_audit = self.row_type is RowType.DECISION and bool(self.reading.by)
        weighted = self.overall.main_count.tallies.weighted
        unit = "person" if is_audit else "row"  # selection rates by group are about people
        if self.row_type is RowType.MATCHED_OBJECT:
            unit = "object"
        phrases = Phrases.of(self.labels, self.settings.names, weighted, self.settings.level, unit)
        phrases = replace(phrases, background=self.overall.classes.background)
        return replace(phrases, estimated=self.sampling.unit) if self.sampling else phrases

    @cached_property
    def breakdowns(self) -> Mapping[Breakdown, Mapping[Key, Slice]]:
        """The groups of each column alone, and then of all crossed."""
        groups: dict[Breakdown, dict[Key, Slice]] = {by: {} for by in breakdowns(self.reading)}
        for group in self.groups:
            groups[group.by][group.key] = group
        return groups

    def slice_at(self, by: Breakdown, key: Key) -> Slice | None:
        return self.breakdowns.get(by, {}).get(key) if by else self.overall


def breakdowns(reading: EvaluationReading) -> list[Breakdown]:
    """Each `by` column alone and then, if there are several, all of them crossed."""
    by = tuple(reading.by)
    alone: list[Breakdown] = [(name,) for name in by]
    return [*alone, by] if len(by) > 1 else alone

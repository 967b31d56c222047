"""What each question asks of an evaluation, and the plan that their wishes add up to."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from confusion._base.errors import InputError
from confusion._metrics.types import Metric
from confusion._options.settings import Settings
from confusion._result.counted import Counted, Note
from confusion._result.evaluation import Evaluation
from confusion._result.records import Finding
from confusion._result.sample import Sample
from confusion._stats.estimate import Estimate
from confusion._stats.subjects import Subjects


class Measures(NamedTuple):
    """Metrics to measure."""

    of_slices: Sequence[Metric] = ()  # for all rows and for each group
    of_classes: Sequence[Metric] = ()
    gaps: Sequence[Metric] = ()  # between groups
    named: Sequence[Metric] = ()  # not measured, but a report needs their definitions


@dataclass(frozen=True)
class Plan:
    """The settings, the metrics that the user `asked` for, and all that are measured."""

    settings: Settings
    asked: Sequence[Metric] = ()
    measures: Measures = field(default_factory=Measures)
    counted: Counted | None = None

    def measure(
        self, metrics: Iterable[Metric], samples: Sequence[Sample]
    ) -> list[dict[str, Estimate]]:
        """Each sample's estimates, by name. Metrics of the same subjects share their arrays."""
        if not samples:
            return []
        batches: dict[object, Subjects] = {}
        columns = {}
        for metric in metrics:
            label = self.settings.label_for(metric)
            kind = samples[0].kind_for(metric, label)
            batch_key = (kind, kind in metric.reads, "answers" in metric.reads, label)
            if batch_key not in batches:
                batches[batch_key] = Subjects(sample.subject(metric, label) for sample in samples)
            columns[metric.name] = self.settings.estimator.estimates(metric, batches[batch_key])
        return by_subject(columns, len(samples))


def by_subject(
    columns: Mapping[str, Sequence[Estimate]], subjects: int
) -> list[dict[str, Estimate]]:
    """From each metric's estimates for all subjects, to each subject's estimates by metric."""
    if not columns:
        return [{} for _ in range(subjects)]
    rows = zip(*columns.values(), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def joined(parts: Iterable[Measures]) -> Measures:
    """All the metrics that any part asks for, each once, in the order first asked."""
    parts = list(parts)
    return Measures(
        of_slices=_distinct(metric for part in parts for metric in part.of_slices),
        of_classes=_distinct(metric for part in parts for metric in part.of_classes),
        gaps=_distinct(metric for part in parts for metric in part.gaps),
        named=_distinct(metric for part in parts for metric in part.named),
    )


def _distinct(metrics: Iterable[Metric]) -> tuple[Metric, ...]:
    by_name: dict[str, Metric] = {}
    for metric in metrics:
        if by_name.setdefault(metric.name, metric) != metric:
            raise InputError(f"Two different metrics are called {metric.name}. Rename your own.")
    return tuple(by_name.values())


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """One question. It is asked where the rows have any kind of count that it `needs`."""

    key: str
    needs: tuple[str, ...] = ()
    needs_negatives: bool = False  # if so, it is not asked of matched objects
    measures: Callable[[Plan, Sample], Measures] = lambda plan, overall: Measures()
    # From an evaluation that holds the counts and their metrics, to the fields that it fills in.
    analyse: Callable[[Evaluation, Plan], Mapping[str, Any]] = lambda ev, plan: {}
    notes: Callable[[Evaluation], Iterable[Note]] = lambda ev: ()
    finders: Sequence[Callable[[Evaluation], Iterable[Finding]]] = ()
    # What these find is slight, or much like a graver finding, and so ranks low whatever its kind.
    lesser_finders: Sequence[Callable[[Evaluation], Iterable[Finding]]] = ()

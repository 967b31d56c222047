"""What counting hands to an evaluation: the counts of each group, and where they came from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from confusion._audit.reading import FullReading
from confusion._counts.cells import Cells, Number
from confusion._counts.errors import InputError
from confusion._counts.groups import Key, collect
from confusion._counts.labels import Classes, Label
from confusion._counts.matrix import Matrix
from confusion._counts.paired import Paired
from confusion._counts.scores import Scores
from confusion._metrics.types import Metric, ScoresMetric, Subject


@dataclass(frozen=True, kw_only=True)
class Sample:
    """Everything that was counted for one set of rows."""

    matrix: Matrix
    paired: Paired | None = None
    scores: Scores | None = None

    def _subject(self, metric: Metric, label: Label | None) -> Subject:
        """What the metric is a function of: the scores, one class or the whole matrix."""
        if not isinstance(metric, ScoresMetric):
            return self.matrix if label is None else self.matrix._counts(label)
        if self.scores is None:
            raise InputError(f"{metric.name} needs scores. Name their column with --score.")
        return self.scores

    def _among(self, classes: Classes) -> "Sample":
        return Sample(
            matrix=Matrix(classes, self.matrix._cells),
            paired=self.paired and Paired(classes, self.paired._cells),
            scores=self.scores,
        )


def pool(parts: Iterable[Sample], classes: Classes) -> Sample:
    """Add samples whose labels are all among `classes`."""
    samples = [part._among(classes) for part in parts]
    if len(samples) < 2:
        return samples[0] if samples else Sample(matrix=Matrix(classes, Cells({})))
    paired = [each.paired for each in samples if each.paired]
    scores = [each.scores for each in samples if each.scores]
    return Sample(
        matrix=Matrix._merge([each.matrix for each in samples]),
        paired=Paired._merge(paired) if len(paired) == len(samples) else None,
        scores=Scores._merge(scores) if len(scores) == len(samples) else None,
    )


def pool_by_key(items: Iterable[tuple[Key, Sample]], classes: Classes) -> dict[Key, Sample]:
    return {key: pool(parts, classes) for key, parts in collect(items).items()}


@dataclass(frozen=True)
class Excluded:
    """Rows that were read and not counted."""

    reason: str
    rows: int


@dataclass(frozen=True)
class Rows:
    """Rows read = rows counted + rows excluded. A row with a `count` stands for that many."""

    read: Number
    counted: Number
    excluded: tuple[Excluded, ...] = ()


@dataclass(frozen=True)
class Source:
    """An input file. A frame has no such record."""

    name: str
    sha256: str
    rows: int


@dataclass(frozen=True)
class Note:
    """Something that was matched, skipped or assumed."""

    text: str
    warning: bool = False


@dataclass(frozen=True, kw_only=True)
class Counted:
    """A sample for each combination of the `by` columns, all with these classes."""

    classes: Classes
    samples: Mapping[Key, Sample]
    reading: FullReading = field(default_factory=FullReading)
    excluded: Sequence[Excluded] = ()
    sources: Sequence[Source] = ()
    notes: Sequence[Note] = ()

    def among(self, classes: Classes) -> "Counted":
        samples = {key: sample._among(classes) for key, sample in self.samples.items()}
        return replace(self, classes=classes, samples=samples)
